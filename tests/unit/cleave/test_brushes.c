/* What brushes and meshes are to the engine: contents, models, collision, sections, the walkmap. */
#include "compilers/formats/kerosene/kbsp.h"
#include "tests/unit/support/scenes.h"

static const Box BLOCK = {{{96, 96, 0}}, {{160, 160, 64}}};

/* An L, which is concave, at z = 64. */
static const char SHELF[] =
    "mesh { id 900 vertices { v \"64 64 64\" v \"64 192 64\" v \"128 192 64\" v \"128 128 64\""
    " v \"192 128 64\" v \"192 64 64\" } face { v \"0 1 2 3 4 5\" material dev/orange } }";

static double resting_height(const Sketch *sketch, double x, double y)
{
    return 180
           - 200
                 * probe_sweep(&sketch->level, player_box(), vec3(x, y, 180), vec3(x, y, -20),
                               MASK_PLAYER);
}

/* The rule of the walk face that is centred at this height, or -1. */
static int walk_rule_at(const Sketch *sketch, double z)
{
    Reader reader = {sketch->out.walkmap, 8};
    for (uint32_t left = reader_u32(&reader); left; left--) {
        uint8_t rule = reader_u8(&reader);
        reader_bytes(&reader, (size_t)12 * reader_u32(&reader) + 12 + 8);
        double low = reader_f32(&reader);
        reader_bytes(&reader, 8);
        if ((low + reader_f32(&reader)) / 2 == z)
            return rule;
    }
    assert_int_equal(reader_left(&reader), 0);
    return -1;
}

static void each_tool_material_gives_its_contents_and_faces(void **state)
{
    static const struct {
        const char *material;
        uint32_t contents;
        size_t faces;
    } TOOLS[] = {{"tools/nodraw", 0x1, 0},      {"TOOLS/Invisible", 0x1, 0},
                 {"tools/skybox", 0x1, 1},      {"tools/grate", 0x8, 1},
                 {"tools/blocklight", 0x80, 0}, {"tools/water", 0x10000020, 1},
                 {"tools/clip", 0x10000, 0},    {"tools/playerclip", 0x10000, 0},
                 {"tools/npcclip", 0x20000, 0}, {"tools/monsterclip", 0x20000, 0},
                 {"tools/trigger", 0x40000, 0}, {"tools/ladder", 0x80000, 0},
                 {"tools/hint", 0, 0},          {"tools/skip", 0, 0},
                 {"tools/unheard_of", 0x1, 1}};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        sketch_restart(sketch);
        draw_room(sketch, 0);
        sketch_box(sketch, BLOCK, TOOLS[i].material);
        sketch_cleave(sketch);
        assert_int_equal(contents_at(sketch, 128, 128, 32), TOOLS[i].contents);
        assert_int_equal(faces_at(sketch, vec3(120, 120, 64), UP), TOOLS[i].faces);
        assert_int_equal(sketch_diagnostic_count(sketch, "unknown_tool"), i == COUNT_OF(TOOLS) - 1);
    }
}

static void each_class_gives_its_contents_and_short_name(void **state)
{
    static const struct {
        const char *written, *stored;
        uint32_t contents;
    } CLASSES[] = {{"trigger_once", "trigger_once", 0x40000},
                   {"func_door", "door", 0x4001},
                   {"Tracktrain", "tracktrain", 0x4001},
                   {"liquid", "liquid", 0x10000020},
                   {"func_ladder", "ladder", 0x80000},
                   {"illusionary", "illusionary", 0},
                   {"func_button", "button", 0x1},
                   {"func_unheard_of", "func_unheard_of", 0x1}};
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        draw_entity_box(sketch, CLASSES[i].written, "\"origin\" \"1 2 3\"", BLOCK, WALL);
    sketch_cleave(sketch);
    const Level *level = &sketch->level;
    assert_int_equal(contents_at(sketch, 128, 128, 32), 0);
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        const Entity *entity = &sketch->out.entities.items[3 + i];
        const Model *model = &level->models.items[1 + i];
        const Leaf *head = &level->leaves.items[-1 - model->head];
        assert_string_equal(entity_class(entity), CLASSES[i].stored);
        assert_string_equal(pairs_get(&entity->pairs, "model"),
                            arena_printf(&sketch->arena, "*%zu", 1 + i));
        assert_true(model->head < 0 && head->cluster == NO_CLUSTER && head->brushes.count == 1);
        assert_int_equal(
            level->brushes.items[level->leaf_brushes.items[head->brushes.first]].contents,
            CLASSES[i].contents);
        assert_true(model->faces.count == 6 && model->bounds.maxs.x == 160 && model->origin.z == 3);
    }
}

