/* What Quake's and Half-Life's formats hold in their trees and hulls. */
#include "compilers/formats/quake/quake_bsp.h"
#include "tests/unit/support/scenes.h"

#define CRATE box_of(96, 96, 0, 160, 160, 64)

static Sketch *quake_room(void **state, Target target, unsigned open_sides)
{
    Sketch *sketch = *state;
    sketch_restart(sketch);
    sketch->as_quake_map = true;
    sketch->options.target = target;
    sketch->options.dialect = target == TARGET_GOLDSRC ? DIALECT_GOLDSRC : DIALECT_QUAKE;
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), "wall", open_sides);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 40), "");
    return sketch;
}

/* The height at which a hull's box comes to rest in the middle of the room. */
static double resting_height(const Sketch *sketch, uint32_t model, uint32_t hull)
{
    return 180
           - 200
                 * probe_hull(&sketch->level, model, hull, vec3(128, 128, 180),
                              vec3(128, 128, -20));
}

static void each_hull_has_its_games_box(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    sketch_cleave(sketch);
    assert_float_equal(resting_height(sketch, 0, 0), 24, 1e-3);
    assert_float_equal(probe_hull(&sketch->level, 0, 1, vec3(128, 128, 128), vec3(128, 128, 256)),
                       0.5, 1e-6);
    sketch_cleave(quake_room(state, TARGET_GOLDSRC, 0));
    assert_float_equal(resting_height(sketch, 0, 0), 36, 1e-3);
    assert_float_equal(resting_height(sketch, 0, 1), 32, 1e-3);
    assert_float_equal(resting_height(sketch, 0, 2), 18, 1e-3);
}

static void clip_stops_boxes_but_not_points(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    sketch_box(sketch, CRATE, "clip");
    sketch_cleave(sketch);
    assert_float_equal(resting_height(sketch, 0, 0), 64 + 24, 1e-3);
    assert_int_equal(contents_at(sketch, 128, 128, 32), 0);
    assert_int_equal(faces_at(sketch, vec3(128, 128, 64), UP), 0);
}

static void an_undrawn_brush_is_still_solid(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    draw_entity_box(sketch, "func_detail", "", CRATE, "skip");
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 128, 128, 32), CONTENTS_SOLID);
    assert_int_equal(contents_at(sketch, 128, 128, 65), 0);
    assert_int_equal(faces_at(sketch, vec3(128, 128, 64), UP), 0);
}

static void detail_splits_leaves_but_no_cluster(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_BSP2, 0);
    draw_entity_box(sketch, "func_detail", "", CRATE, "wall");
    sketch_cleave(sketch);
    assert_true(bytes_start_with(sketch->out.portals, "PRT2\n5\n1\n0\n"));
    assert_int_equal(contents_at(sketch, 128, 128, 32), CONTENTS_SOLID);
    assert_watertight(sketch, vec3(32, 32, 32));
}

static void liquids_fill_leaves_and_show_from_both_sides(void **state)
{
    static const struct {
        const char *texture;
        uint32_t contents;
    } LIQUIDS[] = {{"*water1", CONTENTS_WATER},
                   {"*slime", CONTENTS_SLIME},
                   {"*lava1", CONTENTS_SLIME | CONTENTS_LAVA}};
    for (size_t i = 0; i < COUNT_OF(LIQUIDS); i++) {
        Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
        sketch_box(sketch, box_of(0, 0, 0, 256, 256, 100), LIQUIDS[i].texture);
        sketch_cleave(sketch);
        assert_int_equal(contents_at(sketch, 9, 9, 99) & (MASK_LIQUID | CONTENTS_LAVA),
                         LIQUIDS[i].contents);
        assert_int_equal(contents_at(sketch, 9, 9, 101), 0);
        assert_int_equal(faces_at(sketch, vec3(9, 9, 100), UP), 1);
        assert_int_equal(faces_at(sketch, vec3(9, 9, 100), vec3(0, 0, -1)), 1);
        assert_float_equal(resting_height(sketch, 0, 0), 24, 1e-3);
    }
}

static int32_t stored_contents(const Sketch *sketch, Vec3 point)
{
    int32_t contents;
    size_t at =
        level_leaf_at(&sketch->level, point) * quake_record_size(sketch->file.format, QUAKE_LEAVES);
    memcpy(&contents, sketch->file.lumps[QUAKE_LEAVES].data + at, sizeof contents);
    return contents;
}

