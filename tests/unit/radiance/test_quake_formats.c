/* Light in BSP29, BSP2 and BSP30: layers, colours, switches, and Half-Life's own lights. */
#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/radiance.h"
#include "compilers/radiance/switches.h"
#include "tests/unit/support/studio.h"

#define FLAT "'delay' '3' '_anglescale' '0' "

typedef struct {
    Arena *arena;
    LevelFile file;
    Level level;
    EntityList entities;
    Bytes lit;
} Baked;

static Studio *room_for(void **state, Dialect dialect, const char *target, const char *ceiling)
{
    Studio *studio = studio_start(state, dialect);
    studio_option(studio, "target", target);
    studio_option(studio, "bounces", "0");
    studio_room(studio, "-128 -128 0 128 128 256", "floor", "rock", ceiling);
    return studio;
}

static bool try_bake(Studio *studio, Baked *out)
{
    Sketch *sketch = studio->sketch;
    Error *err = &sketch->err;
    sketch_cleave(sketch);
    RadianceInput input = {
        sketch->out.geometry,
        sketch->out.surfaces,
        {0},
        radiance_select_entities(studio->arena, &sketch->out.entities, sketch->out.dialect)};
    RadianceOutput output;
    if (!radiance_run(&sketch->job, &input, &output, err))
        return false;
    *out = (Baked){studio->arena, .lit = output.lit};
    assert_true(level_file_open(input.geometry, &out->file, err));
    level_file_store_entities(out->arena, &out->file, &sketch->out.entities);
    assert_true(
        level_file_overlay_bytes(&out->file, output.lighting, PART_LIGHTING, err)
        && switches_store(out->arena, &out->file, err)
        && level_file_read_entities(out->arena, &out->file, &out->entities, err)
        && placed_level_read(out->arena, &out->file, (Bytes){0}, &out->entities, &out->level, err));
    return true;
}

static Baked bake(Studio *studio)
{
    Baked baked = {0};
    assert_true(try_bake(studio, &baked));
    return baked;
}

/* The level face that holds the point, and looks up or down. */
static const Face *face_at(const Baked *baked, Vec3 point, double up)
{
    for (size_t i = 0; i < baked->level.faces.count; i++) {
        const Face *face = &baked->level.faces.items[i];
        Box bounds = winding_bounds(level_face_winding(baked->arena, &baked->level, face));
        if (baked->level.planes.items[face->plane].normal.z == up && box_holds(bounds, point))
            return face;
    }
    fail_msg("no face at %g %g %g", point.x, point.y, point.z);
    return baked->level.faces.items;
}

/* The bytes of the nearest luxel, from the .lit if there is one; black for a style that is not
 * there. */
static Vec3 bytes_of(const Baked *baked, const Face *face, Vec3 point, int style)
{
    const uint8_t *layer = memchr(face->styles, style, MOST_STYLES);
    LuxelGrid grid;
    if (!layer || !luxel_grid_on_lattice(&baked->level, face, &grid))
        return vec3(0, 0, 0);
    size_t at = (size_t)face->lightmap_offset
                + (size_t)(layer - face->styles) * grid.width * grid.height
                + luxel_grid_nearest(&grid, point);
    Bytes lump = baked->file.lumps[QUAKE_LIGHTING];
    const uint8_t *colours =
        !baked->file.format->has_lit ? lump.data : lit_samples(baked->lit, lump.size).data;
    return colours ? vec3(colours[3 * at], colours[3 * at + 1], colours[3 * at + 2])
                   : vec3(lump.data[at], lump.data[at], lump.data[at]);
}

static Vec3 floor_bytes(const Baked *baked, double x, double y, int style)
{
    return bytes_of(baked, face_at(baked, vec3(x, y, 0), 1), vec3(x, y, 0), style);
}

static double key_of_class(const Baked *baked, const char *class, const char *key)
{
    for (size_t i = 0; i < baked->entities.count; i++)
        if (!strcmp(entity_class(&baked->entities.items[i]), class))
            return pairs_number(&baked->entities.items[i].pairs, key, -1);
    return -1;
}

static void colours_go_into_a_lit_and_grey_is_their_largest(void **state)
{
    static const char *const TARGETS[] = {"quake", "bsp2"};
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Studio *studio = room_for(state, DIALECT_QUAKE, TARGETS[i], "rock");
        studio_place(studio, "light", vec3(0, 0, 128), FLAT "'light' '200' '_color' '0.2 0.5 1'");
        Baked baked = bake(studio);
        assert_true(vec3_distance(floor_bytes(&baked, 0, 0, 0), vec3(20, 50, 100)) == 0);
        baked.lit = (Bytes){0};
        assert_true(floor_bytes(&baked, 0, 0, 0).x == 100);
    }
}

