/* Writing recipes in C, and raising their buildings. */
#pragma once
#include "compilers/input/recipe/damage.h"
#include "tests/unit/support/probe.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define NO_POSE "(translation: (0, 0, 0), rotation: (0, 0, 0, 1))"

typedef struct {
    Arena arena, scratch;
    Csg csg;
    Error err;
    Recipe recipe;
    Building building;
    uint64_t random;
} Yard;

static inline int yard_setup(void **state)
{
    *state = test_calloc(1, sizeof(Yard));
    return 0;
}

static inline void yard_clear(Yard *yard)
{
    arena_destroy(&yard->arena);
    arena_destroy(&yard->scratch);
}

static inline int yard_teardown(void **state)
{
    yard_clear(*state);
    test_free(*state);
    return 0;
}

#define YARD_TEST(test) cmocka_unit_test_setup_teardown(test, yard_setup, yard_teardown)

/* `log` may be NULL. */
static inline void yard_raise(Yard *yard, const char *recipe, const char *log)
{
    yard->csg = (Csg){&yard->arena, &yard->scratch};
    if (!recipe_read(&yard->arena, &(SourceText){"r", bytes_of_text(recipe)}, &yard->recipe,
                     &yard->err)
        || (log && !recipe_read_damage(&yard->recipe, &(SourceText){"d", bytes_of_text(log)}))
        || !building_raise(&yard->csg, &yard->recipe, 0, &yard->building)
        || !damage_replay(&yard->building))
        fail_msg("%s\n%s", yard->err.message, recipe);
}

static inline double yard_volume(Yard *yard)
{
    IndexList owners;
    return carve_volume(&yard->csg, building_pieces(&yard->building, &yard->arena, &owners));
}

static inline double between(Yard *yard, double low, double high)
{
    return low + (high - low) * probe_random(&yard->random);
}

static inline int one_of(Yard *yard, int count)
{
    return (int)between(yard, 0, count);
}

/* Half are on a grid, so that faces often meet exactly. */
static inline double some_length(Yard *yard, double low, double high)
{
    double length = between(yard, low, high);
    return one_of(yard, 2) ? length : ceil(length * 2) / 2;
}

static inline Pose some_pose(Yard *yard)
{
    Pose pose = {.w = 1};
    for (int axis = 0; axis < 3; axis++)
        pose.shift.at[axis] = some_length(yard, -1, 0.6);
    int kind = one_of(yard, 4);
    double half = kind == 1 ? M_PI / 4 : between(yard, 0, M_PI);
    if (kind) {
        pose.v = vec3_scale(kind == 3 ? probe_random_direction(&yard->random) : vec3(0, 1, 0),
                            sin(half));
        pose.w = cos(half);
    }
    return pose;
}

static inline const char *pose_text(Yard *yard, Pose pose)
{
    return arena_printf(
        &yard->arena,
        "(translation: (%.17g, %.17g, %.17g), rotation: (%.17g, %.17g, %.17g, %.17g))",
        pose.shift.x, pose.shift.y, pose.shift.z, pose.v.x, pose.v.y, pose.v.z, pose.w);
}

/* `more` is "", or further fields. */
static inline const char *box_text(Yard *yard, Vec3 corner, Vec3 size, const char *more)
{
    return arena_printf(&yard->arena, "(shape: Cuboid(size: (%.17g, %.17g, %.17g)), pose: %s, %s)",
                        size.x, size.y, size.z, pose_text(yard, (Pose){corner, .w = 1}), more);
}

/* One instance of one element. Its slots may be a, b and c. */
static inline const char *recipe_around(Yard *yard, const char *geometry)
{
    return arena_printf(
        &yard->arena,
        "(id: \"r\", merged: true, materials: {\"a\": \"a\", \"b\": \"b\", \"c\": \"c\"},"
        "parts: [(id: \"p\", sockets: [], elements: [(id: \"e\", material_slot: \"a\", "
        "geometry: %s)])], instances: [(id: \"i\", part: \"p\", materials: {}, pose: " NO_POSE
        ")])",
        geometry);
}

static inline Vec3 point_in(Yard *yard, Box box)
{
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = between(yard, box.mins.at[axis], box.maxs.at[axis]);
    return point;
}

static inline int pieces_holding(PieceList pieces, Vec3 point)
{
    int count = 0;
    for (size_t i = 0; i < pieces.count; i++)
        count += box_holds(pieces.items[i].bounds, point) && piece_holds(&pieces.items[i], point);
    return count;
}

/* cmocka's own compares floats. */
#define assert_close(value, expected, margin) \
    do { \
        double got = (value); \
        if (!(fabs(got - (expected)) <= (margin))) \
            fail_msg("%s is %.12g, not %.12g", #value, got, (double)(expected)); \
    } while (0)
