/* Cleave for Quake 3 and Qfusion. */
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/ibsp.h"
#include "tests/unit/support/probe.h"
#include "tests/unit/support/quake3.h"

static const char SCRIPT[] =
    "textures/t/fog { surfaceparm trans\n surfaceparm nonsolid\n fogparms ( 1 1 1 ) 256\n }\n"
    "textures/t/ice { surfaceparm slick\n }\n"
    "textures/t/acid { surfaceparm slime\n surfaceparm trans\n cull none\n }\n"
    "textures/t/sea { surfaceparm water\n surfaceparm trans\n tessSize 64\n }\n"
    "textures/t/lamp { q3map_flare flareShader\n }\n"
    "textures/t/flame { surfaceparm trans\n surfaceparm nonsolid\n deformVertexes autosprite\n }\n";

static Studio *room(void **state)
{
    Studio *studio = quake3_start(state, "quake3", SCRIPT);
    studio_room(studio, "-256 -256 0 256 256 256", "t/floor", "t/wall", "t/wall");
    return studio;
}

static const Level *cleaved(Studio *studio)
{
    sketch_cleave(studio->sketch);
    return &studio->sketch->level;
}

static size_t surface_count(const Level *level, const char *shader)
{
    size_t count = 0;
    for (size_t i = 0; i < level->faces.count; i++)
        count += strcmp(level->materials.items[level->faces.items[i].mapping].name, shader) == 0;
    return count;
}

static bool is_listed_at(const Level *level, const Drawing *drawing, Vec3 point)
{
    Range listed = level->leaves.items[level_leaf_at(level, point)].faces;
    for (uint32_t i = listed.first; i < listed.first + listed.count; i++)
        if (&level->drawings.of_face[level->leaf_faces.items[i]] == drawing)
            return true;
    return false;
}

static void add_diamond(Studio *studio)
{
    Vec3 outline[] = {vec3(0, 64, 0), vec3(64, 0, 0), vec3(0, -64, 0), vec3(-64, 0, 0)};
    sketch_prism(studio->sketch, outline, 4, 0, 128, "t/wall");
}

static void every_brush_starts_with_its_box(void **state)
{
    Studio *studio = room(state);
    add_diamond(studio);
    sketch_begin_entity(studio->sketch, "func_door", "");
    add_diamond(studio);
    sketch_end_entity(studio->sketch);
    const Level *level = cleaved(studio);
    assert_int_equal(level->brushes.count, 8);
    for (size_t i = 0; i < level->brushes.count; i++) {
        const BrushSide *sides = &level->sides.items[level->brushes.items[i].sides.first];
        for (int side = 0; side < 6; side++)
            assert_true(level->planes.items[sides[side].plane].normal.at[side / 2]
                        == (side % 2 ? 1 : -1));
    }
}

static void a_box_stops_at_a_sharp_corner_and_not_before(void **state)
{
    Studio *studio = room(state);
    add_diamond(studio);
    Box player = box_of(-15, -15, -24, 15, 15, 32);
    double share =
        probe_sweep(cleaved(studio), player, vec3(200, 0, 32), vec3(0, 0, 32), MASK_SOLID);
    assert_float_equal(200 * (1 - share), 64 + 15, 0.2);
}

static void triangles_cover_their_surface_clockwise(void **state)
{
    Studio *studio = room(state);
    for (int step = 0; step < 70; step++) /* each adds corners to the edge of the floor */
        sketch_box(studio->sketch, box_of(-256 + 7 * step, 256, 0, -253 + 7 * step, 258, 9),
                   "t/ice");
    const Drawings *drawings = &cleaved(studio)->drawings;
    double floor_area = 0;
    for (size_t i = 0; i < studio->sketch->level.faces.count; i++) {
        const Drawing *drawing = &drawings->of_face[i];
        assert_in_range(drawing->vertices.count, 3, IBSP_MOST_PLANAR_VERTICES);
        for (uint32_t k = 0; k < drawing->indices.count; k += 3) {
            Vec3 corners[3];
            for (uint32_t n = 0; n < 3; n++)
                corners[n] =
                    drawing_vertices(
                        drawings, drawing)[drawings->indices.items[drawing->indices.first + k + n]]
                        .position;
            double area = vec3_dot(winding_area_vector((Winding){corners, 3}), drawing->vectors[2]);
            assert_true(area > 0);
            floor_area += drawing->vectors[2].z == 1 ? winding_area((Winding){corners, 3}) : 0;
        }
    }
    assert_true(surface_count(&studio->sketch->level, "textures/t/floor") > 1);
    assert_float_equal(floor_area, 512 * 512, 1);
}

static void a_patch_stays_a_patch(void **state)
{
    Studio *studio = room(state);
    quake3_patch(studio, box_of(-64, -64, 32, 64, 64, 32), 48, "t/curve");
    const Level *level = cleaved(studio);
    const Drawing *patch = quake3_surface(level, DRAWING_PATCH, "textures/t/curve");
    const DrawVertex *middle = &drawing_vertices(&level->drawings, patch)[4];
    assert_true(vec3_distance(middle->position, vec3(0, 0, 80)) == 0 && middle->normal.z > 0.999);
    assert_true(is_listed_at(level, patch, vec3(0, 0, 60)));
    assert_int_equal(surface_count(level, "textures/t/curve"), 1);
    assert_int_equal(level->brushes.count, 6);
}

