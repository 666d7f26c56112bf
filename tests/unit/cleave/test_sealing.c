/* What seals a level, what leaks, and what the mapper is told. */
#include "tests/unit/support/scenes.h"

static const Box EAST_WALL = {{{256, 0, 0}}, {{272, 256, 256}}};

static Vec3 leak_position(const Sketch *sketch)
{
    Vec3 at = {0};
    assert_int_equal(json_unpack(json_object_get(sketch_diagnostic(sketch, "leak"), "position"),
                                 "[FFF]", &at.x, &at.y, &at.z),
                     0);
    return at;
}

/* The east wall in two halves, `gap` apart at y = 128. */
static void draw_room_with_slit(Sketch *sketch, double gap)
{
    draw_room(sketch, OPEN_EAST);
    sketch_box(sketch, box_of(256, 0, 0, 272, 128, 256), WALL);
    sketch_box(sketch, box_of(256, 128 + gap, 0, 272, 256, 256), WALL);
}

static void the_outside_and_rooms_without_entities_are_filled(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_room(sketch, box_of(512, 0, 0, 640, 128, 128), WALL, 0);
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 128, 128, 128), 0);
    assert_int_equal(contents_at(sketch, 400, 64, 64), CONTENTS_SOLID);
    assert_int_equal(contents_at(sketch, 576, 64, 64), CONTENTS_SOLID);
    assert_int_equal(sketch->level.faces.count, 6);

    sketch->options.no_fill = true;
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 576, 64, 64), 0);
}

static void a_turned_and_rounded_room_is_sealed_until_it_has_a_gap(void **state)
{
    Sketch *sketch = *state;
    sketch->transform = transform_of(vec3(1, 1, 1), vec3(0, 17, 5), vec3(0, 0, 0));
    sketch->decimals = 3;
    draw_room_with_slit(sketch, 0);
    sketch_cleave(sketch);
    assert_watertight(sketch, transform_point(&sketch->transform, vec3(128, 128, 128)));

    sketch_restart(sketch);
    draw_room_with_slit(sketch, 1);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
}

static void a_crack_under_the_tolerance_seals(void **state)
{
    draw_room_with_slit(*state, 0.08);
    sketch_cleave(*state);
    assert_int_equal(contents_at(*state, 276, 128.04, 128), CONTENTS_SOLID);
}

static void a_leak_marks_the_gap_and_names_the_brushes_beside_it(void **state)
{
    Sketch *sketch = *state;
    draw_room_with_slit(sketch, 2);
    for (int pillar = 0; pillar < 3; pillar++)
        sketch_box(sketch, box_of(64 + 48 * pillar, 160, 0, 80 + 48 * pillar, 176, 256), WALL);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_true(box_holds(box_of(256, 128, 0, 272, 130, 256), leak_position(sketch)));
    assert_says(sketch, "leak", "9 and 10");
    assert_int_equal(sketch_diagnostic_count(sketch, "leak_brush"), 4); /* with floor and ceiling */
    assert_in_range(json_array_size(json_object_get(sketch_diagnostic(sketch, "leak"), "path")), 2,
                    4);
    assert_true(bytes_start_with(sketch->out.leak, "32 "));
}

static void a_leak_says_when_an_entity_stands_in_the_void(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_point(sketch, "item_health", vec3(128, 128, 276), "");
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_says(sketch, "leak", "item_health stands in the void");
    assert_true(leak_position(sketch).z == 276);
}

static void a_leak_says_what_was_used_as_a_wall(void **state)
{
    static const char *const CASES[][3] = {{"func_detail", WALL, "a detail brush"},
                                           {"func_group", "tools/water", "a liquid brush"},
                                           {"func_door", WALL, "an entity's brush"}};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        sketch_restart(sketch);
        draw_room(sketch, OPEN_EAST);
        draw_entity_box(sketch, CASES[i][0], "", EAST_WALL, CASES[i][1]);
        assert_fails_with(sketch, ERROR_INPUT, "leak");
        assert_says(sketch, "leak", CASES[i][2]);
    }
}

