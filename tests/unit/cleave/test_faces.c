/* Which faces a level draws, and how they are mapped. */
#include "tests/unit/support/scenes.h"

static const Mapping *mapping_seen(Sketch *sketch, Vec3 from, Vec3 direction)
{
    const Face *face = probe_look(&sketch->arena, &sketch->level, from, direction, NULL, NULL);
    assert_non_null(face);
    return &sketch->level.mappings.items[face->mapping];
}

static void a_wall_of_many_brushes_is_one_face(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, OPEN_EAST);
    for (int i = 0; i < 16; i++) {
        int row = i / 4, column = i % 4;
        sketch_box(sketch, box_of(256, 64 * row, 64 * column, 272, 64 * row + 64, 64 * column + 64),
                   WALL);
    }
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.faces.count, 6);
    assert_int_equal(sketch->level.corners.count, 24);
}

static void a_brush_pasted_in_place_is_drawn_once_and_still_hides_its_neighbours(void **state)
{
    Sketch *sketch = *state;
    size_t faces[2];
    for (int many = 0; many < 2; many++) {
        sketch_restart(sketch);
        draw_room(sketch, 0);
        for (int i = 0; i <= 300 * many; i++)
            sketch_box(sketch, box_of(64, 64, 0, 128, 128, 64), WALL);
        sketch_box(sketch, box_of(80, 80, 16, 96, 96, 32), WALL);
        sketch_cleave(sketch);
        faces[many] = sketch->level.faces.count;
        assert_int_equal(contents_at(sketch, 120, 120, 60), CONTENTS_SOLID);
    }
    assert_int_equal(faces[0], faces[1]);
}

static void flush_detail_of_unequal_length_has_no_t_junction(void **state)
{
    static const char *const CLASSES[] = {"func_detail", "func_detail_wall", "func_detail_fence"};
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    for (int i = 0; i < 3; i++)
        draw_entity_box(sketch, CLASSES[i], "",
                        box_of(64 + 32 * i, 64, 0, 96 + 32 * i, 200 - 40 * i, 16),
                        i % 2 ? "dev/grey" : WALL);
    sketch_cleave(sketch);
    assert_watertight(sketch, vec3(128, 128, 128));
    assert_true(sketch->level.corners.count
                > 4 * sketch->level.faces.count); /* control: corners were added */
}

static void of_two_flush_faces_one_stays(void **state)
{
    Sketch *sketch = *state;
    for (int quake = 0; quake < 2; quake++) {
        sketch_restart(sketch);
        sketch->options.dialect = quake ? DIALECT_QUAKE : DIALECT_KEROSENE;
        draw_room(sketch, 0);
        sketch_box(sketch, box_of(64, 64, 0, 128, 128, 32), "dev/orange");
        sketch_box(sketch, box_of(96, 64, 0, 160, 128, 32), "dev/grey");
        sketch_cleave(sketch);
        assert_int_equal(faces_at(sketch, vec3(110, 90, 32), UP), 1);
        assert_string_equal(material_seen(sketch, vec3(110, 90, 99), vec3(0, 0, -1)),
                            quake ? "dev/grey" : "dev/orange");
    }
}

static void of_flush_faces_of_unequal_rank_the_higher_stays(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_box(sketch, box_of(64, 64, 0, 128, 128, 32), "tools/grate");
    sketch_box(sketch, box_of(96, 64, 0, 160, 128, 32), "dev/grey");
    sketch_cleave(sketch);
    assert_int_equal(faces_at(sketch, vec3(110, 90, 32), UP), 1);
    assert_string_equal(material_seen(sketch, vec3(110, 90, 99), vec3(0, 0, -1)), "dev/grey");
}

static void a_drawn_face_outlasts_a_flush_undrawn_one(void **state)
{
    draw_room(*state, 0);
    sketch_box(*state, box_of(64, 64, 0, 128, 128, 32), "tools/nodraw");
    sketch_box(*state, box_of(96, 64, 0, 160, 128, 32), "dev/grey");
    sketch_cleave(*state);
    assert_int_equal(faces_at(*state, vec3(110, 90, 32), UP), 1);
    assert_int_equal(faces_at(*state, vec3(80, 90, 32), UP), 0);
}

static void prisms_a_hair_from_coplanar_leave_no_hole(void **state)
{
    static const double HAIRS[] = {0.0001, 0.0005, 0.02, 0.09, 0.11};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(HAIRS); i++) {
        sketch_restart(sketch);
        draw_room(sketch, 0);
        for (int layer = 0; layer < 6; layer++) {
            double hair = HAIRS[i] * layer;
            sketch_prism(sketch,
                         (Vec3[]){vec3(64 - hair, 80, 0), vec3(100 + hair, 200, 0),
                                  vec3(200, 100 + hair, 0)},
                         3, 8 * layer, 120 + hair, layer % 2 ? WALL : "dev/grey");
        }
        sketch_cleave(sketch);
        assert_int_equal(probe_holes(&sketch->arena, &sketch->level, vec3(32, 32, 32), 4000), 0);
        assert_int_equal(probe_bad_faces(&sketch->arena, &sketch->level), 0);
    }
}