static void white_light_needs_no_lit(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    studio_place(studio, "light", vec3(0, 0, 128), FLAT "'light' '200'");
    Baked baked = bake(studio);
    assert_true(!baked.lit.size && floor_bytes(&baked, 0, 0, 0).x == 100);
}

static void a_face_keeps_its_four_brightest_styles(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    for (int style = 0; style < 5; style++)
        studio_place(studio, "light", vec3(style, 0, 128),
                     arena_printf(studio->arena, FLAT "'style' '%d' 'light' '%d'", style,
                                  style == 2 ? 10 : 40 + 20 * style));
    Baked baked = bake(studio);
    for (int style = 0; style < 5; style++)
        assert_true(floor_bytes(&baked, 0, 0, style).x == (style == 2 ? 0 : 20 + 10 * style));
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "crowded_styles"), 1);
}

static void lights_of_one_name_share_a_switched_style(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    studio_place(studio, "light", vec3(0, 0, 128), FLAT "'light' '20' 'targetname' 'a'");
    studio_place(studio, "light_fluoro", vec3(0, 8, 128), FLAT "'light' '100' 'targetname' 'b'");
    studio_place(studio, "light_globe", vec3(0, 16, 128),
                 FLAT "'light' '40' 'targetname' 'a' 'spawnflags' '1'");
    Baked baked = bake(studio);
    assert_true(key_of_class(&baked, "light_globe", "style") == 32
                && floor_bytes(&baked, 0, 0, 32).x == 30);
    assert_true(key_of_class(&baked, "light_fluoro", "style") == 33
                && floor_bytes(&baked, 0, 0, 33).x == 50);
    assert_true(floor_bytes(&baked, 0, 0, 0).x == 0);
}

static void a_thirty_third_switch_is_refused_by_name(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    for (int i = 0; i <= 32; i++)
        studio_place(studio, "light", vec3(i, 0, 128),
                     arena_printf(studio->arena, "'targetname' 'lamp%d'", i));
    assert_false(try_bake(studio, &(Baked){0}));
    assert_string_equal(studio->sketch->err.code, "too_many_switches");
    assert_non_null(strstr(studio->sketch->err.message, "lamp32"));
}

static void a_switchable_shadow_holds_its_light_in_a_style(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    studio_model(studio, "func_wall", "'_switchableshadow' '1' 'targetname' 'lid'",
                 "-32 -32 64 32 32 80", "rock");
    studio_place(studio, "light", vec3(0, 0, 200), FLAT "'light' '200'");
    Baked baked = bake(studio);
    assert_true(key_of_class(&baked, "func_wall", "switchshadstyle") == 32);
    assert_true(floor_bytes(&baked, 0, 0, 0).x == 0 && floor_bytes(&baked, 0, 0, 32).x == 100);
    assert_true(floor_bytes(&baked, 96, 0, 0).x == 100 && floor_bytes(&baked, 96, 0, 32).x == 0);
}

static void soft_widens_the_edge_of_a_shadow(void **state)
{
    for (int soft = 0; soft < 2; soft++) {
        Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "sky1");
        studio_option(studio, "soft", soft ? "true" : "false");
        studio_world(studio, "'_sunlight' '200'");
        studio_box(studio, "-128 -128 64 8 128 80", "rock");
        Baked baked = bake(studio);
        assert_true(floor_bytes(&baked, -32, 0, 0).x == 0
                    && floor_bytes(&baked, 48, 0, 0).x == 100);
        assert_in_range(floor_bytes(&baked, 0, 0, 0).x, soft ? 5 : 0, soft ? 25 : 0);
    }
}

/* The shadow ends at x = 8. A box of 9 luxels would leave 2/9 of the light at x = -32. */
static void the_radius_of_soft_counts_samples(void **state)
{
    static const struct {
        const char *world;
        unsigned least, most;
    } CASES[] = {{"'_sunlight' '200' '_soft' '1'", 0, 0},
                 {"'_sunlight' '200' '_soft' '4'", 14, 26},
                 {"'_sunlight' '200' '_soft' '4' '_extra' '1'", 1, 7},
                 {"'_sunlight' '200' '_soft' '4' '_extra4' '1'", 0, 0}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "sky1");
        studio_world(studio, CASES[i].world);
        studio_box(studio, "-128 -128 64 8 128 80", "rock");
        Baked baked = bake(studio);
        assert_in_range(floor_bytes(&baked, -32, 0, 0).x, CASES[i].least, CASES[i].most);
    }
}

