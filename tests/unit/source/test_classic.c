/* What each classic editor's files mean, and that they mean the same once converted. */
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/source/convert.h"
#include "tests/unit/support/scenes.h"

static const Box BLOCK = {{{96, 96, 0}}, {{160, 160, 64}}};

static const char *text_of(Sketch *sketch)
{
    return (const char *)sketch_source(sketch).data;
}

/* Compiles the source, then its conversion, which must have the same geometry. */
static void compile_both_ways(Sketch *sketch, const char *name)
{
    Bytes source = sketch_source(sketch), converted;
    if (!sketch_try_source(sketch, name, source))
        fail_msg("line %u: %s", sketch->err.line, sketch->err.message);
    Level direct = sketch->level;
    Bytes portals = sketch->out.portals;
    assert_true(convert_run(&sketch->job, &(SourceInput){name, source, sketch->content, ""},
                            &converted, &sketch->err));
    assert_non_null(sketch_diagnostic(sketch, "not_carried"));
    assert_true(sketch_try_source(sketch, "converted.kmap", converted));
    const Level *level = &sketch->level;
    assert_true(level->dialect == direct.dialect && level->faces.count == direct.faces.count
                && level->vertices.count == direct.vertices.count
                && level->brushes.count == direct.brushes.count);
    assert_memory_equal(level->vertices.items, direct.vertices.items,
                        direct.vertices.count * sizeof(Vec3));
    assert_memory_equal(level->brushes.items, direct.brushes.items,
                        direct.brushes.count * sizeof(Brush));
    assert_true(bytes_equal(portals, sketch->out.portals));
    assert_true(sketch_try_source(sketch, name, source));
}

static void draw_plain_room(Sketch *sketch, const char *material)
{
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), material, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 40), "");
}

static void the_dialect_is_guessed_from_the_source(void **state)
{
    static const struct {
        const char *material, *light;
        Dialect dialect;
    } CASES[] = {{"wall", "\"light\" \"300\"", DIALECT_QUAKE},
                 {"wall", "\"_light\" \"255 255 128 200\"", DIALECT_GOLDSRC},
                 {"*water", "\"_light\" \"255 255 128 200\"", DIALECT_QUAKE},
                 {"base/wall", "", DIALECT_QUAKE},
                 {"common/caulk", "", DIALECT_QUAKE3}};
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        sketch_restart(sketch);
        draw_plain_room(sketch, "wall");
        sketch_box(sketch, BLOCK, CASES[i].material);
        sketch_point(sketch, "light", vec3(9, 9, 9), CASES[i].light);
        sketch_cleave(sketch);
        assert_int_equal(sketch->level.dialect, CASES[i].dialect);
        assert_int_equal(dialect_named_by(&sketch->out.entities.items[0]), CASES[i].dialect);
    }
}

static void quake_textures_keep_their_meaning(void **state)
{
    static const struct {
        const char *name;
        uint32_t contents;
        size_t faces;
    } TEXTURES[] = {{"CLIP", 0x30000, 0},
                    {"skip", 0x1, 0},
                    {"hint", 0, 0},
                    {"origin", 0, 0},
                    {"*lava1", 0x10000010, 1},
                    {"sky4", 0x1, 1},
                    {"{bars", 0x8, 1},
                    {"*waterskip", 0x10000020, 0}};
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    for (size_t i = 0; i < COUNT_OF(TEXTURES); i++) {
        sketch_restart(sketch);
        draw_plain_room(sketch, "wall");
        sketch_box(sketch, BLOCK, TEXTURES[i].name);
        compile_both_ways(sketch, "a.map");
        assert_int_equal(contents_at(sketch, 128, 128, 32), TEXTURES[i].contents);
        assert_int_equal(faces_at(sketch, vec3(120, 120, 64), UP), TEXTURES[i].faces);
    }
}

