/* What a mapper is told about a faulty map, and where. */
#include "base/file.h"
#include "compilers/core/model/findings.h"
#include "tests/unit/support/scenes.h"

static const Box BLOCK = {{{96, 96, 0}}, {{160, 160, 64}}};

/* The block's six sides and a copy of its first, of which `count` are drawn. */
static void draw_faulty_block(Sketch *sketch, int count, bool with_equal_points)
{
    Vec3 sides[7][3];
    for (int i = 0; i < 7; i++)
        memcpy(sides[i], winding_of_plane(&sketch->arena, box_side(BLOCK, i % 6), BLOCK).points,
               sizeof sides[i]);
    if (with_equal_points)
        sides[count - 1][1] = sides[count - 1][0];
    sketch_brush(sketch, (const Vec3(*)[3])sides, count,
                 (const char *[]){WALL, WALL, WALL, WALL, WALL, WALL, WALL});
}

static long long line_of(Sketch *sketch, const char *text)
{
    SourceText source = {"", sketch_source(sketch)};
    const char *start = (const char *)source.bytes.data, *found = strstr(start, text);
    assert_non_null(found);
    return source_text_line(&source, (size_t)(found - start)).line;
}

static void all_invalid_solids_are_told_in_one_run(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    draw_faulty_block(sketch, 5, false);
    draw_faulty_block(sketch, 7, true);
    sketch_box(sketch, box_of(64, 64, 64, 32, 96, 96), WALL);
    assert_fails_with(sketch, ERROR_INPUT, "invalid_solid");
    assert_true(sketch->err.reported);
    assert_int_equal(sketch_diagnostic_count(sketch, "invalid_solid"), 3);
    assert_says(sketch, "invalid_solid", "a side of brush 11 has equal points");
    assert_int_equal(diagnostic_number(sketch, "invalid_solid", "brush"), 11);
    assert_int_equal(diagnostic_number(sketch, "invalid_solid", "line"),
                     line_of(sketch, "\"id\" \"11\"") + 7);
}

static void a_classic_map_drops_what_is_invalid_and_builds(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_room(sketch, 0);
    draw_faulty_block(sketch, 5, false);
    draw_faulty_block(sketch, 7, true);
    sketch_cleave(sketch);
    assert_says(sketch, "dropped_brush", "brush 6 is open");
    assert_says(sketch, "dropped_side", "brush 7 has equal points");
    assert_int_equal(contents_at(sketch, 128, 128, 32), CONTENTS_SOLID);
}

static void a_cordon_does_not_close_an_open_brush(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch->options.cordon = "-32 -32 -32 300 300 300";
    draw_room(sketch, 0);
    draw_faulty_block(sketch, 5, false);
    sketch_cleave(sketch);
    assert_says(sketch, "dropped_brush", "brush 6 is open");
    assert_int_equal(contents_at(sketch, 128, 128, 32), 0);
}

static void a_repeated_side_is_mended(void **state)
{
    draw_room(*state, 0);
    draw_faulty_block(*state, 7, false);
    sketch_cleave(*state);
    assert_string_equal(diagnostic_text(*state, "repeated_side", "severity"), "warning");
    assert_int_equal(faces_at(*state, vec3(96, 120, 30), vec3(-1, 0, 0)), 1);
}

static void faulty_meshes_are_errors(void **state)
{
    static const char *const MESHES[][2] = {
        {"mesh { vertices { v \"0 0 0\" } }", "invalid_mesh"},
        {"mesh { vertices { v \"0 0 0\" v \"0 9 0\" v \"9 9 0\" } face { v \"0 1 3\" } }",
         "invalid_mesh"},
        {"mesh { vertices { v \"0 0 0\" v \"0 9 0\" v \"0 5 0\" } face { v \"0 1 2\" } }",
         "invalid_mesh"},
        {"mesh { vertices { v \"0 0 0\" v \"0 9\" v \"9 9 0\" } face { v \"0 1 2\" } }", "syntax"},
        {"mesh { vertices { v \"0 0 0\" v \"0 9 0\" v \"9e9 9 0\" } face { v \"0 1 2\" } }",
         "out_of_range"}};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(MESHES); i++) {
        sketch_restart(sketch);
        draw_room(sketch, 0);
        sketch_text(sketch, MESHES[i][0]);
        assert_false(sketch_try_cleave(sketch));
        assert_int_equal(diagnostic_number(sketch, MESHES[i][1], "line"), line_of(sketch, "mesh"));
    }
}

