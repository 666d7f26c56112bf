/* Light in Quake 3's and Qfusion's formats, read back as their renderers read it. */
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/quake3/light_grid.h"
#include "compilers/radiance/radiance.h"
#include "tests/unit/support/quake3.h"

static const char SCRIPT[] = "textures/t/sunny { surfaceparm sky\n q3map_sun 1 0 0 100 0 30\n }\n"
                             "textures/t/glow { q3map_surfacelight 100\n }\n"
                             "textures/t/round { q3map_shadeAngle 60\n }\n"
                             "textures/t/plain { surfaceparm nolightmap\n }\n";

static Studio *room(void **state, const char *target, const char *ceiling)
{
    Studio *studio = quake3_start(state, target, SCRIPT);
    studio_room(studio, "-512 -512 0 512 512 256", "t/floor", "t/wall", ceiling);
    return studio;
}

static const Level *baked(Studio *studio)
{
    Sketch *sketch = studio->sketch;
    sketch_cleave(sketch);
    RadianceInput input = {sketch->out.geometry, sketch->out.surfaces,
                           .entities = sketch->out.entities};
    RadianceOutput out;
    assert_true(radiance_run(&sketch->job, &input, &out, &sketch->err));
    assert_true(level_file_overlay_bytes(&sketch->file, out.lighting, PART_LIGHTING, &sketch->err));
    assert_true(level_file_read_level(studio->arena, &sketch->file, &studio->level, &sketch->err));
    return &studio->level;
}

static double red_in_page(const Drawings *drawings, int32_t page, const double uv[2])
{
    size_t side = drawings->page_side;
    double x = uv[0] * (double)side - 0.5, y = uv[1] * (double)side - 0.5, sum = 0;
    assert_in_range(page, 0, drawings->page_count - 1);
    for (size_t row = (size_t)y; row <= (size_t)y + 1 && row < side; row++)
        for (size_t column = (size_t)x; column <= (size_t)x + 1 && column < side; column++)
            sum += (1 - fabs(x - (double)column)) * (1 - fabs(y - (double)row))
                   * drawings->pages.data[3 * (((size_t)page * side + row) * side + column)];
    return sum;
}

/* False if the point lies outside the triangle, as seen from above. */
static bool light_uv_at(const DrawVertex *vertices, const uint32_t corners[3], size_t layer,
                        Vec3 point, double uv[2])
{
    double weights[3], whole = 0;
    for (int k = 0; k < 3; k++) {
        weights[k] = vec3_cross(vec3_sub(vertices[corners[(k + 2) % 3]].position, point),
                                vec3_sub(vertices[corners[(k + 1) % 3]].position, point))
                         .z;
        whole += weights[k];
    }
    uv[0] = uv[1] = 0;
    for (int k = 0; k < 3; k++)
        for (int row = 0; row < 2; row++)
            uv[row] += weights[k] / whole * vertices[corners[k]].light_uv[layer][row];
    return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0;
}

/* On a planar surface that looks up, in the layer of that style. */
static double red_at(const Level *level, Vec3 point, uint8_t style)
{
    const Drawings *drawings = &level->drawings;
    for (size_t i = 0; i < level->faces.count; i++) {
        const Drawing *drawing = &drawings->of_face[i];
        if (drawing->kind != DRAWING_PLANAR || drawing->vectors[2].z != 1
            || !box_holds(drawing_bounds(drawings, drawing), point))
            continue;
        const uint8_t *styles = level->faces.items[i].styles,
                      *found = memchr(styles, style, MOST_STYLES);
        double uv[2];
        for (uint32_t k = 0; k < drawing->indices.count; k += 3)
            if (light_uv_at(drawing_vertices(drawings, drawing),
                            &drawings->indices.items[drawing->indices.first + k],
                            found ? (size_t)(found - styles) : 0, point, uv))
                return found ? red_in_page(drawings, drawing->pages[found - styles], uv) : 0;
    }
    fail_msg("no surface looks up there");
    return 0;
}

static double lamp_light(double strength, Vec3 lamp, Vec3 point)
{
    return 7500 * strength * (lamp.z - point.z) / pow(vec3_distance(lamp, point), 3);
}

static void a_lamp_fades_with_the_square_in_both_formats(void **state)
{
    for (int wide = 0; wide < 2; wide++) {
        Studio *studio = room(state, wide ? "qfusion" : "quake3", "t/wall");
        studio_place(studio, "light", vec3(64, 0, 128), "'light' '300'");
        const Level *level = baked(studio);
        for (int x = -128; x <= 128; x += 64)
            assert_float_equal(red_at(level, vec3(x, 32, 0), 0),
                               lamp_light(300, vec3(64, 0, 128), vec3(x, 32, 0)), 2);
        assert_true(wide || level->drawings.page_count >= 2);
    }
}