static void quake2_numbers_give_contents(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_plain_room(sketch, "e1u1/wall");
    sketch_text(sketch, "{\n( 0 0 16 ) ( 0 1 16 ) ( 1 1 16 ) e1u1/water 0 0 0 1 1 32 9 300\n"
                        "( 1 1 0 ) ( 0 1 0 ) ( 0 0 0 ) e1u1/water 0 0 0 1 1 32 8 0\n"
                        "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) e1u1/water 0 0 0 1 1\n"
                        "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) e1u1/water 0 0 0 1 1\n"
                        "( 200 0 0 ) ( 200 0 1 ) ( 0 200 0 ) e1u1/water 0 0 0 1 1\n}");
    compile_both_ways(sketch, "a.map");
    assert_says(sketch, "unsupported", "give light");
    assert_int_equal(contents_at(sketch, 20, 20, 8), CONTENTS_WATER | CONTENTS_TRANSLUCENT);
}

static void quake3_primitives_and_patches_are_built(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_plain_room(sketch, "base/wall");
    sketch_text(
        sketch,
        "{ brushDef { \"note\" \"skip me\"\n"
        "( 0 0 16 ) ( 0 1 16 ) ( 1 1 16 ) ( ( 0.25 0 0.5 ) ( 0 0.125 0 ) ) base/top 134217728 0 0\n"
        "( 1 1 0 ) ( 0 1 0 ) ( 0 0 0 ) ( ( 1 0 0 ) ( 0 1 0 ) ) common/caulk 134217728 0 0\n"
        "( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) ( ( 1 0 0 ) ( 0 1 0 ) ) common/caulk 134217728 0 0\n"
        "( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) ( ( 1 0 0 ) ( 0 1 0 ) ) common/caulk 134217728 0 0\n"
        "( 60 0 0 ) ( 60 0 1 ) ( 0 60 0 ) ( ( 1 0 0 ) ( 0 1 0 ) ) common/caulk 134217728 0 0\n} }\n"
        "{ patchDef2 { base/hump ( 3 3 0 0 0 ) (\n"
        "( ( 64 64 8 0 0 ) ( 64 128 8 0 1 ) ( 64 192 8 0 2 ) )\n"
        "( ( 128 64 136 1 0 ) ( 128 128 136 1 1 ) ( 128 192 136 1 2 ) )\n"
        "( ( 192 64 8 2 0 ) ( 192 128 8 2 1 ) ( 192 192 8 2 2 ) ) ) } }");
    compile_both_ways(sketch, "a.map");
    const Level *level = &sketch->level;
    double distance;
    const Face *top = probe_look(&sketch->arena, level, vec3(9, 9, 99), vec3(0, 0, -1), NULL, NULL);
    const Mapping *mapping = &level->mappings.items[top->mapping];
    double width = level->materials.items[mapping->material].width;
    assert_true(projection_at(mapping->texture[0], vec3(10, 2, 16))
                == width); /* 0.25 * y + 0.5 repeats */
    assert_int_equal(contents_at(sketch, 9, 9, 8), CONTENTS_SOLID | CONTENTS_DETAIL);
    assert_string_equal(probe_material(level, probe_look(&sketch->arena, level, vec3(128, 100, 200),
                                                         vec3(0, 0, -1), &distance, NULL)),
                        "base/hump");
    assert_float_equal(200 - distance, 72, 0.01);
    assert_int_equal(contents_at(sketch, 128, 100, 68), CONTENTS_SOLID | CONTENTS_DETAIL);
}