static void a_model_of_one_patch_is_stored_about_its_origin_brush(void **state)
{
    Studio *studio = room(state);
    sketch_begin_entity(studio->sketch, "func_rotating", "");
    quake3_patch(studio, box_of(64, 64, 32, 192, 192, 32), 48, "t/curve");
    studio_box(studio, "120 120 24 136 136 40", "common/origin");
    sketch_end_entity(studio->sketch);
    const Level *level = cleaved(studio);
    assert_int_equal(level->models.count, 2);
    assert_true(vec3_distance(level->models.items[1].bounds.mins, vec3(-64, -64, 0)) == 0);
    const EntityList *entities = &studio->sketch->out.entities;
    assert_string_equal(pairs_get(&entities->items[entities->count - 1].pairs, "origin"),
                        "128 128 32");
}

static void a_shader_gives_flags_and_contents(void **state)
{
    Studio *studio = room(state);
    studio_box(studio, "0 0 0 64 64 16", "t/ice");
    studio_box(studio, "-128 -128 0 -64 -64 16", "t/acid");
    const Level *level = cleaved(studio);
    const Drawing *ice = quake3_surface(level, DRAWING_PLANAR, "textures/t/ice");
    uint32_t record = level->faces.items[ice - level->drawings.of_face].mapping;
    assert_int_equal(level->materials.items[record].shader_flags, SHADER_SLICK);
    assert_true(level_contents_at(level, vec3(-96, -96, 8)) & CONTENTS_SLIME);
    assert_int_equal(surface_count(level, "textures/t/acid"), 5); /* `cull` draws their backs */
}

static void fog_holds_what_lies_below_its_surface(void **state)
{
    Studio *studio = room(state);
    studio_box(studio, "-256 -256 0 256 256 64", "t/fog");
    studio_model(studio, "func_door", "", "0 0 0 16 16 200", "t/door");
    const Level *level = cleaved(studio);
    assert_int_equal(level->drawings.fogs.count, 1);
    assert_int_equal(level->drawings.fogs.items[0].visible_side, 5);
    for (size_t i = 0; i < level->faces.count; i++) {
        const Drawing *drawing = &level->drawings.of_face[i];
        Box bounds = drawing_bounds(&level->drawings, drawing);
        bool is_door = i >= level->models.items[1].faces.first;
        bool is_in = is_door ? bounds.maxs.z > 0 && bounds.mins.z < 64 : bounds.maxs.z <= 64;
        assert_int_equal(drawing->fog, is_in ? 0 : NO_FOG);
        assert_true(is_door || is_in || bounds.mins.z >= 64);
    }
}

static int32_t area_at(const Level *level, double x)
{
    return level->leaves.items[level_leaf_at(level, vec3(x, 0, 64))].area;
}

static void an_area_portal_parts_two_areas_only_if_it_fills_the_way(void **state)
{
    for (int fills = 0; fills < 2; fills++) {
        Studio *studio = room(state);
        sketch_box(studio->sketch, box_of(-4, -256, 0, 4, fills ? 256 : 200, 256),
                   "common/areaportal");
        const Level *level = cleaved(studio);
        assert_int_equal(area_at(level, -100) != area_at(level, 100), fills);
        assert_true(area_at(level, 0) == area_at(level, -100)
                    || area_at(level, 0) == area_at(level, 100));
    }
}

static void a_level_without_area_portals_is_one_area(void **state)
{
    Studio *studio = room(state);
    sketch_box(studio->sketch, box_of(-4, -256, 0, 4, 200, 256), "common/caulk");
    const Level *level = cleaved(studio);
    assert_true(level->cluster_count > 1);
    assert_int_equal(area_at(level, -100), area_at(level, 100));
}

static void a_side_has_one_flare_however_it_is_cut(void **state)
{
    Studio *studio = room(state);
    sketch_painted_box(
        studio->sketch, box_of(0, 0, 240, 64, 64, 256),
        (const char *[]){"t/wall", "t/wall", "t/wall", "t/wall", "t/lamp", "t/wall"});
    studio_box(studio, "8 8 200 16 16 256", "t/wall");
    const Level *level = cleaved(studio);
    const Drawing *flare = quake3_surface(level, DRAWING_FLARE, "flareShader");
    assert_int_equal(surface_count(level, "flareShader"), 1);
    assert_true(vec3_distance(flare->origin, vec3(32, 32, 238)) < 0.01);
    assert_true(is_listed_at(level, flare, flare->origin));
}