static void what_only_stands_near_a_hole_is_not_blamed(void **state)
{
    enum { OPEN_BOTTOM = 16 };
    Sketch *sketch = *state;
    draw_room(sketch, OPEN_BOTTOM);
    draw_entity_box(sketch, "func_detail", "", box_of(64, 64, 0, 192, 192, 32), WALL);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_says(sketch, "leak", "through a gap");
    assert_says(sketch, "leak", "spans (0 0 ");
    assert_says(sketch, "leak", ") to (256 256 ");
    assert_true(box_holds(box_of(0, 0, -16, 256, 256, 0), leak_position(sketch)));

    sketch_restart(sketch);
    draw_room(sketch, OPEN_TOP);
    sketch_box(sketch, box_of(0, 0, 240, 256, 256, 256), "tools/clip");
    sketch_box(sketch, box_of(900, 0, 900, 916, 16, 916), WALL); /* so that the void is high */
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_says(sketch, "leak", "through a gap");
    assert_true(box_holds(box_of(0, 0, 256, 256, 256, 272), leak_position(sketch)));
}

static void a_niche_leaks_at_its_back(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, OPEN_EAST);
    sketch_box(sketch, box_of(256, -16, -16, 400, 96, 272), WALL);
    sketch_box(sketch, box_of(256, 160, -16, 400, 272, 272), WALL);
    sketch_box(sketch, box_of(256, 96, -16, 400, 160, 96), WALL);
    sketch_box(sketch, box_of(256, 96, 160, 400, 160, 272), WALL);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_true(box_holds(box_of(399, 96, 96, 401, 160, 160), leak_position(sketch)));
}

/* The east wall has a doorway, narrower than the closet behind it, whose north side is missing. */
static void a_closet_leaks_at_its_missing_side_and_not_at_its_mouth(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, OPEN_EAST);
    sketch_box(sketch, box_of(256, -16, -16, 272, 112, 272), WALL);
    sketch_box(sketch, box_of(256, 144, -16, 272, 272, 272), WALL);
    sketch_box(sketch, box_of(256, 112, -16, 272, 144, 64), WALL);
    sketch_box(sketch, box_of(256, 112, 192, 272, 144, 272), WALL);
    sketch_box(sketch, box_of(272, 96, 64, 336, 112, 192), WALL);
    sketch_box(sketch, box_of(336, 96, 64, 352, 144, 192), WALL);
    sketch_box(sketch, box_of(272, 96, 48, 352, 144, 64), WALL);
    sketch_box(sketch, box_of(272, 96, 192, 352, 144, 208), WALL);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_true(box_holds(box_of(272, 143, 64, 336, 160, 192), leak_position(sketch)));
}

/* Another room stands 64 units east of the missing wall. The yard between them is closed but for a
 * slot, which is narrower than the hole. */
static void a_leak_is_not_put_between_the_backs_of_two_rooms(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, OPEN_EAST);
    sketch_box(sketch, box_of(256, 0, 0, 272, 96, 256), WALL);
    sketch_box(sketch, box_of(256, 160, 0, 272, 256, 256), WALL);
    sketch_room(sketch, box_of(352, 0, 0, 608, 256, 256), WALL, 0);
    sketch_point(sketch, "light", vec3(480, 128, 128), "");
    sketch_box(sketch, box_of(256, -16, -16, 336, 272, 0), WALL);
    sketch_box(sketch, box_of(256, -16, 0, 336, 0, 256), WALL);
    sketch_box(sketch, box_of(256, 256, 0, 336, 272, 256), WALL);
    sketch_box(sketch, box_of(256, -16, 256, 304, 272, 272), WALL);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    assert_true(box_holds(box_of(255, 96, 0, 273, 160, 256), leak_position(sketch)));
}

/* No side is left in the plane of the wall that cut off the north-east corner. */
static void a_missing_slanted_wall_is_found_in_its_own_plane(void **state)
{
    Sketch *sketch = *state;
    sketch_box(sketch, box_of(-16, -16, -16, 400, 400, 0), WALL);
    sketch_box(sketch, box_of(-16, -16, 256, 400, 400, 272), WALL);
    sketch_box(sketch, box_of(-16, -16, 0, 0, 272, 256), WALL);
    sketch_box(sketch, box_of(0, -16, 0, 272, 0, 256), WALL);
    sketch_box(sketch, box_of(256, 0, 0, 272, 128, 256), WALL);
    sketch_box(sketch, box_of(0, 256, 0, 128, 272, 256), WALL);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 32), "");
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    Vec3 at = leak_position(sketch);
    assert_in_range(lround(at.x + at.y), 383, 401);
    assert_true(box_holds(box_of(128, 128, 0, 272, 272, 256), at));
}

static void an_ignored_leak_warns_and_keeps_the_outside(void **state)
{
    Sketch *sketch = *state;
    sketch->options.ignore_leaks = true;
    draw_room(sketch, OPEN_TOP);
    sketch_cleave(sketch);
    assert_string_equal(diagnostic_text(sketch, "leak", "severity"), "warning");
    assert_true(sketch->out.leak.size > 0);
    assert_int_equal(contents_at(sketch, -20, 128, 128), 0);
}