static void omitted_layers_are_left_out_with_all_below_them(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_plain_room(sketch, "wall");
    draw_entity_box(
        sketch, "func_group",
        "\"_tb_type\" \"_tb_layer\"\n\"_tb_id\" \"1\"\n\"_tb_layer_omit_from_export\" \"1\"", BLOCK,
        "wall");
    draw_entity_box(sketch, "func_group",
                    "\"_tb_type\" \"_tb_group\"\n\"_tb_id\" \"2\"\n\"_tb_layer\" \"1\"", BLOCK,
                    "wall");
    sketch_point(sketch, "light", vec3(900, 0, 0), "\"_tb_group\" \"2\"");
    draw_entity_box(sketch, "func_group",
                    "\"_tb_type\" \"_tb_group\"\n\"_tb_id\" \"3\"\n\"_tb_group\" \"3\"",
                    box_of(200, 200, 0, 232, 232, 8), "wall");
    sketch_point(sketch, "light", vec3(9, 9, 9), "\"_tb_group\" \"3\"");
    compile_both_ways(sketch, "a.map");
    assert_int_equal(contents_at(sketch, 128, 128, 32), 0);
    assert_int_equal(contents_at(sketch, 216, 216, 4), CONTENTS_SOLID);
    assert_int_equal(sketch->out.entities.count, 3);
    assert_null(pairs_get(&sketch->out.entities.items[2].pairs, "_tb_group"));
}

static void a_prefab_is_scaled_turned_and_moved(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch_box(sketch, box_of(0, 0, 0, 32, 8, 8), "beam");
    sketch_file(sketch, "Prefabs/Beam.map", sketch_source(sketch));
    sketch_restart(sketch);
    draw_plain_room(sketch, "wall");
    sketch_point(
        sketch, "misc_external_map", vec3(128, 64, 32),
        "\"_external_map\" \"prefabs\\beam.map\"\n\"_external_map_classname\" \"func_detail\"\n"
        "\"_external_map_angle\" \"90\"\n\"_external_map_scale\" \"2 -2 2\"");
    compile_both_ways(sketch, "a.map");
    assert_int_equal(contents_at(sketch, 140, 124, 44), CONTENTS_SOLID | CONTENTS_DETAIL);
    assert_int_equal(contents_at(sketch, 124, 124, 44), 0);
    const Face *top =
        probe_look(&sketch->arena, &sketch->level, vec3(140, 124, 99), vec3(0, 0, -1), NULL, NULL);
    assert_true(
        projection_at(sketch->level.mappings.items[top->mapping].texture[0], vec3(140, 124, 48))
        == 30);
}

static void a_prefab_that_is_missing_or_circular_is_named(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_plain_room(sketch, "wall");
    sketch_point(sketch, "misc_external_map", vec3(0, 0, 0), "\"_external_map\" \"loop.map\"");
    assert_fails_with(sketch, ERROR_INPUT, "missing_prefab");
    assert_says(sketch, "missing_prefab", "loop.map");
    sketch_file(sketch, "loop.map",
                bytes_of_text(arena_printf(&sketch->arena, "// a copy\n%s", text_of(sketch))));
    assert_fails_with(sketch, ERROR_INPUT, "invalid_entity");
    assert_string_equal(diagnostic_text(sketch, "invalid_entity", "file"), "loop.map");
}

static void hammer_leaves_out_what_it_hides(void **state)
{
    Sketch *sketch = *state;
    draw_plain_room(sketch, "brick\\new_wall");
    sketch_box(sketch, box_of(8, 200, 0, 40, 232, 8), "TOOLS/TOOLSPLAYERCLIP");
    sketch_text(sketch, "hidden {");
    sketch_box(sketch, BLOCK, WALL);
    sketch_text(sketch, "}");
    sketch_point(sketch, "light", vec3(900, 0, 0), "editor { visgroupshown 0 }");
    draw_entity_box(sketch, "func_door", "origin \"216 216 4\"", box_of(200, 200, 0, 232, 232, 8),
                    WALL);
    compile_both_ways(sketch, "a.VMF");
    assert_int_equal(sketch->level.dialect, DIALECT_SOURCE);
    assert_int_equal(contents_at(sketch, 128, 128, 32), 0);
    assert_int_equal(contents_at(sketch, 20, 216, 4), CONTENTS_PLAYER_CLIP);
    assert_string_equal(material_seen(sketch, vec3(9, 9, 9), UP), "brick\\new_wall");
    assert_null(pairs_get(&sketch->out.entities.items[2].pairs, "origin"));
}

