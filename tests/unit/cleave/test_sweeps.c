/* Where a player's box starts, and where slanted brushes stop it. */
#include "tests/unit/support/scenes.h"

/* A prism along X with its edge on top, at y = 128 and z = 64. The far end is `rise` higher. */
static void draw_ridge(Sketch *sketch, double length, double rise)
{
    Vec3 a = vec3(0, 96, 16), b = vec3(0, 160, 16), top = vec3(0, 128, 64),
         way = vec3(length, 0, rise);
    const Vec3 sides[][3] = {{a, b, top},
                             {a, vec3_add(a, way), b},
                             {a, top, vec3_add(a, way)},
                             {b, vec3_add(b, way), top},
                             {vec3_add(a, way), vec3_add(top, way), vec3_add(b, way)}};
    sketch_brush(sketch, sides, COUNT_OF(sides), (const char *[]){WALL, WALL, WALL, WALL, WALL});
}

static double resting_height(Level level, uint32_t model)
{
    level.models.items += model;
    return 180
           - 200
                 * probe_sweep(&level, player_box(), vec3(100, 128, 180), vec3(100, 128, -20),
                               MASK_PLAYER);
}

static void a_ridge_a_hair_off_an_axis_keeps_its_bevel(void **state)
{
    Sketch *sketch = *state;
    sketch_room(sketch, box_of(0, 0, 0, 8000, 256, 256), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 32), "");
    draw_ridge(sketch, 8000, 1);
    sketch_cleave(sketch);
    assert_float_equal(resting_height(sketch->level, 0), 64 + 116.0 / 8000 + 1.0 / 32, 0.002);
    sketch->options.target = TARGET_QUAKE;
    sketch_cleave(sketch);
    double fraction = probe_hull(&sketch->level, 0, 0, vec3(100, 128, 180), vec3(100, 128, -20));
    assert_float_equal(180 - 200 * fraction, 88 + 116.0 / 8000, 0.002);
}

/* As the engine's physics decides: every side must keep a polygon, clipped at 0.1. */
static bool gives_a_hull(Sketch *sketch, const Brush *brush)
{
    const Level *level = &sketch->level;
    const BrushSide *sides = level->sides.items + brush->sides.first;
    for (uint32_t i = 0; i < brush->sides.count; i++) {
        Winding winding = winding_of_plane(&sketch->arena, level->planes.items[sides[i].plane],
                                           box_grown((Box){0}, 4096));
        for (uint32_t k = 0; k < brush->sides.count && winding.count; k++)
            if (k != i)
                winding_split(&sketch->arena, winding, level->planes.items[sides[k].plane], 0.1,
                              NULL, &winding);
        if (!winding.count)
            return false;
    }
    return true;
}

static const Brush *cleave_ridge_as(Sketch *sketch, const char *class_name)
{
    draw_room(sketch, 0);
    sketch_begin_entity(sketch, class_name, "");
    draw_ridge(sketch, 200, 0);
    sketch_end_entity(sketch);
    sketch_cleave(sketch);
    return &sketch->level.brushes.items[sketch->level.brushes.count - 1];
}

static void a_fixed_model_stops_a_box_where_it_touches_and_keeps_its_hull(void **state)
{
    Sketch *sketch = *state;
    const Brush *copy = cleave_ridge_as(sketch, "func_wall");
    assert_float_equal(resting_height(sketch->level, 1), 64 + 1.0 / 32,
                       0.001); /* 88 without bevels */
    assert_int_equal(copy->contents, CONTENTS_SOLID);
    assert_true(gives_a_hull(sketch, copy));
    assert_false(gives_a_hull(sketch, copy - 1));
}

static void a_moving_model_has_one_brush_for_both_sweeps_and_physics(void **state)
{
    Sketch *sketch = *state;
    const Brush *brush = cleave_ridge_as(sketch, "func_door");
    assert_float_equal(resting_height(sketch->level, 1), 64, 0.5);
    assert_true(gives_a_hull(sketch, brush));
    assert_false(brush[-1].contents & CONTENTS_MOVEABLE);
}

