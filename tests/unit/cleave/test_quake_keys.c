/* What the keys and tool textures of Quake's sources do to geometry and collision. */
#include "compilers/formats/quake/quake_ambient.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "tests/unit/support/scenes.h"
#include "tests/unit/support/wads.h"

#define CRATE box_of(96, 96, 0, 160, 160, 64)
#define TOP vec3(120, 130, 64)
#define DOWN vec3(0, 0, -1)
#define EAST vec3(1, 0, 0)
#define WEST vec3(-1, 0, 0)

static Sketch *room_of(void **state, const char *texture, const char *world_keys)
{
    Sketch *sketch = *state;
    sketch_restart(sketch);
    sketch->as_quake_map = true;
    sketch->options.target = TARGET_QUAKE;
    sketch->options.dialect = DIALECT_QUAKE;
    sketch_text(sketch, world_keys);
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), texture, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 40), "");
    return sketch;
}

static Sketch *cleave_crate(void **state, const char *class_name, const char *keys,
                            const char *texture)
{
    Sketch *sketch = room_of(state, "wall", "");
    draw_entity_box(sketch, class_name, keys, CRATE, texture);
    sketch_cleave(sketch);
    return sketch;
}

/* The height at which a hull's box comes to rest over the crate, or -20. */
static double resting_height(const Sketch *sketch, uint32_t model, uint32_t hull)
{
    return 180
           - 200
                 * probe_hull(&sketch->level, model, hull, vec3(128, 128, 180),
                              vec3(128, 128, -20));
}

static bool top_is_lit(Sketch *sketch)
{
    const Face *face =
        probe_look(&sketch->arena, &sketch->level, vec3(120, 130, 99), DOWN, NULL, NULL);
    assert_string_equal(probe_material(&sketch->level, face), "*water");
    return !(sketch->level.mappings.items[face->mapping].flags & SURFACE_NOLIGHT);
}

static void water_is_lit_by_its_own_entitys_key_or_else_by_the_option(void **state)
{
    assert_false(top_is_lit(cleave_crate(state, "func_group", "\"_litwater\" \"0\"", "*water")));
    Sketch *sketch = room_of(state, "wall", "\"_litwater\" \"0\"");
    draw_entity_box(sketch, "func_group", "", CRATE, "*water");
    sketch_cleave(sketch);
    assert_true(top_is_lit(sketch));
    sketch->options.lit_water = false;
    assert_false(top_is_lit(cleave_crate(state, "func_group", "", "*water")));
    assert_true(top_is_lit(cleave_crate(state, "func_group", "\"_splitturb\" \"1\"", "*water")));
}

static void a_liquid_can_be_drawn_from_outside_only(void **state)
{
    Sketch *sketch = cleave_crate(state, "func_group", "\"_mirrorinside\" \"0\"", "*water");
    assert_int_equal(faces_at(sketch, TOP, UP), 1);
    assert_int_equal(faces_at(sketch, TOP, DOWN), 0);
    assert_true(contents_at(sketch, 128, 128, 32) & CONTENTS_WATER);
}

static void noclipfaces_keeps_one_face_each_way_between_brushes(void **state)
{
    static const char *const KEYS[] = {"", "\"_noclipfaces\" \"1\"",
                                       "\"_noclipfaces\" \"1\" \"_mirrorinside\" \"1\""};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        Sketch *sketch = room_of(state, "wall", "");
        sketch_begin_entity(sketch, "func_detail_illusionary", KEYS[i]);
        sketch_box(sketch, CRATE, "leaves");
        sketch_box(sketch, box_of(160, 96, 0, 200, 160, 64), "leaves");
        sketch_box(sketch, box_of(64, 96, 0, 128, 160, 64), "leaves");
        sketch_end_entity(sketch);
        sketch_cleave(sketch);
        assert_int_equal(faces_at(sketch, vec3(160, 120, 30), EAST), i > 0);
        assert_int_equal(faces_at(sketch, vec3(160, 120, 30), WEST), i > 0);
        assert_int_equal(faces_at(sketch, vec3(128, 120, 30), EAST), i > 0);
        assert_int_equal(faces_at(sketch, TOP, UP), 1);
    }
}