static void a_stray_origin_on_detail_is_no_leak(void **state)
{
    draw_room(*state, 0);
    draw_entity_box(*state, "func_detail", "\"origin\" \"900 900 900\"",
                    box_of(64, 64, 0, 96, 96, 32), WALL);
    sketch_cleave(*state);
    assert_int_equal(contents_at(*state, 80, 80, 16), CONTENTS_SOLID | CONTENTS_DETAIL);
}

static void an_entity_on_the_outer_skin_is_no_leak(void **state)
{
    draw_room(*state, 0);
    sketch_point(*state, "light", vec3(128, 128, 272), "");
    sketch_cleave(*state);
    assert_int_equal(contents_at(*state, 128, 128, 276), CONTENTS_SOLID);
}

static void a_map_with_no_entity_in_the_open_fails(void **state)
{
    sketch_room(*state, box_of(0, 0, 0, 256, 256, 256), WALL, 0);
    assert_fails_with(*state, ERROR_INPUT, "no_entity_inside");
    sketch_point(*state, "info_player_start", vec3(128, 128, -8), "");
    assert_fails_with(*state, ERROR_INPUT, "no_entity_inside");
    assert_non_null(sketch_diagnostic(*state, "entity_in_solid"));
}

static void glass_seals_only_where_the_void_is_behind_it(void **state)
{
    Sketch *sketch = *state;
    sketch_file(sketch, "materials/glass.kmat", bytes_of_text("lit { $translucent 1 }"));
    draw_room(sketch, OPEN_EAST);
    sketch_box(sketch, EAST_WALL, "glass");
    sketch_box(sketch, box_of(128, 0, 0, 132, 256, 256), "glass");
    sketch_cleave(sketch);
    assert_int_equal(sketch_diagnostic_count(sketch, "glass_seals"), 1);
    assert_true(contents_at(sketch, 130, 128, 128) & CONTENTS_WINDOW);
    assert_int_equal(contents_at(sketch, 200, 128, 128), 0);
    assert_int_equal(contents_at(sketch, 276, 128, 128), CONTENTS_SOLID);
}

static void quake_sky_seals_even_as_detail(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch->options.dialect = DIALECT_QUAKE;
    draw_room(sketch, OPEN_EAST);
    draw_entity_box(sketch, "func_detail", "", EAST_WALL, "sky1");
    sketch_cleave(sketch);
    assert_string_equal(material_seen(sketch, vec3(128, 128, 128), vec3(1, 0, 0)), "sky1");
}

/* Two slopes that differ by a hair make a sheet of a cell, which crosses the wall between them. */
static void a_sheet_between_near_planes_does_not_pierce_a_wall(void **state)
{
    Sketch *sketch = *state;
    sketch_room(sketch, box_of(0, 0, 0, 1024, 1024, 64), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 900, 32), "");
    sketch_prism(sketch, (Vec3[]){vec3(0, 0, 0), vec3(400, 400, 0), vec3(400, 0, 0)}, 3, 0, 4000,
                 WALL);
    sketch_prism(sketch, (Vec3[]){vec3(600, 600.16, 0), vec3(1000, 1000.2, 0), vec3(1000, 600, 0)},
                 3, 0, 4000, WALL);
    sketch_cleave(sketch);
    assert_watertight(sketch, vec3(32, 900, 32));
}

static void a_cordon_cuts_walls_in_and_moves_the_spawn(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, OPEN_WEST);
    draw_entity_box(sketch, "func_door_rotating", "\"origin\" \"16 16 16\"",
                    box_of(0, 0, 0, 32, 32, 64), WALL);
    buffer_text(&sketch->top, "cordon { mins \"100 -8 -8\" maxs \"300 300 300\" active 1 }");
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.models.count, 1);
    assert_int_equal(sketch->out.entities.count, 2);
    assert_string_equal(pairs_get(&sketch->out.entities.items[1].pairs, "origin"), "200 146 146");
    assert_int_equal(contents_at(sketch, 96, 128, 128), CONTENTS_SOLID);
    assert_int_equal(faces_at(sketch, vec3(110, 128, 0), UP), 1);
    assert_int_equal(faces_at(sketch, vec3(90, 128, 0), UP), 0);

    sketch->options.no_cordon = true;
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    sketch->options.cordon = "200,200,200, 8 8 8";
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.models.count, 2);
}