static void half_life_has_currents_in_its_water(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_GOLDSRC, 0);
    sketch_box(sketch, box_of(0, 0, 0, 128, 256, 100), "!water");
    sketch_box(sketch, box_of(128, 0, 0, 256, 256, 100), "!cur_90");
    sketch_cleave(sketch);
    assert_int_equal(stored_contents(sketch, vec3(120, 9, 50)), QUAKE_WATER);
    assert_int_equal(stored_contents(sketch, vec3(136, 9, 50)), QUAKE_FIRST_CURRENT - 1);
}

/* Rockets vanish into sky, and would burst on a wall. */
static void sky_has_contents_of_its_own(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, OPEN_TOP);
    sketch_box(sketch, box_of(-16, -16, 256, 272, 272, 272), "sky4");
    sketch_cleave(sketch);
    assert_true(contents_at(sketch, 128, 128, 260) & CONTENTS_SKY);
    assert_int_equal(contents_at(sketch, -8, 128, 128), CONTENTS_SOLID);
    assert_string_equal(material_seen(sketch, vec3(128, 128, 128), UP), "sky4");
    assert_true(probe_hull(&sketch->level, 0, 0, vec3(128, 128, 128), vec3(128, 128, 300)) < 1);
}

static void what_is_behind_a_fence_is_drawn(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    draw_entity_box(sketch, "func_detail_fence", "", CRATE, "{bars");
    sketch_cleave(sketch);
    assert_true(contents_at(sketch, 128, 128, 32) & CONTENTS_SOLID);
    assert_int_equal(faces_at(sketch, vec3(130, 131, 0), UP), 1);
    /* Engines pass over solid leaves, so an open one must list each face. */
    const Level *level = &sketch->level;
    bool *listed = NEW(&sketch->arena, bool, level->faces.count);
    for (const Leaf *leaf = level->leaves.items; leaf < level->leaves.items + level->leaves.count;
         leaf++)
        for (uint32_t i = 0; i < leaf->faces.count && !leaf->contents; i++)
            listed[level->leaf_faces.items[leaf->faces.first + i]] = true;
    assert_null(memchr(listed, false, level->faces.count));
}

static void a_model_has_hulls_of_its_own(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    draw_entity_box(sketch, "func_plat", "", CRATE, "wall");
    sketch_cleave(sketch);
    assert_float_equal(resting_height(sketch, 0, 0), 24, 1e-3);
    assert_float_equal(resting_height(sketch, 1, 0), 64 + 24, 1e-3);
    assert_int_equal(sketch->level.models.items[1].faces.count, 6);
    assert_float_equal(sketch->level.models.items[1].bounds.maxs.z, 64, 1e-3);
}

static void draw_turning_door(Sketch *sketch)
{
    sketch_begin_entity(sketch, "func_door_rotating", "");
    sketch_box(sketch, box_of(100, 96, 0, 164, 104, 128), "wall");
    sketch_box(sketch, box_of(92, 92, 56, 108, 108, 72), "origin");
    sketch_end_entity(sketch);
}

static void an_origin_brush_becomes_the_pivot(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_GOLDSRC, 0);
    draw_turning_door(sketch);
    sketch_cleave(sketch);
    assert_string_equal(pairs_get(&sketch->out.entities.items[2].pairs, "origin"), "100 100 64");
    assert_int_equal(faces_at(sketch, vec3(32, 0, 64), UP), 1);
    /* The texture stays where the mapper saw it. */
    const Level *level = &sketch->level;
    for (Range faces = level->models.items[1].faces; faces.count; faces.count--) {
        const Face *face = &level->faces.items[faces.first++];
        if (level->planes.items[face->plane].normal.z == 1)
            assert_float_equal(
                projection_at(level->mappings.items[face->mapping].texture[0], vec3(0, 0, 64)), 100,
                0.05);
    }
}

static void a_rotators_bounds_cover_its_turn(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    sketch_point(sketch, "info_rotate", vec3(120, 120, 120), "\"targetname\" \"hinge\"");
    Box arm = box_of(40, 110, 118, 130, 130, 126);
    draw_entity_box(sketch, "rotate_object", "\"target\" \"hinge\"", arm, "wall");
    draw_entity_box(sketch, "func_door", "\"target\" \"hinge\"", arm, "wall");
    sketch_cleave(sketch);
    const Model *models = sketch->level.models.items;
    assert_true(box_holds(models[1].bounds, vec3(79, 79, -79)));
    assert_false(box_holds(models[1].bounds, vec3(81, 0, 0)));
    assert_true(box_size(models[2].bounds).z <= 8);
}

