/* Small maps written in C and compiled for real. A test sketches a map, compiles it, and asks the
 * level about points. Each call fails the running test if it cannot do its job. */
#pragma once
#include "compilers/cleave/cleave.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/formats/level_file.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    /* A test may change these before it draws. */
    Options options;
    bool as_quake_map;                  /* write a Quake .map, not a .kmap */
    Transform transform;                /* moves all that is drawn afterwards */
    int decimals;                       /* to which points are rounded */
    const char *side_keys, *solid_keys; /* more KeyValues text for each .kmap side and solid */

    /* After sketch_cleave. */
    CleaveOutput out;
    LevelFile file;
    Level level; /* read back from the bytes, with its surfaces */
    Error err;
    json_t *events;
    /* After sketch_umbra. */
    Bytes visibility_file;
    Visibility visibility;

    Job job; /* on two threads; set `stage` and use it for later stages */
    Arena arena;
    Buffer world, entities, top; /* the source so far; `top` is for a .kmap's other blocks */
    bool in_entity;
    uint32_t last_id;
    char folder[64]; /* of sketch_file */
    Content *content;
} Sketch;

/* cmocka fixtures: `*state` is the Sketch. */
int sketch_setup(void **state);
int sketch_teardown(void **state);
#define SKETCH_TEST(test) cmocka_unit_test_setup_teardown(test, sketch_setup, sketch_teardown)

/* Forgets the source, but keeps the settings, the files and earlier results' memory. */
void sketch_restart(Sketch *sketch);

static inline Box box_of(double x0, double y0, double z0, double x1, double y1, double z1)
{
    return (Box){vec3(x0, y0, z0), vec3(x1, y1, z1)};
}

/* Brushes go to the entity that is begun, or else to the world. */
void sketch_box(Sketch *sketch, Box box, const char *material);
/* Sides in the order -X, +X, -Y, +Y, -Z, +Z. */
void sketch_painted_box(Sketch *sketch, Box box, const char *const materials[6]);
/* A convex outline, clockwise seen from above, whose Z is ignored. */
void sketch_prism(Sketch *sketch, const Vec3 *outline, int count, double bottom, double top,
                  const char *material);
/* Three points a side, clockwise from outside. */
void sketch_brush(Sketch *sketch, const Vec3 (*sides)[3], int count, const char *const *materials);

/* Six walls, 16 thick, around `inside`. `open_sides` has a bit for each wall to leave out. */
void sketch_room(Sketch *sketch, Box inside, const char *material, unsigned open_sides);

/* `keys` is text such as "\"_light\" \"255 255 255 200\"", or "". */
void sketch_point(Sketch *sketch, const char *class_name, Vec3 origin, const char *keys);
void sketch_begin_entity(Sketch *sketch, const char *class_name, const char *keys);
void sketch_end_entity(Sketch *sketch);
/* Raw text inside the entity that is begun, or else the world: keys, or a mesh. */
void sketch_text(Sketch *sketch, const char *text);

/* A file of the map's content, such as "materials/glass.kmat". */
void sketch_file(Sketch *sketch, const char *path, Bytes bytes);

Bytes sketch_source(Sketch *sketch);
bool sketch_try_source(Sketch *sketch, const char *name, Bytes source);
bool sketch_try_cleave(Sketch *sketch);
void sketch_cleave(Sketch *sketch);

/* After sketch_cleave. */
void sketch_umbra(Sketch *sketch);
bool sketch_sees(const Sketch *sketch, Vec3 from, Vec3 to);

/* The first diagnostic with this code, or NULL; and how many there are. */
const json_t *sketch_diagnostic(const Sketch *sketch, const char *code);
size_t sketch_diagnostic_count(const Sketch *sketch, const char *code);