static void a_far_room_builds_or_names_the_limit(void **state)
{
    static const double CENTRES[] = {40000, 1e6, 1e30};
    Sketch *sketch = *state;
    sketch->transform.shift = vec3(5000, 5000, 5000);
    draw_room(sketch, 0);
    sketch_cleave(sketch);
    assert_watertight(sketch, vec3(5128, 5128, 5128));
    for (size_t i = 0; i < COUNT_OF(CENTRES); i++) {
        sketch_restart(sketch);
        sketch->transform.shift = vec3(CENTRES[i], CENTRES[i], CENTRES[i]);
        draw_room(sketch, 0);
        assert_fails_with(sketch, ERROR_LIMIT, "out_of_range");
        assert_says(sketch, "out_of_range", "brush 2 reaches about");
        assert_says(sketch, "out_of_range", "16384");
        assert_null(sketch_diagnostic(sketch, "leak"));
    }
}

static void a_check_finds_leaks_and_writes_no_level(void **state)
{
    Sketch *sketch = *state;
    sketch->options.quality = QUALITY_CHECK;
    draw_room(sketch, OPEN_EAST);
    assert_fails_with(sketch, ERROR_INPUT, "leak");
    sketch_box(sketch, EAST_WALL, WALL);
    sketch_cleave(sketch);
    assert_int_equal(sketch->out.geometry.size, 0);
}

static void the_index_of_brushes_gives_the_contents_that_their_lists_do(void **state)
{
    Sketch *sketch = *state;
    uint64_t random = 1;
    draw_room(sketch, 0);
    for (int i = 0; i < 100; i++) {
        sketch->transform =
            transform_of(vec3(1, 1, 1), vec3_scale(probe_random_direction(&random), i % 2 * 180),
                         vec3_along(vec3(128, 128, 128), probe_random_direction(&random), 90));
        draw_entity_box(sketch, "func_detail", "", box_of(-16, -16, -16, 16, 16, 16),
                        i % 3 ? WALL : "tools/water");
    }
    sketch_cleave(sketch);
    Level indexed = sketch->level;
    level_index_brushes(&sketch->arena, &indexed);
    unsigned filled = 0;
    for (int i = 0; i < 4000; i++) {
        Vec3 point = vec3_along(vec3(128, 128, 128), probe_random_direction(&random),
                                120 * probe_random(&random));
        assert_int_equal(level_contents_at(&indexed, point),
                         level_contents_at(&sketch->level, point));
        filled += level_contents_at(&indexed, point) != 0;
    }
    assert_in_range(filled, 200, 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(the_outside_and_rooms_without_entities_are_filled),
        SKETCH_TEST(a_turned_and_rounded_room_is_sealed_until_it_has_a_gap),
        SKETCH_TEST(a_crack_under_the_tolerance_seals),
        SKETCH_TEST(a_leak_marks_the_gap_and_names_the_brushes_beside_it),
        SKETCH_TEST(a_leak_says_when_an_entity_stands_in_the_void),
        SKETCH_TEST(a_leak_says_what_was_used_as_a_wall),
        SKETCH_TEST(what_only_stands_near_a_hole_is_not_blamed),
        SKETCH_TEST(a_niche_leaks_at_its_back),
        SKETCH_TEST(a_closet_leaks_at_its_missing_side_and_not_at_its_mouth),
        SKETCH_TEST(a_leak_is_not_put_between_the_backs_of_two_rooms),
        SKETCH_TEST(a_missing_slanted_wall_is_found_in_its_own_plane),
        SKETCH_TEST(an_ignored_leak_warns_and_keeps_the_outside),
        SKETCH_TEST(a_stray_origin_on_detail_is_no_leak),
        SKETCH_TEST(an_entity_on_the_outer_skin_is_no_leak),
        SKETCH_TEST(a_map_with_no_entity_in_the_open_fails),
        SKETCH_TEST(glass_seals_only_where_the_void_is_behind_it),
        SKETCH_TEST(quake_sky_seals_even_as_detail),
        SKETCH_TEST(a_sheet_between_near_planes_does_not_pierce_a_wall),
        SKETCH_TEST(a_cordon_cuts_walls_in_and_moves_the_spawn),
        SKETCH_TEST(a_far_room_builds_or_names_the_limit),
        SKETCH_TEST(a_check_finds_leaks_and_writes_no_level),
        SKETCH_TEST(the_index_of_brushes_gives_the_contents_that_their_lists_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