static void a_displacement_rises_from_its_start_corner(void **state)
{
    Sketch *sketch = *state;
    draw_plain_room(sketch, "wall");
    sketch_text(
        sketch,
        "solid { side { plane \"(64 64 16) (64 192 16) (192 192 16)\" material grass dispinfo { "
        "power 2 elevation 2\n"
        "startposition \"[192 192 16]\" normals { row1 \"0 0 1 0 0 1 0 0 1 0 0 1 0 0 1\" }\n"
        "distances { row1 \"0 0 0 30 0\" } } }\n"
        "side { plane \"(1 1 8) (0 1 8) (0 0 8)\" } side { plane \"(64 0 0) (64 1 0) (64 0 1)\" }\n"
        "side { plane \"(192 0 0) (192 0 1) (192 1 0)\" } side { plane \"(0 64 0) (0 64 1) (1 64 "
        "0)\" }\n"
        "side { plane \"(0 192 0) (1 192 0) (0 192 1)\" } }");
    compile_both_ways(sketch, "a.vmf");
    double distance;
    /* Rows run clockwise from the start, here toward -Y, and columns toward -X. */
    probe_look(&sketch->arena, &sketch->level, vec3(96, 160, 100), vec3(0, 0, -1), &distance, NULL);
    assert_float_equal(100 - distance, 48, 0.01);
    probe_look(&sketch->arena, &sketch->level, vec3(160, 96, 100), vec3(0, 0, -1), &distance, NULL);
    assert_float_equal(100 - distance, 18, 0.01);
    assert_int_equal(faces_at(sketch, vec3(64, 128, 12), vec3(-1, 0, 0)), 0);
}

static void an_instance_is_placed_and_its_names_fixed(void **state)
{
    Sketch *sketch = *state;
    sketch_box(sketch, box_of(0, 0, 0, 32, 8, 8), "beam");
    sketch_point(sketch, "light_spot", vec3(16, 0, 32),
                 "targetname lamp angles \"0 30 0\" _light \"$tint 200\" connections { OnUse "
                 "\"lamp,Off,,0,-1\" OnUse \"@all,Off,,0,-1\" }");
    sketch_point(sketch, "light_spot", vec3(16, 0, 48), "");
    sketch_file(sketch, "instances/lamp.vmf", sketch_source(sketch));
    sketch_restart(sketch);
    draw_plain_room(sketch, "wall");
    sketch_point(sketch, "func_instance", vec3(128, 64, 32),
                 "targetname hall file \"instances/lamp.vmf\" angles \"0 90 0\" replace01 \"$tint "
                 "255 0 0\"");
    compile_both_ways(sketch, "a.vmf");
    const Entity *lamp = &sketch->out.entities.items[2];
    assert_int_equal(contents_at(sketch, 124, 90, 36), CONTENTS_SOLID);
    assert_string_equal(pairs_get(&lamp->pairs, "origin"), "128 80 64");
    assert_string_equal(pairs_get(&lamp->pairs, "angles"), "0 120 0");
    assert_string_equal(pairs_get(&lamp[1].pairs, "angles"), "0 90 0");
    assert_string_equal(pairs_get(&lamp->pairs, "targetname"), "hall-lamp");
    assert_string_equal(pairs_get(&lamp->pairs, "_light"), "255 0 0 200");
    assert_string_equal(lamp->connections.items[0].value, "hall-lamp,Off,,0,-1");
    assert_string_equal(lamp->connections.items[1].value, "@all,Off,,0,-1");
}