static int water_sound(Sketch *sketch)
{
    sketch_umbra(sketch);
    size_t leaf = level_leaf_at(&sketch->level, vec3(32, 32, 40));
    size_t end = (leaf + 1) * quake_record_size(sketch->file.format, QUAKE_LEAVES);
    return sketch->file.lumps[QUAKE_LEAVES].data[end - AMBIENT_COUNT + AMBIENT_WATER];
}

static void noambient_silences_a_pool(void **state)
{
    assert_int_equal(water_sound(cleave_crate(state, "func_group", "", "*water")), 255);
    assert_int_equal(
        water_sound(cleave_crate(state, "func_group", "\"_noambient\" \"1\"", "*water")), 0);
}

static void a_model_is_only_in_the_hulls_that_it_names(void **state)
{
    Sketch *sketch = cleave_crate(state, "func_wall", "\"_hulls\" \"5\"", "wall");
    assert_int_equal(faces_at(sketch, TOP, UP), 1);
    assert_float_equal(resting_height(sketch, 1, 0), -20, 1e-3);
    assert_float_equal(resting_height(sketch, 1, 1), 88, 1e-3);
    cleave_crate(state, "func_wall", "\"_hulls\" \"2\"", "wall");
    assert_int_equal(faces_at(sketch, TOP, UP), 0);
    assert_float_equal(resting_height(sketch, 1, 0), 88, 1e-3);
    assert_float_equal(resting_height(sketch, 1, 1), -20, 1e-3);
    assert_float_equal(sketch->level.models.items[1].bounds.maxs.z, 64, 1);
}

static void a_bevel_side_is_not_pushed_out(void **state)
{
    Sketch *sketch = room_of(state, "wall", "");
    sketch_painted_box(sketch, CRATE,
                       (const char *[]){"wall", "wall", "wall", "wall", "wall", "bevel"});
    sketch_cleave(sketch);
    assert_float_equal(resting_height(sketch, 0, 0), 64, 1e-3);
    assert_float_equal(probe_hull(&sketch->level, 0, 0, vec3(40, 128, 40), vec3(120, 128, 40)), 0.5,
                       1e-6);
}