static void a_sun_comes_from_the_shader_of_the_sky(void **state)
{
    Studio *studio = room(state, "quake3", "t/sunny");
    const Level *level = baked(studio);
    assert_float_equal(red_at(level, vec3(-200, 0, 0), 0), 100 * 0.5, 1.5);
    assert_float_equal(red_at(level, vec3(300, 0, 0), 0), 0,
                       0.5); /* in the shade of the east wall */
}

static void a_glowing_ceiling_gives_its_form_factor(void **state)
{
    /* Four rectangles that each have a corner overhead, and sides of twice the height. */
    double form_factor = 4 / M_PI * 2 / sqrt(5) * atan(2 / sqrt(5));
    const Level *level = baked(room(state, "quake3", "t/glow"));
    assert_float_equal(red_at(level, vec3(0, 0, 0), 0), 0.75 * 100 * form_factor, 2);
}

static void a_patch_takes_light_and_casts_a_shadow(void **state)
{
    Studio *studio = room(state, "quake3", "t/wall");
    quake3_patch(studio, box_of(-128, -128, 32, 128, 128, 32), 64, "t/curve");
    studio_place(studio, "light", vec3(0, 0, 224), "'light' '300'");
    const Level *level = baked(studio);
    const Drawing *patch = quake3_surface(level, DRAWING_PATCH, "textures/t/curve");
    const DrawVertex *crown = &drawing_vertices(&level->drawings, patch)[4];
    double expected = lamp_light(300, vec3(0, 0, 224), vec3(0, 0, 64));
    assert_float_equal(red_in_page(&level->drawings, patch->pages[0],
                                   (double[]){crown->light_uv[0][0], crown->light_uv[0][1]}),
                       expected, 3);
    assert_float_equal(crown->colours[0][0], expected, 3);
    assert_true(red_at(level, vec3(0, 0, 0), 0) == 0 && red_at(level, vec3(256, 0, 0), 0) > 5);
}

static void a_surface_without_a_lightmap_is_lit_at_its_corners(void **state)
{
    Studio *studio = room(state, "quake3", "t/wall");
    sketch_painted_box(
        studio->sketch, box_of(-32, -32, 0, 32, 32, 16),
        (const char *[]){"t/wall", "t/wall", "t/wall", "t/wall", "t/wall", "t/plain"});
    studio_place(studio, "light", vec3(0, 0, 216), "'light' '300'");
    const Level *level = baked(studio);
    const Drawing *top = quake3_surface(level, DRAWING_PLANAR, "textures/t/plain");
    assert_int_equal(top->pages[0], PAGE_BY_VERTEX);
    assert_float_equal(drawing_vertices(&level->drawings, top)->colours[0][0],
                       lamp_light(300, vec3(0, 0, 216), vec3(32, 32, 16)), 2);
}

static void a_shade_angle_blends_the_sides_of_a_pillar(void **state)
{
    int steps[2];
    for (int round = 0; round < 2; round++) {
        Studio *studio = room(state, "quake3", "t/wall");
        Vec3 ring[8];
        for (int i = 0; i < 8; i++)
            ring[i] = vec3(128 * cos(-i * M_PI / 4), 128 * sin(-i * M_PI / 4), 0);
        sketch_prism(studio->sketch, ring, 8, 0, 256, round ? "t/round" : "t/wall");
        studio_place(studio, "light", vec3(400, 100, 64), "'light' '1500'");
        const Drawings *drawings = &baked(studio)->drawings;
        int least = 255, most = 0;
        for (size_t i = 0; i < drawings->vertices.count; i++) {
            const DrawVertex *vertex = &drawings->vertices.items[i];
            if (vec3_distance(vertex->position, ring[0]) < 1 && vertex->normal.z == 0) {
                least = (int)smaller(least, vertex->colours[0][0]);
                most = (int)larger(most, vertex->colours[0][0]);
            }
        }
        steps[round] = most - least;
    }
    assert_true(steps[0] > 20);
    assert_in_range(steps[1], 0, 6);
}