static void what_would_go_wrong_in_the_game_is_warned_of(void **state)
{
    Sketch *sketch = *state;
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), WALL, 0);
    sketch_box(sketch, BLOCK, "walls/lost");
    sketch_box(sketch, BLOCK, WALL);
    sketch_box(sketch, box_of(8, 8, 8, 8.25, 8.25, 8.25), WALL);
    sketch_point(sketch, "light", vec3(128, 128, 32), "targetname Lamp");
    sketch_point(sketch, "prop_physics", vec3(32, 32, 32), "model props/lost target lamp");
    sketch_point(
        sketch, "logic_relay", vec3(32, 32, 32),
        "connections { OnUse \"nobody,Open,,0,-1\" OnUse \"!self,Kill,,0,1\" OnHit \"lamp,On\" }");
    sketch_cleave(sketch);
    static const char *const WARNINGS[][2] = {{"missing_material", "walls/lost"},
                                              {"duplicate_brush", "brush 8"},
                                              {"microscopic_brush", "small"},
                                              {"entity_in_solid", "light"},
                                              {"missing_model", "models/props/lost.kmdl"},
                                              {"missing_target", "nobody"},
                                              {"bad_connection", "2 fields"},
                                              {"no_spawn", "info_player_start"}};
    for (size_t i = 0; i < COUNT_OF(WARNINGS); i++) {
        assert_int_equal(sketch_diagnostic_count(sketch, WARNINGS[i][0]), 1);
        assert_says(sketch, WARNINGS[i][0], WARNINGS[i][1]);
        assert_true(diagnostic_number(sketch, WARNINGS[i][0], "line") > 0
                    && *diagnostic_text(sketch, WARNINGS[i][0], "hint"));
    }
    assert_string_equal(sketch->out.missing_materials.items[0], "walls/lost");
}

static void a_sound_room_earns_no_diagnostic(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_cleave(sketch);
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++)
        assert_null(sketch_diagnostic(sketch, topic_code(topic)));
}

static void repeats_are_grouped(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    for (int i = 0; i < 26; i++)
        sketch_box(sketch, BLOCK, WALL);
    sketch_cleave(sketch);
    assert_int_equal(sketch_diagnostic_count(sketch, "duplicate_brush"), 11);
    const json_t *last = json_array_get(sketch->events, json_array_size(sketch->events) - 1);
    assert_int_equal(json_integer_value(json_object_get(last, "repeats")), 15);
}

static void every_code_is_explained_in_the_docs(void **state)
{
    Sketch *sketch = *state;
    Bytes page, recipes;
    assert_true(file_read(&sketch->arena, "docs/diagnostics.md", &page, &sketch->err));
    assert_true(file_read(&sketch->arena, "docs/recipes.md", &recipes, &sketch->err));
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        const char *row = arena_printf(&sketch->arena, "| `%s` |", topic_code(topic));
        if (!memmem(page.data, page.size, row, strlen(row))
            && !memmem(recipes.data, recipes.size, row, strlen(row)))
            fail_msg("docs/diagnostics.md lacks %s", row);
    }
}

static void a_spawn_without_headroom_is_warned_of(void **state)
{
    draw_room(*state, 0);
    sketch_box(*state, box_of(0, 0, 104, 64, 64, 112),
               WALL); /* the player's head just touches it */
    sketch_cleave(*state);
    assert_null(sketch_diagnostic(*state, "entity_in_solid"));
    sketch_box(*state, box_of(40, 40, 100, 64, 64, 104), WALL);
    sketch_cleave(*state);
    assert_says(*state, "entity_in_solid", "stuck");
}

static void only_a_value_that_asks_for_something_is_unsupported(void **state)
{
    ((Sketch *)*state)->options.dialect = DIALECT_QUAKE3;
    draw_room(*state, 0);
    draw_entity_box(*state, "func_group", "_switchableshadow 0 _receiveshadows 1 _CastShadows 0",
                    BLOCK, WALL);
    sketch_cleave(*state);
    assert_int_equal(sketch_diagnostic_count(*state, "unsupported"), 1);
    assert_says(*state, "unsupported", "_CastShadows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(all_invalid_solids_are_told_in_one_run),
        SKETCH_TEST(a_classic_map_drops_what_is_invalid_and_builds),
        SKETCH_TEST(a_cordon_does_not_close_an_open_brush),
        SKETCH_TEST(a_repeated_side_is_mended),
        SKETCH_TEST(faulty_meshes_are_errors),
        SKETCH_TEST(what_would_go_wrong_in_the_game_is_warned_of),
        SKETCH_TEST(a_sound_room_earns_no_diagnostic),
        SKETCH_TEST(repeats_are_grouped),
        SKETCH_TEST(every_code_is_explained_in_the_docs),
        SKETCH_TEST(a_spawn_without_headroom_is_warned_of),
        SKETCH_TEST(only_a_value_that_asks_for_something_is_unsupported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