static void a_hollow_in_detail_is_filled_unless_it_holds_an_entity(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    sketch_begin_entity(sketch, "func_detail", "");
    sketch_room(sketch, box_of(96, 96, 96, 160, 160, 160), "wall", 0);
    sketch_end_entity(sketch);
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 128, 128, 128), CONTENTS_SOLID);
    assert_int_equal(faces_at(sketch, vec3(121, 123, 96), UP), 0);
    assert_int_equal(faces_at(sketch, vec3(121, 123, 176), UP), 1);

    sketch_point(sketch, "info_teleport_destination", vec3(128, 128, 128), "");
    sketch_cleave(sketch);
    assert_int_equal(contents_at(sketch, 128, 128, 128), 0);
    assert_int_equal(faces_at(sketch, vec3(121, 123, 96), UP), 1);
}

static void a_cordon_cuts_a_pivoted_model_where_it_stands(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_GOLDSRC, 0);
    draw_turning_door(sketch);
    sketch->options.cordon = "0 0 0 140 256 256";
    sketch_cleave(sketch);
    assert_int_equal(faces_at(sketch, vec3(40, 0, -32), vec3(1, 0, 0)), 1);
}

static void check_extents(const Level *level, const Face *face, int row)
{
    Projection to = level->mappings.items[face->mapping].texture[row];
    float least = INFINITY, most = -INFINITY;
    for (uint32_t i = 0; i < face->corners.count; i++) {
        Vec3 at = level->vertices.items[level->corners.items[face->corners.first + i]];
        float texel = (float)at.x * (float)to.axis.x + (float)at.y * (float)to.axis.y
                      + (float)at.z * (float)to.axis.z + (float)to.offset;
        least = fminf(least, texel);
        most = fmaxf(most, texel);
    }
    assert_int_equal((int32_t)floorf(least / 16), face->lightmap_mins[row]);
    assert_int_equal((int32_t)ceilf(most / 16) - face->lightmap_mins[row] + 1,
                     face->lightmap_size[row]);
    assert_in_range(face->lightmap_size[row], 1, 17);
}

/* With a scale of 0.3 no product is exact, and every 24 units lie on a luxel line. */
static void engines_of_any_precision_agree_on_each_lightmap(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    for (int i = 1; i < 10; i++)
        sketch_box(sketch, box_of(24 * i, 24 * i, 0, 24 * i + 24, 240, 24 * i), "wall");
    char *source = (char *)sketch_source(sketch).data;
    Buffer scaled = {.arena = &sketch->arena};
    for (char *end; (end = strstr(source, " 1 1\n")); source = end + strlen(" 1 1\n"))
        buffer_printf(&scaled, "%.*s 0.3 0.3\n", (int)(end - source), source);
    buffer_text(&scaled, source);
    assert_true(sketch_try_source(sketch, "scaled.map", buffer_bytes(&scaled)));
    for (size_t i = 0; i < sketch->level.faces.count; i++)
        for (int row = 0; row < 2; row++)
            check_extents(&sketch->level, &sketch->level.faces.items[i], row);
}

static Sketch *room_with_walls(void **state, Target target, int count)
{
    Sketch *sketch = quake_room(state, target, 0);
    for (int i = 0; i < count; i++)
        draw_entity_box(sketch, "func_wall", "", box_of(64, 64, 0, 80, 80, 1 + i / 8.0), "wall");
    return sketch;
}

static void a_passed_limit_names_its_count_and_a_target_that_holds_it(void **state)
{
    Sketch *sketch = room_with_walls(state, TARGET_GOLDSRC, 600);
    assert_fails_with(sketch, ERROR_LIMIT, "format_limit");
    assert_says(sketch, "format_limit",
                "601 models, and the target goldsrc holds 512; the target bsp2 would");
    sketch_cleave(room_with_walls(state, TARGET_BSP2, 600));
    assert_null(sketch_diagnostic(sketch, "engine_limit"));
    sketch_cleave(room_with_walls(state, TARGET_QUAKE, 600));
    assert_says(sketch, "engine_limit", "601 models, and the game's original engine holds 256");
}