static void a_model_is_lit_where_its_origin_puts_it(void **state)
{
    Studio *studio = room(state, "quake3", "t/wall");
    sketch_begin_entity(studio->sketch, "func_rotating", "");
    studio_box(studio, "268 268 64 332 332 80", "t/wall");
    studio_box(studio, "296 296 60 304 304 68", "common/origin");
    sketch_end_entity(studio->sketch);
    studio_place(studio, "light", vec3(300, 300, 230), "'light' '300'");
    assert_float_equal(red_at(baked(studio), vec3(0, 0, 16), 0), 100, 2);
}

static void qfusion_keeps_styles_apart(void **state)
{
    Studio *studio = room(state, "qfusion", "t/wall");
    studio_place(studio, "light", vec3(0, 0, 150), "'light' '90'");
    studio_place(studio, "light", vec3(0, 0, 150), "'light' '150' 'style' '5'");
    studio_place(studio, "light", vec3(0, 0, 150), "'light' '300' 'targetname' 'switch'");
    const Level *level = baked(studio);
    assert_float_equal(red_at(level, vec3(8, 8, 0), 0), 30, 1.5);
    assert_float_equal(red_at(level, vec3(8, 8, 0), 5), 50, 1.5);
    assert_float_equal(red_at(level, vec3(8, 8, 0), 32), 100, 2);
}

static void the_grid_points_at_the_lamp_and_marks_walls(void **state)
{
    for (int wide = 0; wide < 2; wide++) {
        Studio *studio = room(state, wide ? "qfusion" : "quake3", "t/wall");
        studio_box(studio, "-400 -400 0 -200 -200 256", "t/wall");
        studio_place(studio, "light", vec3(0, 150, 128), "'light' '300'");
        LightGrid grid = light_grid_of(vec3(64, 64, 128), baked(studio)->models.items[0].bounds);
        const Bytes *lumps = studio->sketch->file.lumps;
        size_t size = wide ? 30 : 8;
        assert_int_equal(light_grid_count(&grid), 17 * 17 * 3);
        assert_int_equal(lumps[wide ? FBSP_LIGHT_ARRAY : IBSP_LIGHT_GRID].size,
                         17 * 17 * 3 * (wide ? 2 : 8));
        size_t points[] = {(17 + 8) * 17 + 8, (17 + 3) * 17 + 3};
        for (int i = 0; i < 2 && wide; i++)
            points[i] = reader_u16(&(Reader){lumps[FBSP_LIGHT_ARRAY], 2 * points[i]});
        const uint8_t *open = lumps[IBSP_LIGHT_GRID].data + size * points[0];
        assert_float_equal(open[wide ? 12 : 3], 100, 1.5);
        assert_true(open[0] > 0 && open[size - 2] == 64
                    && open[size - 1] == 64); /* level, and to +Y */
        assert_int_equal(lumps[IBSP_LIGHT_GRID].data[size * points[1]], 0);
    }
}

static void a_finer_scale_gives_more_luxels_but_never_more_than_a_page(void **state)
{
    uint32_t sides[3];
    for (int i = 0; i < 3; i++) {
        Studio *studio = quake3_start(state, "quake3", "");
        studio_world(studio,
                     (const char *[]){"", "'_lightmapscale' '0.5'", "'_lightmapscale' '0.1'"}[i]);
        studio_room(studio, "0 0 0 256 256 64", "t/floor", "t/wall", "t/wall");
        studio_box(studio, "100 100 8 120 120 12", "t/wall"); /* a shadow, or few luxels would do */
        studio_place(studio, "light", vec3(110, 110, 40), "'light' '30'");
        sides[i] = quake3_surface(baked(studio), DRAWING_PLANAR, "textures/t/floor")->page_size[0];
    }
    assert_int_equal(sides[0], 17);
    assert_int_equal(sides[1], 33);
    assert_int_equal(sides[2], 87); /* luxels of 3 units are the finest that fit */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(a_lamp_fades_with_the_square_in_both_formats),
        STUDIO_TEST(a_sun_comes_from_the_shader_of_the_sky),
        STUDIO_TEST(a_glowing_ceiling_gives_its_form_factor),
        STUDIO_TEST(a_patch_takes_light_and_casts_a_shadow),
        STUDIO_TEST(a_surface_without_a_lightmap_is_lit_at_its_corners),
        STUDIO_TEST(a_shade_angle_blends_the_sides_of_a_pillar),
        STUDIO_TEST(a_model_is_lit_where_its_origin_puts_it),
        STUDIO_TEST(qfusion_keeps_styles_apart),
        STUDIO_TEST(the_grid_points_at_the_lamp_and_marks_walls),
        STUDIO_TEST(a_finer_scale_gives_more_luxels_but_never_more_than_a_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