static void the_dirt_option_beats_worldspawn(void **state)
{
    for (int dirt = 0; dirt < 2; dirt++) {
        Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
        studio_option(studio, "dirt", dirt ? "true" : "false");
        studio_world(studio, dirt ? "'_dirt' '0'" : "'_dirt' '1'");
        studio_place(studio, "light", vec3(0, 0, 128), FLAT "'light' '200'");
        Baked baked = bake(studio);
        assert_in_range(floor_bytes(&baked, 128, 0, 0).x, dirt ? 40 : 100, dirt ? 70 : 100);
    }
}

/* The ledge's top is cut in two, and one line holds both that cut and a free edge. */
static void a_luxel_on_a_cut_that_goes_on_as_a_free_edge_has_its_own_light(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "sky1");
    studio_world(studio, "'_sunlight' '200'");
    studio_box(studio, "-96 0 0 96 16 32", "ledge");
    studio_box(studio, "0 -32 0 96 0 32", "step");
    studio_box(studio, "-128 8 64 128 128 80", "rock");
    Baked baked = bake(studio);
    const Face *ledge = face_at(&baked, vec3(64, 8, 32), 1);
    assert_true(bytes_of(&baked, ledge, vec3(64, 0, 32), 0).x == 100);
    assert_true(bytes_of(&baked, ledge, vec3(64, 16, 32), 0).x == 0);
}

static void a_lamp_one_unit_off_the_floor_grazes_it(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    studio_place(studio, "light", vec3(0, 0, 1), "'delay' '3' 'light' '200'");
    Baked baked = bake(studio);
    assert_true(floor_bytes(&baked, 64, 64, 0).x == 50);
}

static void a_turning_door_is_lit_where_it_stands_and_a_trigger_not_at_all(void **state)
{
    Studio *studio = room_for(state, DIALECT_QUAKE, "quake", "rock");
    sketch_begin_entity(studio->sketch, "func_rotating", "");
    studio_box(studio, "32 32 128 96 96 144", "rock");
    studio_box(studio, "56 56 128 72 72 144", "origin");
    sketch_end_entity(studio->sketch);
    studio_model(studio, "trigger_once", "", "-96 -96 16 -32 -32 48", "trigger");
    studio_place(studio, "light", vec3(64, 64, 245), "");
    Baked baked = bake(studio);
    Vec3 top = vec3(64, 64, 144);
    assert_in_range(bytes_of(&baked, face_at(&baked, top, 1), top, 0).x, 99, 100);
    for (uint32_t i = 0; i < baked.level.models.items[2].faces.count; i++)
        assert_int_equal(
            baked.level.faces.items[baked.level.models.items[2].faces.first + i].lightmap_offset,
            NO_LIGHTMAP);
}

static void half_life_stores_twice_quakes_bytes_and_finds_a_renamed_liquid(void **state)
{
    double reds[2];
    for (int goldsrc = 0; goldsrc < 2; goldsrc++) {
        Studio *studio = room_for(state, DIALECT_QUAKE, goldsrc ? "goldsrc" : "quake", "rock");
        studio_box(studio, "0 0 0 64 64 32", "*lava1");
        studio_place(studio, "light", vec3(0, 0, 128), FLAT "'_surface' '*lava1' 'light' '100'");
        Baked baked = bake(studio);
        reds[goldsrc] =
            bytes_of(&baked, face_at(&baked, vec3(32, 32, 256), -1), vec3(32, 32, 256), 0).x;
    }
    assert_true(reds[0] > 50);
    assert_near(reds[1], smaller(2 * reds[0], 255), 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(colours_go_into_a_lit_and_grey_is_their_largest),
        STUDIO_TEST(white_light_needs_no_lit),
        STUDIO_TEST(a_face_keeps_its_four_brightest_styles),
        STUDIO_TEST(lights_of_one_name_share_a_switched_style),
        STUDIO_TEST(a_thirty_third_switch_is_refused_by_name),
        STUDIO_TEST(a_switchable_shadow_holds_its_light_in_a_style),
        STUDIO_TEST(soft_widens_the_edge_of_a_shadow),
        STUDIO_TEST(the_radius_of_soft_counts_samples),
        STUDIO_TEST(the_dirt_option_beats_worldspawn),
        STUDIO_TEST(a_luxel_on_a_cut_that_goes_on_as_a_free_edge_has_its_own_light),
        STUDIO_TEST(a_lamp_one_unit_off_the_floor_grazes_it),
        STUDIO_TEST(a_turning_door_is_lit_where_it_stands_and_a_trigger_not_at_all),
        STUDIO_TEST(half_life_stores_twice_quakes_bytes_and_finds_a_renamed_liquid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