static void detail_joins_the_world_but_not_its_tree(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    draw_entity_box(sketch, "detail", "", BLOCK, WALL);
    sketch->solid_keys = "Detail yes";
    sketch_box(sketch, box_of(200, 200, 0, 232, 232, 48), WALL);
    sketch_cleave(sketch);
    assert_true(sketch->level.models.count == 1 && sketch->out.entities.count == 3
                && sketch->level.nodes.count == 6);
    assert_float_equal(resting_height(sketch, 128, 128), 64.03125, 0.001);
    assert_float_equal(resting_height(sketch, 216, 216), 48.03125, 0.001);
    assert_int_equal(walk_rule_at(sketch, 64), WALK_ALLOW);
}

static void a_skip_side_leaves_its_brush_solid_and_the_room_open(void **state)
{
    draw_room(*state, 0);
    sketch_painted_box(*state, BLOCK, (const char *[]){"tools/skip", WALL, WALL, WALL, WALL, WALL});
    sketch_cleave(*state);
    assert_int_equal(contents_at(*state, 100, 128, 32), CONTENTS_SOLID);
    assert_int_equal(contents_at(*state, 90, 128, 32), 0);
}

static void a_box_rests_on_a_ridge_that_keeps_a_plain_hull(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch->transform = transform_of(vec3(1, 1, 1), vec3(0, 0, 90), vec3(128, 128, 0));
    sketch_prism(sketch, (Vec3[]){vec3(-64, 0, 0), vec3(0, 64, 0), vec3(64, 0, 0)}, 3, -64, 64,
                 WALL);
    sketch_cleave(sketch);
    assert_float_equal(resting_height(sketch, 128, 128), 64.031, 0.001); /* 80.044 without bevels */
    const Level *level = &sketch->level;
    const Brush *plain = &level->brushes.items[level->brushes.count - 1];
    assert_int_equal(level_world_brushes(&sketch->arena, level).count, level->brushes.count - 1);
    assert_true(plain->sides.count == 5 && plain->contents == CONTENTS_SOLID);
    for (uint32_t side = 0; side < 5; side++)
        assert_true(winding_area(level_side_winding(&sketch->arena, level, plain, side)) > 1000);
}

static void a_side_that_bounds_nothing_is_left_out(void **state)
{
    Sketch *sketch = *state;
    Vec3 sides[7][3] = {{vec3(0, 0, 99), vec3(0, 9, 99), vec3(9, 9, 99)}};
    for (int i = 0; i < 6; i++)
        memcpy(sides[i + 1], winding_of_plane(&sketch->arena, box_side(BLOCK, i), BLOCK).points,
               sizeof sides[i]);
    draw_room(sketch, 0);
    sketch_brush(sketch, (const Vec3(*)[3])sides, 7,
                 (const char *[]){WALL, WALL, WALL, WALL, WALL, WALL, WALL});
    sketch_cleave(sketch);
    assert_int_equal(sketch->level.sides.count, 7 * 6);
}

static void a_concave_mesh_face_is_drawn_and_bears_weight(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_text(sketch, SHELF);
    sketch_cleave(sketch);
    assert_int_equal(faces_at(sketch, vec3(90, 171, 64), UP), 1);
    assert_int_equal(faces_at(sketch, vec3(171, 171, 64), UP), 0);
    assert_int_equal(contents_at(sketch, 90, 171, 57), CONTENTS_SOLID | CONTENTS_DETAIL);
    assert_int_equal(contents_at(sketch, 90, 171, 55), 0);
    assert_float_equal(resting_height(sketch, 170, 90), 64.03125, 0.001);
    assert_float_equal(resting_height(sketch, 170, 170), 0.03125, 0.001);
    assert_int_equal(walk_rule_at(sketch, 64), WALK_ALLOW);
    assert_int_equal(sketch->level.nodes.count, 6);
    for (size_t i = 0; i < sketch->level.materials.count; i++) /* the mesh's own is measured too */
        assert_int_equal(sketch->level.materials.items[i].width, 256);
}

static void a_grate_mesh_stays_out_of_the_tree(void **state)
{
    draw_room(*state, 0);
    sketch_text(*state, "mesh { vertices { v \"64 64 64\" v \"64 192 64\" v \"192 64 64\" } face { "
                        "v \"0 1 2\" material tools/grate } }");
    sketch_cleave(*state);
    assert_int_equal(contents_at(*state, 80, 80, 60), CONTENTS_GRATE);
    assert_int_equal(((Sketch *)*state)->level.nodes.count, 6);
}

