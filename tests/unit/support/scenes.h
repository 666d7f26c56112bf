/* The room that most geometry tests start from, and short ways to ask about it. */
#pragma once
#include "base/text.h"
#include "tests/unit/support/probe.h"
#include "tests/unit/support/sketch.h"

#define WALL "dev/wall"
#define UP vec3(0, 0, 1)

enum { OPEN_WEST = 1, OPEN_EAST = 2, OPEN_TOP = 32 };

/* 256 units each way, from the origin, with a spawn at (32, 32, 32) and a light. */
static inline void draw_room(Sketch *sketch, unsigned open_sides)
{
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), WALL, open_sides);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 32), "");
    sketch_point(sketch, "light", vec3(32, 224, 224), "\"_light\" \"255 255 255 200\"");
}

static inline void draw_entity_box(Sketch *sketch, const char *class_name, const char *keys,
                                   Box box, const char *material)
{
    sketch_begin_entity(sketch, class_name, keys);
    sketch_box(sketch, box, material);
    sketch_end_entity(sketch);
}

static inline size_t faces_at(Sketch *sketch, Vec3 point, Vec3 normal)
{
    return probe_faces_at(&sketch->arena, &sketch->level, point, normal);
}

static inline const char *material_seen(Sketch *sketch, Vec3 from, Vec3 direction)
{
    return probe_material(&sketch->level,
                          probe_look(&sketch->arena, &sketch->level, from, direction, NULL, NULL));
}

static inline uint32_t contents_at(const Sketch *sketch, double x, double y, double z)
{
    return level_contents_at(&sketch->level, vec3(x, y, z));
}

static inline void assert_watertight(Sketch *sketch, Vec3 inside)
{
    assert_int_equal(probe_holes(&sketch->arena, &sketch->level, inside, 2000), 0);
    assert_int_equal(probe_t_junctions(&sketch->level), 0);
    assert_int_equal(probe_bad_faces(&sketch->arena, &sketch->level), 0);
}

/* The diagnostic must exist. */
static inline const char *diagnostic_text(const Sketch *sketch, const char *code, const char *field)
{
    const char *text = json_string_value(json_object_get(sketch_diagnostic(sketch, code), field));
    assert_non_null(text);
    return text;
}

static inline long long diagnostic_number(const Sketch *sketch, const char *code, const char *field)
{
    const json_t *number = json_object_get(sketch_diagnostic(sketch, code), field);
    assert_true(json_is_integer(number));
    return json_integer_value(number);
}

static inline void assert_says(const Sketch *sketch, const char *code, const char *words)
{
    const char *message = diagnostic_text(sketch, code, "message");
    if (!strstr(message, words))
        fail_msg("\"%s\" does not say \"%s\"", message, words);
}

static inline void assert_fails_with(Sketch *sketch, ErrorKind kind, const char *code)
{
    assert_false(sketch_try_cleave(sketch));
    assert_string_equal(sketch->err.code, code);
    assert_int_equal(sketch->err.kind, kind);
}