static void a_needle_takes_no_corner_twice_near_its_tip(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_prism(sketch, (Vec3[]){vec3(64, 100, 0), vec3(220, 102, 0), vec3(220, 100, 0)}, 3, 0, 64,
                 WALL);
    sketch_prism(sketch, (Vec3[]){vec3(65, 80, 0), vec3(65, 100, 0), vec3(90, 100, 0)}, 3, 0, 64,
                 "dev/grey");
    sketch_cleave(sketch);
    const Level *level = &sketch->level;
    for (size_t face = 0; face < level->faces.count; face++) {
        Range range = level->faces.items[face].corners;
        const uint32_t *corners = level->corners.items + range.first;
        for (uint32_t i = 0; i < range.count; i++)
            for (uint32_t k = 0; k < i; k++)
                assert_int_not_equal(corners[i], corners[k]);
    }
    assert_watertight(sketch, vec3(32, 32, 32));
}

static void a_wedge_that_tapers_to_nothing_has_sound_faces(void **state)
{
    draw_room(*state, 0);
    sketch_prism(
        *state,
        (Vec3[]){vec3(64, 100, 0), vec3(64, 108, 0), vec3(220, 100.01, 0), vec3(220, 100, 0)}, 4, 0,
        128, WALL);
    sketch_cleave(*state);
    assert_watertight(*state, vec3(32, 32, 32));
    assert_int_equal(faces_at(*state, vec3(200, 100, 64), vec3(0, -1, 0)), 1);
}

static void glass_keeps_the_faces_that_it_touches(void **state)
{
    Sketch *sketch = *state;
    sketch_file(sketch, "materials/glass.kmat", bytes_of_text("lit { $translucent 1 }"));
    draw_room(sketch, 0);
    sketch_box(sketch, box_of(120, 0, 0, 136, 256, 256), "glass");
    sketch_cleave(sketch);
    assert_int_equal(faces_at(sketch, vec3(128, 100, 0), UP), 1);
    assert_int_equal(faces_at(sketch, vec3(200, 100, 0), UP), 1);
    assert_int_equal(faces_at(sketch, vec3(128, 100, 0), vec3(0, 0, -1)), 0);
    assert_true(
        probe_sweep(&sketch->level, player_box(), vec3(32, 99, 9), vec3(200, 99, 9), MASK_PLAYER)
        < 1);
    assert_true(probe_sweep(&sketch->level, (Box){0}, vec3(32, 99, 9), vec3(200, 99, 9), MASK_LIGHT)
                == 1);
}

static void each_kind_of_quake_detail_hides_what_it_should(void **state)
{
    static const struct {
        const char *class_name;
        size_t floor_under_it;
        bool stops_the_player;
    } KINDS[] = {{"func_detail", 0, true},
                 {"func_detail_wall", 1, true},
                 {"func_detail_fence", 1, true},
                 {"func_detail_illusionary", 1, false}};
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    assert_true(options_set(&sketch->options, option_named("dialect"), "quake", &sketch->err));
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        sketch_restart(sketch);
        draw_room(sketch, 0);
        draw_entity_box(sketch, KINDS[i].class_name, "", box_of(96, 96, 0, 160, 160, 64), WALL);
        sketch_cleave(sketch);
        assert_int_equal(sketch->level.models.count, 1);
        assert_int_equal(sketch->level.cluster_count, 1);
        assert_int_equal(faces_at(sketch, vec3(120, 120, 64), UP), 1);
        assert_int_equal(faces_at(sketch, vec3(120, 120, 0), UP), KINDS[i].floor_under_it);
        assert_int_equal(probe_sweep(&sketch->level, player_box(), vec3(32, 128, 1),
                                     vec3(220, 128, 1), MASK_PLAYER)
                             < 1,
                         KINDS[i].stops_the_player);
    }
}

static void only_classic_liquids_are_drawn_from_below(void **state)
{
    Sketch *sketch = *state;
    for (int quake = 0; quake < 2; quake++) {
        sketch_restart(sketch);
        sketch->options.dialect = quake ? DIALECT_QUAKE : DIALECT_KEROSENE;
        draw_room(sketch, 0);
        sketch_box(sketch, box_of(0, 0, 0, 256, 256, 16), quake ? "*water1" : "tools/water");
        sketch_cleave(sketch);
        assert_int_equal(contents_at(sketch, 99, 99, 8), CONTENTS_WATER | CONTENTS_TRANSLUCENT);
        assert_int_equal(faces_at(sketch, vec3(99, 99, 0), UP), 1);
        assert_int_equal(faces_at(sketch, vec3(99, 99, 16), UP), 1);
        assert_int_equal(faces_at(sketch, vec3(99, 99, 16), vec3(0, 0, -1)), quake);
    }
}