static void the_higher_order_is_drawn_and_omitted_brushes_are_not(void **state)
{
    static const char *const CASES[][2] = {
        {"", "later"}, {"\"_chop_order\" \"2\"", "earlier"}, {"\"_chop\" \"0\"", "earlier"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sketch *sketch = room_of(state, "wall", "");
        draw_entity_box(sketch, "func_group", CASES[i][0], CRATE, "earlier");
        draw_entity_box(sketch, "func_group", "", CRATE, "later");
        sketch_cleave(sketch);
        assert_string_equal(material_seen(sketch, vec3(120, 130, 99), DOWN), CASES[i][1]);
    }
    Sketch *sketch = cleave_crate(state, "func_group", "\"_omitbrushes\" \"1\"", "wall");
    assert_int_equal(contents_at(sketch, 128, 128, 32), 0);
}

static void a_visblocker_stops_sight_but_no_player(void **state)
{
    for (int blocks = 0; blocks < 2; blocks++) {
        Sketch *sketch = room_of(state, "wall", "");
        draw_entity_box(sketch, blocks ? "func_illusionary_visblocker" : "func_detail_illusionary",
                        "", box_of(120, 0, 0, 136, 256, 256), "veil");
        sketch_cleave(sketch);
        sketch_umbra(sketch);
        assert_int_equal(sketch_sees(sketch, vec3(32, 32, 40), vec3(200, 32, 40)), !blocks);
        assert_int_equal(faces_at(sketch, vec3(120, 99, 99), EAST), blocks);
        assert_int_equal(contents_at(sketch, 128, 32, 40), 0);
        assert_int_equal(contents_at(sketch, 200, 32, 40), 0);
        assert_float_equal(resting_height(sketch, 0, 0), 24, 1e-3);
    }
}

static void a_region_is_walled_in_and_the_rest_left_out(void **state)
{
    Sketch *sketch = room_of(state, "wall", "");
    sketch_box(sketch, box_of(-8, -8, -8, 128, 128, 128), "skyregion");
    sketch_point(sketch, "light", vec3(900, 0, 0), "");
    draw_entity_box(sketch, "func_wall", "", box_of(200, 200, 0, 232, 232, 32), "wall");
    sketch_cleave(sketch);
    assert_int_equal(sketch->out.entities.count, 3);
    assert_int_equal(contents_at(sketch, 120, 120, 120), 0);
    assert_true(contents_at(sketch, 200, 120, 120) & CONTENTS_SOLID);
    assert_string_equal(material_seen(sketch, vec3(32, 32, 40), EAST), "skyregion");
    assert_string_equal(material_seen(sketch, vec3(32, 32, 40), DOWN), "wall");

    sketch_box(sketch, CRATE, "region");
    assert_false(sketch_try_cleave(sketch));
    assert_non_null(strstr(sketch->err.message, "second region"));
}

static void an_antiregion_takes_the_entities_in_it(void **state)
{
    Sketch *sketch = room_of(state, "wall", "");
    sketch_box(sketch, CRATE, "antiregion");
    sketch_point(sketch, "light", vec3(128, 128, 32), "");
    sketch_point(sketch, "light", vec3(128, 128, 99), "");
    sketch_cleave(sketch);
    assert_int_equal(sketch->out.entities.count, 3);
    assert_non_null(strstr(pairs_get(&sketch->out.entities.items[2].pairs, "origin"), " 99"));
}

static void a_light_grid_hint_may_stand_in_the_void(void **state)
{
    Sketch *sketch = room_of(state, "wall", "");
    sketch_point(sketch, "info_null", vec3(900, 0, 0), "\"_lightgrid_hint\" \"1\"");
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 280, 9, 9), CONTENTS_SOLID);
}

static void text_between_marks_is_gold(void **state)
{
    Sketch *sketch =
        room_of(state, "wall", "\"message\" \"a\\bAB\\bc\\nd\" \"wad\" \"..\\base.wad\"");
    sketch_cleave(sketch);
    const PairList *world = &sketch->out.entities.items[0].pairs;
    assert_string_equal(pairs_get(world, "message"), "a\301\302c\\nd");
    assert_string_equal(pairs_get(world, "wad"), "..\\base.wad");
}

static void detail_that_reaches_into_sky_is_solid(void **state)
{
    Sketch *sketch = room_of(state, "sky1", "");
    draw_entity_box(sketch, "func_detail", "", box_of(96, 96, 200, 160, 160, 264), "wall");
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 128, 128, 260), CONTENTS_SOLID);
    assert_true(contents_at(sketch, 90, 128, 260) & CONTENTS_SKY);
}

static void a_level_that_draws_nothing_builds(void **state)
{
    Sketch *sketch = room_of(state, "skip", "");
    sketch_cleave(sketch);
    sketch_umbra(sketch);
    assert_int_equal(sketch->level.faces.count, 0);
    assert_float_equal(resting_height(sketch, 0, 0), 24, 1e-3);
}