static void a_moving_needle_stops_boxes_much_as_a_fixed_one_does(void **state)
{
    Sketch *sketch = *state;
    Vec3 a = vec3(100, 90, 170), b = vec3(80, 125, 180), c = vec3(110, 110, 200),
         tip = vec3(200, 200, 70);
    const Vec3 sides[][3] = {{a, tip, b}, {a, b, c}, {a, c, tip}, {b, tip, c}};
    Level levels[2];
    for (int moves = 0; moves < 2; moves++) {
        sketch_restart(sketch);
        draw_room(sketch, 0);
        sketch_begin_entity(sketch, moves ? "func_door" : "func_wall", "");
        sketch_brush(sketch, sides, COUNT_OF(sides), (const char *[]){WALL, WALL, WALL, WALL});
        sketch_end_entity(sketch);
        sketch_cleave(sketch);
        levels[moves] = sketch->level;
        levels[moves].models.items++;
    }
    assert_true(gives_a_hull(sketch, &levels[1].brushes.items[levels[1].brushes.count - 1]));
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        Vec3 to = vec3(125, 130, 120), from = vec3_along(to, probe_random_direction(&seed), 500);
        double exact = probe_sweep(&levels[0], player_box(), from, to, MASK_PLAYER);
        assert_true(exact > 0 && exact < 1);
        assert_float_equal(500 * probe_sweep(&levels[1], player_box(), from, to, MASK_PLAYER),
                           500 * exact, 10);
    }
}

static void a_deathmatch_map_starts_just_above_a_spawn_that_has_room(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch->options.dialect = DIALECT_QUAKE;
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), WALL, 0);
    sketch_box(sketch, box_of(0, 0, 64, 64, 64, 80), WALL);
    sketch_point(sketch, "info_player_deathmatch", vec3(32, 32, 24), "");
    sketch_point(sketch, "info_player_deathmatch", vec3(200, 32, 24), "\"angle\" \"90\"");
    sketch_cleave(sketch);
    assert_null(sketch_diagnostic(sketch, "no_spawn"));
    const Entity *start = &sketch->out.entities.items[3];
    assert_string_equal(entity_class(start), "info_player_start");
    assert_string_equal(pairs_get(&start->pairs, "origin"), "200 32 1");
    assert_string_equal(pairs_get(&start->pairs, "angles"), "0 90 0");
    assert_true(
        probe_sweep(&sketch->level, player_box(), vec3(200, 32, 1), vec3(200, 99, 1), MASK_PLAYER)
        == 1);
}

static void a_team_map_starts_at_a_teams_spawn(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch->options.dialect = DIALECT_QUAKE3;
    static const char *const CASES[][2] = {{"team_CTF_redspawn", "64 32 6"},
                                           {"team_human_spawn", "64 32 30"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        sketch_restart(sketch);
        sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), WALL, 0);
        sketch_point(sketch, CASES[i][0], vec3(64, 32, 30), "");
        sketch_cleave(sketch);
        assert_int_equal(sketch->out.entities.count, 3);
        assert_string_equal(pairs_get(&sketch->out.entities.items[2].pairs, "origin"), CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(a_ridge_a_hair_off_an_axis_keeps_its_bevel),
        SKETCH_TEST(a_fixed_model_stops_a_box_where_it_touches_and_keeps_its_hull),
        SKETCH_TEST(a_moving_model_has_one_brush_for_both_sweeps_and_physics),
        SKETCH_TEST(a_moving_needle_stops_boxes_much_as_a_fixed_one_does),
        SKETCH_TEST(a_deathmatch_map_starts_just_above_a_spawn_that_has_room),
        SKETCH_TEST(a_team_map_starts_at_a_teams_spawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