static void patches_of_unequal_curvature_meet_without_a_crack(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_plain_room(sketch, "base/wall");
    for (int y = 64; y <= 128; y += 64) {
        int far = y == 64 ? 200 : 24; /* the shared edge, at y = 128, rises to 24 */
        sketch_text(sketch,
                    arena_printf(&sketch->arena,
                                 "{ patchDef2 { base/hump ( 3 3 0 0 0 ) (\n"
                                 "( ( 64 %d 8 0 0 ) ( 64 %d 8 0 1 ) ( 64 %d 8 0 2 ) )\n"
                                 "( ( 128 %d %d 1 0 ) ( 128 %d 24 1 1 ) ( 128 %d 24 1 2 ) )\n"
                                 "( ( 192 %d 8 2 0 ) ( 192 %d 8 2 1 ) ( 192 %d 8 2 2 ) ) ) } }",
                                 y, y + 32, y + 64, y, far, y + 32, y + 64, y, y + 32, y + 64));
    }
    sketch_cleave(sketch);
    for (int x = 70; x < 190; x += 7) {
        double near, far;
        probe_look(&sketch->arena, &sketch->level, vec3(x, 127.9, 200), vec3(0, 0, -1), &near,
                   NULL);
        probe_look(&sketch->arena, &sketch->level, vec3(x, 128.1, 200), vec3(0, 0, -1), &far, NULL);
        assert_true(near < 192);
        assert_float_equal(near, far, 0.2);
    }
}

static void a_quake_brush_of_mixed_sides_goes_by_its_first_or_its_hint(void **state)
{
    static const struct {
        const char *first, *top;
        uint32_t contents;
        size_t top_faces;
    } MIXES[] = {{"wall", "clip", 0x1, 1},
                 {"clip", "wall", 0x30000, 0},
                 {"hint", "wall", 0, 0},
                 {"wall", "*water", 0x1, 1},
                 {"*water", "wall", 0x10000020, 1}};
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    for (size_t i = 0; i < COUNT_OF(MIXES); i++) {
        sketch_restart(sketch);
        draw_plain_room(sketch, "wall");
        sketch_painted_box(
            sketch, BLOCK,
            (const char *[]){MIXES[i].first, "wall", "wall", "wall", "wall", MIXES[i].top});
        compile_both_ways(sketch, "a.map");
        assert_int_equal(contents_at(sketch, 128, 128, 32), MIXES[i].contents);
        assert_int_equal(faces_at(sketch, vec3(120, 120, 64), UP), MIXES[i].top_faces);
        assert_int_equal(sketch_diagnostic_count(sketch, "mixed_contents"), i >= 3);
    }
}

static void half_lifes_own_wads_outweigh_a_quake_liquid(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch_text(sketch, "\"wad\" \"mine.wad;../tools/ZHLT.wad\"");
    draw_plain_room(sketch, "wall");
    sketch_box(sketch, BLOCK, "*water");
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.dialect, DIALECT_GOLDSRC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(the_dialect_is_guessed_from_the_source),
        SKETCH_TEST(quake_textures_keep_their_meaning),
        SKETCH_TEST(quake2_numbers_give_contents),
        SKETCH_TEST(quake3_primitives_and_patches_are_built),
        SKETCH_TEST(omitted_layers_are_left_out_with_all_below_them),
        SKETCH_TEST(a_prefab_is_scaled_turned_and_moved),
        SKETCH_TEST(a_prefab_that_is_missing_or_circular_is_named),
        SKETCH_TEST(hammer_leaves_out_what_it_hides),
        SKETCH_TEST(a_displacement_rises_from_its_start_corner),
        SKETCH_TEST(an_instance_is_placed_and_its_names_fixed),
        SKETCH_TEST(patches_of_unequal_curvature_meet_without_a_crack),
        SKETCH_TEST(a_quake_brush_of_mixed_sides_goes_by_its_first_or_its_hint),
        SKETCH_TEST(half_lifes_own_wads_outweigh_a_quake_liquid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