static void a_texture_offset_that_is_no_number_is_zero(void **state)
{
    static const char *const WORDS[] = {"nan", "-nan(ind)", "-1.#IND00", "inf", "north"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        Sketch *sketch = room_of(state, "wall", "");
        sketch_text(
            sketch,
            arena_printf(&sketch->arena,
                         "{\n( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) wall 0 0 0 1 1\n( 0 0 0 ) ( 0 0 1 ) ( 1 "
                         "0 0 ) wall 0 0 0 1 1\n"
                         "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) wall %s 0 0 1 1\n"
                         "( 9 0 0 ) ( 0 0 9 ) ( 0 9 0 ) odd [ 0 1 0 %s ] [ 0 0 -1 5 ] 0 1 1\n}\n",
                         WORDS[i], WORDS[i]));
        if (i + 1 == COUNT_OF(WORDS)) {
            assert_false(sketch_try_cleave(sketch));
            continue;
        }
        sketch_cleave(sketch);
        assert_says(sketch, "bad_texture_axes", "not a number");
        const Face *face =
            probe_look(&sketch->arena, &sketch->level, vec3(2, 2, 99), DOWN, NULL, NULL);
        const Projection *texture = sketch->level.mappings.items[face->mapping].texture;
        assert_float_equal(texture[0].offset, 0, 0.04);
        assert_float_equal(texture[1].offset, 5, 0.04);
    }
}

static void a_texture_is_repeated_to_a_size_that_engines_load(void **state)
{
    Sketch *sketch = *state;
    sketch_file(sketch, "a.wad", small_wad(&sketch->arena, "WAD2", "odd", 40));
    sketch_file(sketch, "b.wad", small_wad(&sketch->arena, "WAD2", "*odd", 40));
    room_of(state, "odd", "\"wad\" \"a.wad;b.wad\"");
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.materials.items[0].width, 80);
    assert_float_equal(vec3_length(sketch->level.mappings.items[0].texture[0].axis), 1, 1e-6);
    assert_null(sketch_diagnostic(sketch, "engine_limit"));
    sketch_box(sketch, CRATE, "*odd");
    sketch_cleave(sketch);
    assert_says(sketch, "engine_limit", "\"*odd\" is 40 by 16");
}

static void a_wall_a_hair_off_the_diagonal_takes_the_nearer_axis(void **state)
{
    for (int hair = 0; hair < 2; hair++) {
        Sketch *sketch = room_of(state, "wall", "");
        sketch_text(sketch,
                    arena_printf(&sketch->arena,
                                 "{\n( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) wall 0 0 0 1 1\n( 0 0 0 ) ( 0 0 "
                                 "1 ) ( 1 0 0 ) wall 0 0 0 1 1\n"
                                 "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) wall 0 0 0 1 1\n"
                                 "( 9.00000000%d 0 0 ) ( 0 0 18 ) ( 0 9 0 ) odd 0 0 0 1 1\n}\n",
                                 hair));
        sketch_cleave(sketch);
        const Face *face =
            probe_look(&sketch->arena, &sketch->level, vec3(2, 2, 99), DOWN, NULL, NULL);
        assert_float_equal(sketch->level.mappings.items[face->mapping].texture[0].axis.x, hair,
                           1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(water_is_lit_by_its_own_entitys_key_or_else_by_the_option),
        SKETCH_TEST(a_liquid_can_be_drawn_from_outside_only),
        SKETCH_TEST(noclipfaces_keeps_one_face_each_way_between_brushes),
        SKETCH_TEST(noambient_silences_a_pool),
        SKETCH_TEST(a_model_is_only_in_the_hulls_that_it_names),
        SKETCH_TEST(a_bevel_side_is_not_pushed_out),
        SKETCH_TEST(the_higher_order_is_drawn_and_omitted_brushes_are_not),
        SKETCH_TEST(a_visblocker_stops_sight_but_no_player),
        SKETCH_TEST(a_region_is_walled_in_and_the_rest_left_out),
        SKETCH_TEST(an_antiregion_takes_the_entities_in_it),
        SKETCH_TEST(a_light_grid_hint_may_stand_in_the_void),
        SKETCH_TEST(text_between_marks_is_gold),
        SKETCH_TEST(detail_that_reaches_into_sky_is_solid),
        SKETCH_TEST(a_level_that_draws_nothing_builds),
        SKETCH_TEST(a_texture_offset_that_is_no_number_is_zero),
        SKETCH_TEST(a_texture_is_repeated_to_a_size_that_engines_load),
        SKETCH_TEST(a_wall_a_hair_off_the_diagonal_takes_the_nearer_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