static void a_value_that_engines_cannot_read_is_named(void **state)
{
    Sketch *sketch = quake_room(state, TARGET_QUAKE, 0);
    sketch_text(sketch, arena_printf(&sketch->arena, "\"message\" \"%1024s\"\n\"wad\" \"%1024s\"",
                                     "x", "y"));
    sketch_cleave(sketch);
    assert_says(sketch, "engine_limit", "the message of this worldspawn has 1024 bytes");
    assert_null(pairs_get(&sketch->out.entities.items[0].pairs, "wad"));
}

static void half_lifes_tools_stop_only_their_own_hulls(void **state)
{
    static const struct {
        const char *texture, *keys;
        bool stops_point, stops_hull[3];
    } CASES[] = {{"NULL", "", true, {true, true, true}},
                 {"SOLIDHINT", "", true, {true, true, true}},
                 {"NOCLIP", "", true},
                 {"wall", "\"zhlt_noclip\" \"1\"", true},
                 {"CLIPHULL1", "", false, {true, false, false}},
                 {"CLIPHULL3", "", false, {false, false, true}},
                 {"SKIP", ""},
                 {"CONTENTEMPTY", ""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sketch *sketch = quake_room(state, TARGET_GOLDSRC, 0);
        draw_entity_box(sketch, "func_group", CASES[i].keys, CRATE, CASES[i].texture);
        sketch_cleave(sketch);
        assert_int_equal(contents_at(sketch, 128, 128, 32) != 0, CASES[i].stops_point);
        assert_int_equal(faces_at(sketch, vec3(128, 128, 64), UP), *CASES[i].keys != 0);
        for (uint32_t hull = 0; hull < 3; hull++)
            assert_int_equal(resting_height(sketch, 0, hull) > 64, CASES[i].stops_hull[hull]);
    }
}

static void a_hidden_first_side_does_not_decide_a_half_life_brush(void **state)
{
    static const struct {
        const char *first, *top;
        int32_t contents;
    } CASES[] = {{"NULL", "!water", QUAKE_WATER},
                 {"wall", "CONTENTWATER", QUAKE_WATER},
                 {"SKIP", "wall", QUAKE_EMPTY},
                 {"CLIP", "wall", QUAKE_EMPTY}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sketch *sketch = quake_room(state, TARGET_GOLDSRC, 0);
        const char *side = CASES[i].first;
        sketch_painted_box(sketch, CRATE,
                           (const char *[]){side, side, side, side, side, CASES[i].top});
        sketch_cleave(sketch);
        assert_int_equal(stored_contents(sketch, vec3(128, 128, 32)), CASES[i].contents);
    }
}

static void an_ammo_box_needs_no_entity_where_leaks_are_ignored(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = sketch->options.ignore_leaks = true;
    sketch->options.target = TARGET_QUAKE;
    sketch_box(sketch, box_of(0, 0, 0, 32, 32, 32), "shells");
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.faces.count, 6);
    assert_int_equal(contents_at(sketch, 16, 16, 16), CONTENTS_SOLID);
    assert_int_equal(contents_at(sketch, 16, 16, 40), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(each_hull_has_its_games_box),
        SKETCH_TEST(clip_stops_boxes_but_not_points),
        SKETCH_TEST(an_undrawn_brush_is_still_solid),
        SKETCH_TEST(detail_splits_leaves_but_no_cluster),
        SKETCH_TEST(liquids_fill_leaves_and_show_from_both_sides),
        SKETCH_TEST(half_life_has_currents_in_its_water),
        SKETCH_TEST(sky_has_contents_of_its_own),
        SKETCH_TEST(what_is_behind_a_fence_is_drawn),
        SKETCH_TEST(a_model_has_hulls_of_its_own),
        SKETCH_TEST(an_origin_brush_becomes_the_pivot),
        SKETCH_TEST(a_rotators_bounds_cover_its_turn),
        SKETCH_TEST(a_hollow_in_detail_is_filled_unless_it_holds_an_entity),
        SKETCH_TEST(a_cordon_cuts_a_pivoted_model_where_it_stands),
        SKETCH_TEST(engines_of_any_precision_agree_on_each_lightmap),
        SKETCH_TEST(a_passed_limit_names_its_count_and_a_target_that_holds_it),
        SKETCH_TEST(a_value_that_engines_cannot_read_is_named),
        SKETCH_TEST(half_lifes_tools_stop_only_their_own_hulls),
        SKETCH_TEST(a_hidden_first_side_does_not_decide_a_half_life_brush),
        SKETCH_TEST(an_ammo_box_needs_no_entity_where_leaks_are_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