static void the_walkmap_follows_each_rule(void **state)
{
    static const struct {
        const char *keys, *material;
        int top, sides;
    } RULES[] = {{"", WALL, WALK_ALLOW, -1},
                 {"walkmap DENY", WALL, -1, -1},
                 {"walkmap avoid", WALL, WALK_AVOID, -1},
                 {"walkmap always", "tools/nodraw", WALK_ALWAYS, WALK_ALWAYS},
                 {"", "tools/nodraw", -1, -1},
                 {"", "tools/water", -1, -1},
                 {"", "tools/sky", -1, -1}};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        sketch_restart(sketch);
        sketch->side_keys = "";
        draw_room(sketch, 0);
        sketch->side_keys = RULES[i].keys;
        sketch_box(sketch, BLOCK, RULES[i].material);
        sketch_cleave(sketch);
        assert_int_equal(walk_rule_at(sketch, 0), WALK_ALLOW);
        assert_int_equal(walk_rule_at(sketch, 64), RULES[i].top);
        assert_int_equal(walk_rule_at(sketch, 32), RULES[i].sides);
    }
}

static void sections_come_from_visgroups_then_names(void **state)
{
    static const char *const KEYS[] = {"section \" Attic \"",
                                       "editor { visgroupid 71 visgroupid 72 }",
                                       "editor { visgroupid 73 }", "Section attic"};
    static const uint32_t SECTIONS[] = {2, 1, 0, 2};
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    buffer_text(
        &sketch->top,
        "visgroups { visgroup { id 70 name unused stream 1 } visgroup { id 71 name cellar stream 1"
        " visgroup { id 73 name child } } visgroup { id 72 name second stream 1 } }");
    for (int i = 0; i < 4; i++) {
        sketch->solid_keys = KEYS[i];
        sketch_box(sketch, box_of(64 + 40 * i, 64, 0, 96 + 40 * i, 96, 32), WALL);
    }
    draw_entity_box(sketch, "door", "", box_of(64, 200, 0, 96, 232, 32), WALL);
    sketch_cleave(sketch);
    const Level *level = &sketch->level;
    assert_int_equal(level->sections.count, 3);
    assert_string_equal(level->sections.items[1].name, "cellar");
    assert_string_equal(level->sections.items[2].name, "Attic");
    assert_true(level->sections.items[2].bounds.mins.x == 64
                && level->sections.items[2].bounds.maxs.x == 216);
    for (int i = 0; i < 4; i++) {
        const Face *top = probe_look(&sketch->arena, level, vec3(80 + 40 * i, 80, 99),
                                     vec3(0, 0, -1), NULL, NULL);
        assert_int_equal(top->section, SECTIONS[i]);
        assert_int_equal(level->brushes.items[6 + i].section, SECTIONS[i]);
    }
    assert_int_equal(level->brushes.items[10].section, 0);
    assert_int_equal(sketch_diagnostic_count(sketch, "several_sections"), 1);
}

static void a_quake_spawn_stands_on_its_feet(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 80), "wall", 0);
    sketch_point(sketch, "info_player_start", vec3(64, 64, 25), "\"angle\" \"90\"");
    sketch_cleave(sketch);
    assert_string_equal(pairs_get(&sketch->out.entities.items[1].pairs, "origin"), "64 64 1");
    assert_string_equal(pairs_get(&sketch->out.entities.items[1].pairs, "angles"), "0 90 0");
}

static void too_many_brushes_in_a_leaf_name_the_limit(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_cleave(sketch);
    LevelFile unused;
    sketch->level.leaves.items[0].brushes.count = 70000;
    assert_false(kbsp_store_level(&sketch->arena, &sketch->level, &unused, &sketch->err));
    assert_int_equal(sketch->err.kind, ERROR_LIMIT);
    assert_string_equal(
        sketch->err.message,
        "the level needs 70000 brushes in one leaf, and a .kbsp holds at most 65535");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(each_tool_material_gives_its_contents_and_faces),
        SKETCH_TEST(each_class_gives_its_contents_and_short_name),
        SKETCH_TEST(detail_joins_the_world_but_not_its_tree),
        SKETCH_TEST(a_skip_side_leaves_its_brush_solid_and_the_room_open),
        SKETCH_TEST(a_box_rests_on_a_ridge_that_keeps_a_plain_hull),
        SKETCH_TEST(a_side_that_bounds_nothing_is_left_out),
        SKETCH_TEST(a_concave_mesh_face_is_drawn_and_bears_weight),
        SKETCH_TEST(a_grate_mesh_stays_out_of_the_tree),
        SKETCH_TEST(the_walkmap_follows_each_rule),
        SKETCH_TEST(sections_come_from_visgroups_then_names),
        SKETCH_TEST(a_quake_spawn_stands_on_its_feet),
        SKETCH_TEST(too_many_brushes_in_a_leaf_name_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