static void a_sprite_keeps_its_four_corners_inside_the_floor(void **state)
{
    static const char NONE[] = "common/nodraw";
    Studio *studio = room(state);
    sketch_painted_box(studio->sketch, box_of(0, 0, -8, 1, 32, 24),
                       (const char *[]){"t/flame", NONE, NONE, NONE, NONE, NONE});
    const Level *level = cleaved(studio);
    const Drawing *sprite = quake3_surface(level, DRAWING_PLANAR, "textures/t/flame");
    assert_true(sprite->vertices.count == 4
                && drawing_bounds(&level->drawings, sprite).mins.z == -8);
    assert_int_equal(surface_count(level, "textures/t/flame"), 1);
}

static void waves_get_corners_to_move(void **state)
{
    Studio *studio = room(state);
    studio_box(studio, "-256 -256 0 256 256 32", "t/sea");
    const Level *level = cleaved(studio);
    size_t corners = 0;
    for (size_t i = 0; i < level->faces.count; i++)
        if (strcmp(level->materials.items[level->faces.items[i].mapping].name, "textures/t/sea")
            == 0)
            corners += level->drawings.of_face[i].vertices.count;
    assert_int_equal(corners, 64 * 4);
}

static void a_hall_full_of_detail_is_many_leaves_of_one_cluster(void **state)
{
    Studio *studio = quake3_start(state, "quake3", "");
    studio_world(studio, "'_blocksize' '0'");
    studio_room(studio, "0 0 0 4096 4096 256", "t/floor", "t/wall", "t/wall");
    sketch_begin_entity(studio->sketch, "func_detail", "");
    for (int x = 128; x < 4096; x += 256)
        for (int y = 128; y < 4096; y += 256)
            sketch_box(studio->sketch, box_of(x, y, 0, x + 32, y + 32, 64), "t/crate");
    sketch_end_entity(studio->sketch);
    const Level *level = cleaved(studio);
    assert_int_equal(level->cluster_count, 1);
    assert_in_range(level->leaves.items[level_leaf_at(level, vec3(2000, 2000, 8))].brushes.count, 1,
                    24);
    assert_true(probe_sweep(level, (Box){0}, vec3(3000, 3980, 8), vec3(3300, 3980, 8), MASK_SOLID)
                < 1);
}

static void too_many_models_name_the_roomier_target(void **state)
{
    Studio *studio = room(state);
    for (int i = 0; i < 256; i++)
        studio_model(studio, "func_static", "", "0 0 0 8 8 8", "t/wall");
    assert_false(sketch_try_cleave(studio->sketch));
    assert_non_null(
        strstr(studio->sketch->err.message,
               "257 models, and the target quake3 holds 256; the target qfusion would hold it"));
    studio_option(studio, "target", "qfusion");
    assert_int_equal(cleaved(studio)->models.count, 257);
}

static void a_name_too_long_for_its_record_is_refused(void **state)
{
    Studio *studio = room(state);
    studio_box(studio, "0 0 0 8 8 8", arena_printf(studio->arena, "t/%053d", 0));
    assert_false(sketch_try_cleave(studio->sketch));
    assert_non_null(
        strstr(studio->sketch->err.message, "has 64 bytes, and the limit of quake3 is 63"));
}

static void a_quake_source_keeps_its_water_clips_and_items(void **state)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE);
    studio_option(studio, "target", "quake3");
    studio_room(studio, "-256 -256 0 256 256 256", "floor", "wall", "sky1");
    studio_box(studio, "-256 -256 0 256 256 32", "*lava1");
    studio_box(studio, "0 0 64 64 64 128", "clip");
    studio_place(studio, "item_health", vec3(-256, -256, 0), "");
    const Level *level = cleaved(studio);
    assert_true(level_contents_at(level, vec3(0, 0, 16)) & CONTENTS_LAVA);
    assert_true(level_contents_at(level, vec3(32, 32, 96)) & CONTENTS_PLAYER_CLIP);
    assert_int_equal(surface_count(level, "textures/#lava1"), 2);
    assert_string_equal(pairs_get(&studio->sketch->out.entities.items[2].pairs, "origin"),
                        "-240 -240 16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(every_brush_starts_with_its_box),
        STUDIO_TEST(a_box_stops_at_a_sharp_corner_and_not_before),
        STUDIO_TEST(triangles_cover_their_surface_clockwise),
        STUDIO_TEST(a_patch_stays_a_patch),
        STUDIO_TEST(a_model_of_one_patch_is_stored_about_its_origin_brush),
        STUDIO_TEST(a_shader_gives_flags_and_contents),
        STUDIO_TEST(fog_holds_what_lies_below_its_surface),
        STUDIO_TEST(an_area_portal_parts_two_areas_only_if_it_fills_the_way),
        STUDIO_TEST(a_level_without_area_portals_is_one_area),
        STUDIO_TEST(a_side_has_one_flare_however_it_is_cut),
        STUDIO_TEST(a_sprite_keeps_its_four_corners_inside_the_floor),
        STUDIO_TEST(waves_get_corners_to_move),
        STUDIO_TEST(a_hall_full_of_detail_is_many_leaves_of_one_cluster),
        STUDIO_TEST(too_many_models_name_the_roomier_target),
        STUDIO_TEST(a_name_too_long_for_its_record_is_refused),
        STUDIO_TEST(a_quake_source_keeps_its_water_clips_and_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