static void a_groups_keys_travel_with_its_faces(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    draw_entity_box(sketch, "func_group", "\"_minlight\" \"50\"", box_of(64, 64, 0, 128, 128, 32),
                    WALL);
    draw_entity_box(sketch, "func_group", "", box_of(128, 64, 0, 192, 128, 32), WALL);
    sketch_cleave(sketch);
    const Level *level = &sketch->level;
    const Face *keyed =
        probe_look(&sketch->arena, level, vec3(100, 99, 99), vec3(0, 0, -1), NULL, NULL);
    const Face *plain =
        probe_look(&sketch->arena, level, vec3(150, 99, 99), vec3(0, 0, -1), NULL, NULL);
    assert_string_equal(pairs_get(&level->groups.items[keyed->group].keys, "_minlight"), "50");
    assert_int_equal(plain->group, 0);
    assert_int_equal(sketch->out.entities.count, 3);
}

static void sides_that_differ_only_in_scale_keep_their_own(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch->side_keys = "uaxis \"[1 0 0 8] 2\"";
    sketch_box(sketch, box_of(64, 64, 0, 128, 128, 32), WALL);
    sketch_cleave(sketch);
    Projection scaled = mapping_seen(sketch, vec3(99, 99, 99), vec3(0, 0, -1))->texture[0];
    assert_true(projection_at(scaled, vec3(100, 0, 0)) == 58);
    assert_true(projection_at(mapping_seen(sketch, vec3(9, 9, 9), vec3(0, 0, -1))->texture[0],
                              vec3(100, 0, 0))
                == 400);
    assert_int_equal(sketch->level.materials.items[0].width, 256); /* built in */
}

static void useless_texture_axes_warn_and_give_finite_numbers(void **state)
{
    static const char *const KEYS[] = {"uaxis \"[0 0 1 0] 1\"", "vaxis \"[0 -1 0 0] 0\"",
                                       "uaxis \"[0 0 0 0] 1\"", "uaxis \"[1e300 0 0 1e300] 1e-5\""};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        sketch_restart(sketch);
        sketch->side_keys = KEYS[i];
        draw_room(sketch, 0);
        sketch_cleave(sketch); /* reading the level back refuses any number that is not finite */
        assert_non_null(sketch_diagnostic(sketch, "bad_texture_axes"));
        const Mapping *floor = mapping_seen(sketch, vec3(9, 9, 9), vec3(0, 0, -1));
        assert_true(fabs(vec3_cross(floor->texture[0].axis, floor->texture[1].axis).z) > 1);
    }
}

static void large_faces_are_cut_to_keep_their_luxels(void **state)
{
    Sketch *sketch = *state;
    sketch_room(sketch, box_of(0, 0, 0, 4096, 2048, 256), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 32), "");
    sketch_cleave(sketch);
    for (size_t i = 0; i < sketch->level.faces.count; i++) {
        const Face *face = &sketch->level.faces.items[i];
        double area = winding_area(level_face_winding(&sketch->arena, &sketch->level, face));
        assert_true(face->lightmap_size[0] <= 64 && face->lightmap_size[1] <= 64);
        assert_true((face->lightmap_size[0] - 1.0) * (face->lightmap_size[1] - 1.0) * 256 >= area);
    }
    assert_watertight(sketch, vec3(32, 32, 32));
}

static void lightmaps_are_coarsened_to_fit_the_atlas(void **state)
{
    Sketch *sketch = *state;
    sketch->side_keys = "lightmapscale 2";
    sketch_room(sketch, box_of(0, 0, 0, 4096, 4096, 64), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 32), "");
    sketch_cleave(sketch);
    size_t texels = 0;
    for (size_t i = 0; i < sketch->level.faces.count; i++)
        texels += (size_t)(sketch->level.faces.items[i].lightmap_size[0] + 1)
                  * (sketch->level.faces.items[i].lightmap_size[1] + 1);
    assert_in_range(texels, 2048 * 2048 * 0.85, 2048 * 2048);
    assert_says(sketch, "lightmaps_coarsened", "4194304");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(a_wall_of_many_brushes_is_one_face),
        SKETCH_TEST(flush_detail_of_unequal_length_has_no_t_junction),
        SKETCH_TEST(of_two_flush_faces_one_stays),
        SKETCH_TEST(of_flush_faces_of_unequal_rank_the_higher_stays),
        SKETCH_TEST(a_drawn_face_outlasts_a_flush_undrawn_one),
        SKETCH_TEST(prisms_a_hair_from_coplanar_leave_no_hole),
        SKETCH_TEST(a_needle_takes_no_corner_twice_near_its_tip),
        SKETCH_TEST(a_wedge_that_tapers_to_nothing_has_sound_faces),
        SKETCH_TEST(glass_keeps_the_faces_that_it_touches),
        SKETCH_TEST(each_kind_of_quake_detail_hides_what_it_should),
        SKETCH_TEST(only_classic_liquids_are_drawn_from_below),
        SKETCH_TEST(a_groups_keys_travel_with_its_faces),
        SKETCH_TEST(sides_that_differ_only_in_scale_keep_their_own),
        SKETCH_TEST(useless_texture_axes_warn_and_give_finite_numbers),
        SKETCH_TEST(large_faces_are_cut_to_keep_their_luxels),
        SKETCH_TEST(a_brush_pasted_in_place_is_drawn_once_and_still_hides_its_neighbours),
        SKETCH_TEST(lightmaps_are_coarsened_to_fit_the_atlas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
