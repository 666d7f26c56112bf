/* Sketches that are lit, listened to and photographed, and then asked about their light and sound.
 * Boxes are "x0 y0 z0 x1 y1 z1". Keys are as in a map, with ' in place of ". */
#pragma once
#include "compilers/formats/kerosene/acoustics.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "tests/unit/support/sketch.h"

typedef struct {
    Sketch *sketch;
    Arena *arena;   /* the sketch's */
    LevelFile kbsp; /* with the lumps of the stages that have run */
    Level level;
    Acoustics acoustics;
} Studio;

int studio_open(void **state);
int studio_close(void **state);
#define STUDIO_TEST(name) cmocka_unit_test_setup_teardown(name, studio_open, studio_close)

/* Empties the map and the options, but keeps the content. Kerosene is written as a .kmap, and
 * any other dialect as a .map. */
Studio *studio_start(void **state, Dialect dialect);

void studio_option(Studio *studio, const char *name, const char *value);
void studio_file(Studio *studio, const char *path, Bytes data);
void studio_world(Studio *studio, const char *keys);
void studio_box(Studio *studio, const char *box, const char *material);

/* Walls round `inside`, and a spawn in its lowest corner. */
void studio_room(Studio *studio, const char *inside, const char *floor, const char *walls,
                 const char *ceiling);

/* An upright prism of twelve sides round the z axis. A .kmap's is in smoothing group 1 if asked. */
void studio_pillar(Studio *studio, double radius, double height, bool smooth);

void studio_place(Studio *studio, const char *class, Vec3 origin, const char *keys);
void studio_model(Studio *studio, const char *class, const char *keys, const char *box,
                  const char *material);

/* Each runs Cleave, then Umbra and Radiance, or Resonance. */
void studio_bake(Studio *studio);
void studio_listen(Studio *studio, bool with_portals);

/* Takes a picture of the baked level. */
bool studio_preview(Studio *studio, const char *camera, const char *size, Bytes *png, Error *err);

/* As the engine draws it, at a point of a face that looks along `normal`. */
Vec3 studio_light(Studio *studio, Vec3 point, Vec3 normal);

/* The red of that, on a face that looks up. */
double studio_red(Studio *studio, double x, double y, double z);

/* The least and greatest red among the luxels of the faces that lie wholly in the box. */
void studio_red_range(Studio *studio, const char *box, double *least, double *most);

const Room *studio_room_at(const Studio *studio, Vec3 point);

#define assert_near(value, expected, share) \
    assert_float_equal(value, expected, fabs((double)(expected)) * (share))
