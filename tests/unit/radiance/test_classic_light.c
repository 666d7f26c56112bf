/* The lights of Quake and the other classic dialects, in their own units. */
#include "compilers/radiance/radiance.h"
#include "tests/unit/support/studio.h"

#include <float.h>

/* The sum of light that Quake's compiler would have found, before `_range` halved it. */
static double sum_at(Studio *studio, double x, double y, double z)
{
    return 2 * 128 * pow(studio_red(studio, x, y, z) / 255, 1 / 2.2);
}

static Studio *quake_room(void **state, const char *world_keys, const char *ceiling)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE);
    studio_world(studio, world_keys);
    studio_room(studio, "-256 -256 0 256 256 256", "floor", "rock", ceiling);
    return studio;
}

static void a_lamp_follows_its_keys(void **state)
{
    /* The lamp is 200 from the sample, at a cosine of 0.6. */
    static const struct {
        const char *world, *lamp;
        double sum;
    } CASES[] = {
        {"", "", (300 - 200) * 0.8},
        {"", "'light' '' 'delay' '' 'angle' '10'", (300 - 200) * 0.8},
        {"", "'light' '400' 'wait' '0.5'", (400 - 100) * 0.8},
        {"", "'delay' '1'", 128 * 300.0 / 200 * 0.8},
        {"", "'delay' '2'", 16384 * 300.0 / (200 * 200) * 0.8},
        {"", "'delay' '3' '_anglescale' '1'", 300 * 0.6},
        {"", "'delay' '4' 'light' '70'", 70},
        {"", "'delay' '5'", 16384 * 300.0 / (328 * 328) * 0.8},
        {"", "'delay' '8'", 0},
        {"", "'_falloff' '400'", 150 * 0.8},
        {"", "'_color' '0.5 1 1'", 50 * 0.8},
        {"", "'light' '51 255 255 700'", 100 * 0.8},
        {"", "'delay' '3' '_deviance' '4'", 300 * 0.8},
        {"", "'_deviance' '2' '_samples' '3'", 3 * 100 * 0.8},
        {"", "'mangle' '0 -90 0'", 0},
        {"", "'mangle' '0 -90 0' 'angle' '130'", 100 * 0.8},
        {"", "'mangle' '0 -90 0' 'angle' '180' '_softangle' '0.01'", 100 * 0.8 * 0.6},
        {"", "'mangle' '0 90 0' 'target' 'MARK'", 100 * 0.8},
        {"", "'style' '5'", 100 * 0.8},
        {"", "'targetname' 'lamp' 'spawnflags' '1'", 0},
        {"", "'_nostaticlight' '1'", 0},
        {"'_dist' '0.5'", "", 200 * 0.8},
        {"'_range' '1' '_anglescale' '0'", "", 2 * 100},
        {"'_gamma' '2'", "", 2 * 100.995},
        {"'_maxlight' '25'", "", 50},
        {"'_minlight' '120'", "", 120},
        {"'light' '120'", "'style' '1'", 120 + 80},
        {"'_minlight' '120'", "'light' '-300'", 120 - 80},
        {"", "'light' '9999'", 510},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = quake_room(state, CASES[i].world, "rock");
        studio_place(studio, "light_torch", vec3(0, 0, 121), CASES[i].lamp);
        studio_place(studio, "info_null", vec3(160, 0, 1), "'targetname' 'mark'");
        studio_bake(studio);
        if (fabs(sum_at(studio, 160, 0, 0) - CASES[i].sum) > 0.015 * CASES[i].sum)
            fail_msg("%s %s gives %g", CASES[i].world, CASES[i].lamp, sum_at(studio, 160, 0, 0));
    }
}

static void suns_and_domes_come_through_sky(void **state)
{
    static const struct {
        const char *world, *lamp;
        double sum;
    } CASES[] = {
        {"'_sunlight' '100'", "'light' '0'", 100},
        {"'_sunlight' '100' '_sun_mangle' '40 -30 0' '_sunlight_penumbra' '3'", "'light' '0'", 75},
        {"'_sun2' '100' '_sun2_color' '0.5 0 0'", "'light' '0'", 50},
        {"'_sunlight2' '100'", "'light' '0'", 78.4},
        {"'_sunlight3' '100'", "'light' '0'", 0},
        {"", "'_sun' '1' 'light' '90'", 90},
        {"", "'_sunlight2' '1' 'light' '200'", 156.8},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = studio_start(state, DIALECT_QUAKE);
        studio_world(studio, CASES[i].world);
        studio_room(studio, "-64 -64 0 64 64 128", "floor", "sky1", "sky1");
        studio_place(studio, "light", vec3(0, 0, 64), CASES[i].lamp);
        studio_bake(studio);
        assert_near(sum_at(studio, 0, 0, 0), CASES[i].sum, 0.015);
    }
}

static void groups_and_models_choose_their_shadows_and_light(void **state)
{
    static const struct {
        const char *class, *keys, *texture, *lamp;
        double below, on_top;
    } CASES[] = {
        {"func_group", "", "rock", "", 0, 100},
        {"func_detail", "'_shadow' '-1'", "rock", "", 100, 100},
        {"func_detail_illusionary", "", "rock", "", 100, 100},
        {"func_detail_illusionary", "'_shadow' '1'", "rock", "", 0, 100},
        {"func_wall", "", "rock", "", 100, 100},
        {"func_wall", "'_shadow' '1'", "rock", "", 0, 100},
        {"func_wall", "'_shadowself' '1'", "rock", "", 100, 100},
        {"func_wall", "'_shadowworldonly' '1'", "rock", "", 0, 100},
        {"func_wall", "'_lightignore' '1' '_minlight' '30'", "rock", "", 100, 30},
        {"func_wall", "'_minlight' '400' '_minlight_color' '0.5 1 1'", "rock", "", 100, 200},
        {"func_wall", "'_minlight' '400' '_minlight_exclude' 'ROCK'", "rock", "", 100, 100},
        {"func_detail", "'_object_channel_mask' '2'", "rock", "", 100, 0},
        {"func_detail", "'_object_channel_mask' '2'", "rock", "'_light_channel_mask' '2'", 0, 100},
        {"func_group", "", "rock", "'_shadow_channel_mask' '2'", 100, 100},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = quake_room(state, "", "rock");
        studio_model(studio, CASES[i].class, CASES[i].keys, "-32 -32 64 32 32 80",
                     CASES[i].texture);
        studio_place(studio, "light", vec3(0, 0, 200),
                     arena_printf(studio->arena, "'light' '100' 'delay' '3' %s", CASES[i].lamp));
        studio_bake(studio);
        if (fabs(sum_at(studio, 0, 0, 0) - CASES[i].below) > 1
            || fabs(sum_at(studio, 0, 0, 80) - CASES[i].on_top) > 1)
            fail_msg("%s %s gives %g and %g", CASES[i].class, CASES[i].keys,
                     sum_at(studio, 0, 0, 0), sum_at(studio, 0, 0, 80));
    }
}

/* 128 by 1, of which the left half is a hole. */
static Bytes half_open_ktex(Arena *arena)
{
    static const uint32_t HEADER[12] = {0x5854524B, 1, 128, 1, 0, 8, 1};
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(HEADER); i++)
        buffer_u32(&out, HEADER[i]);
    for (int x = 0; x < 128; x++)
        buffer_u32(&out, x < 64 ? 0 : 0xFF000000);
    return buffer_bytes(&out);
}

static void light_passes_liquids_skip_and_the_holes_of_a_fence(void **state)
{
    static const char *const TEXTURES[] = {"*water1", "skip", "{fence"};
    for (size_t i = 0; i < COUNT_OF(TEXTURES); i++) {
        Studio *studio = quake_room(state, "'_sunlight' '100'", "sky1");
        studio_file(studio, "materials/{fence.ktex", half_open_ktex(studio->arena));
        studio_model(studio, "func_detail", "", "0 -64 64 128 64 80", TEXTURES[i]);
        studio_bake(studio);
        assert_near(sum_at(studio, 32, 0, 0), 100, 0.01);
        assert_near(sum_at(studio, 96, 0, 0), TEXTURES[i][0] == '{' ? 0.0 : 100.0, 0.01);
    }
}

static void a_surface_template_puts_a_light_on_each_piece(void **state)
{
    Studio *studio = quake_room(state, "", "lamp");
    studio_place(studio, "light", vec3(0, 0, 8),
                 "'_surface' 'LAMP' 'light' '10' 'delay' '3' '_anglescale' '0'");
    studio_bake(studio);
    /* Each way, the ceiling is cut twice into strips and three times by the grid of 128. */

    assert_near(sum_at(studio, 0, 0, 0), 6 * 6 * 10, 0.03);
}

static void dirt_darkens_corners_unless_a_light_opts_out(void **state)
{
    for (int dirt = -1; dirt <= 0; dirt++) {
        Studio *studio = quake_room(state, "'_dirt' '1'", "rock");
        studio_place(studio, "light", vec3(0, 0, 128),
                     arena_printf(studio->arena,
                                  "'light' '100' 'delay' '3' '_anglescale' '0' '_dirt' '%d'",
                                  dirt));
        studio_bake(studio);
        assert_near(sum_at(studio, 0, 0, 0), 100, 0.01);
        /* Against a wall, up to half the rays are stopped at once. */
        assert_float_equal(sum_at(studio, 256, 0, 0), dirt ? 100 : 55, dirt ? 1 : 5);
    }
}

static void phong_rounds_what_is_within_its_angle(void **state)
{
    static const char *const KEYS[] = {"'_phong' '1'", "'_phong_angle' '20'"};
    Vec3 left = vec3(cos(M_PI / 12), sin(M_PI / 12), 0), right = vec3(left.x, -left.y, 0);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        Studio *studio = quake_room(state, KEYS[i], "rock");
        studio_pillar(studio, 48, 128, false);
        studio_place(studio, "light", vec3(180, 150, 64), "'delay' '3' '_anglescale' '1'");
        studio_bake(studio);
        double ratio = studio_light(studio, vec3(47.95, 0.1, 64), left).x
                       / studio_light(studio, vec3(47.95, -0.1, 64), right).x;
        assert_true(i ? ratio > 2 : fabs(ratio - 1) < 0.05);
    }
}

static void quake_bounces_by_its_own_formula(void **state)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE);
    studio_world(studio, "'_bounce' '1'");
    studio_room(studio, "-256 -256 -256 256 256 256", "rock", "rock", "rock");
    studio_place(studio, "light", vec3(0, 0, 0), "'light' '100' 'delay' '3' '_anglescale' '0'");
    studio_bake(studio);
    assert_near(sum_at(studio, 0, 0, -256), 100 + 100 * 0.5 * M_PI * 127 / 255, 0.01);
}

static void later_dialects_have_their_own_lamps(void **state)
{
    const struct {
        Dialect dialect;
        const char *keys;
        double red;
    } cases[] = {
        /* It shows as it would in Half-Life, whose bytes have the power 0.55 of twice the light. */
        {DIALECT_GOLDSRC, "'_light' '200 0 0'", 256 * pow(2 * 20 / 256.0, 2 * 0.55)},
        {DIALECT_SOURCE, "'_light' '255 0 0 400' '_linear_attn' '7' '_quadratic_attn' '0'", 200},
        {DIALECT_QUAKE3, "'light' '300' '_color' '0.5 0.1 0.1'",
         255 * pow(7500 * 300 / 40000.0 / 64, 2.2)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Studio *studio = studio_start(state, cases[i].dialect);
        studio_option(studio, "bounces", "0");
        studio_room(studio, "-128 -128 0 128 128 256", "rock", "rock", "rock");
        studio_place(studio, "light", vec3(0, 0, 200.5), cases[i].keys);
        studio_bake(studio);
        assert_near(studio_red(studio, 0, 0, 0), cases[i].red, 0.01);
    }
}

static void a_quake3_level_lit_only_by_shaders_gets_an_even_light(void **state)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE3);
    studio_room(studio, "-256 -256 0 256 256 256", "rock", "rock", "rock");
    studio_bake(studio);
    assert_near(studio_red(studio, 0, 0, 0), 255 * pow(0.5, 2.2), 0.01);
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "no_lights"), 1);
}

static void quake3s_fallback_sky_adds_nothing_where_lamps_are_brighter(void **state)
{
    double reds[2][2];
    for (int sky = 0; sky < 2; sky++) {
        Studio *studio = studio_start(state, DIALECT_QUAKE3);
        studio_room(studio, "-512 -512 0 512 512 128", "rock", "rock", sky ? "skies/day" : "rock");
        studio_place(studio, "light", vec3(0, 0, 100), "'light' '100'");
        studio_bake(studio);
        reds[sky][0] = studio_red(studio, 0, 0, 0);
        reds[sky][1] = studio_red(studio, 300, 0, 0);
    }
    assert_near(reds[1][0], reds[0][0], 0.001);
    assert_true(reds[0][1] < 5 && reds[1][1] > 100);
}

static void source_has_one_sun_whose_colour_is_a_screens(void **state)
{
    Studio *studio = studio_start(state, DIALECT_SOURCE);
    studio_option(studio, "bounces", "0");
    studio_room(studio, "-64 -64 0 64 64 128", "rock", "rock", "tools/toolsskybox");
    studio_place(studio, "light_environment", vec3(0, 0, 64),
                 "'_light' '128 0 0 400' 'pitch' '-90'");
    studio_place(studio, "light_environment", vec3(0, 0, 96),
                 "'_light' '255 0 0 400' 'pitch' '-90'");
    studio_bake(studio);
    assert_near(studio_red(studio, 0, 0, 0), 400 * pow(128 / 255.0, 2.2), 0.01);
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "extra_suns"), 1);
}

static void a_doors_buried_parts_take_the_light_of_the_rest(void **state)
{
    static const char *const KEYS[] = {"", "'_shadow' '1'"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        Studio *studio =
            quake_room(state, "'_dirt' '1' '_dirtscale' '9' '_dirtdepth' '32'", "rock");
        studio_box(studio, "64 -256 0 256 256 256", "rock");
        studio_model(studio, "func_door", KEYS[i], "-64 -64 64 128 64 80", "rock");
        studio_place(studio, "light", vec3(0, 0, 200), "'light' '300' 'delay' '3'");
        studio_bake(studio);
        assert_true(sum_at(studio, 0, 0, 80) > 290);
        assert_true(sum_at(studio, 64, 0, 80) < 10); /* the dirt, which must not spread inward */
        assert_true(sum_at(studio, 112, 0, 80) > 50);
        assert_true(studio_light(studio, vec3(128, 0, 72), vec3(1, 0, 0)).x > 7);
    }
}

static void a_face_in_a_hairline_crack_has_the_minimum_light(void **state)
{
    Studio *studio = quake_room(state, "'_minlight' '100'", "rock");
    studio_model(studio, "func_detail", "", "-32 -32 0 32 32 32", "rock");
    studio_model(studio, "func_detail_fence", "", "-40 -40 32.1 40 40 48", "rock");
    studio_bake(studio);
    assert_near(sum_at(studio, 0, 0, 32), 100, 0.01);
}

static void a_dome_lights_the_floor_of_a_well_without_blotches(void **state)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE);
    studio_world(studio, "'_sunlight2' '400'");
    studio_room(studio, "-256 -256 0 256 256 256", "floor", "rock", "sky1");
    studio_box(studio, "-256 -256 128 -32 256 136", "rock");
    studio_box(studio, "32 -256 128 256 256 136", "rock");
    studio_bake(studio);
    double roughness = 0;
    for (int x = -160; x <= 160; x += 16)
        for (int y = -128; y <= 128; y += 16)
            roughness += fabs(sum_at(studio, x - 16, y, 0) + sum_at(studio, x + 16, y, 0)
                              - 2 * sum_at(studio, x, y, 0))
                         / (21 * 17);
    assert_true(sum_at(studio, 0, 0, 0) > 20);
    assert_true(roughness < 9); /* one sample of each sun gives 10 */
}

static void a_pool_glows_though_a_waterfall_meets_its_centre(void **state)
{
    Studio *studio = quake_room(state, "", "rock");
    studio_box(studio, "-256 -256 0 256 256 32", "*water1");
    studio_box(studio, "-8 -8 32.3 8 8 128", "*slime1");
    studio_place(studio, "light", vec3(0, 0, 160), "'_surface' '*water1' 'light' '10' 'delay' '3'");
    studio_bake(studio);
    assert_true(studio_light(studio, vec3(64, 64, 256), vec3(0, 0, -1)).x > 0);
}

static void dirt_mode_1_scatters_the_rays_and_keeps_the_mean(void **state)
{
    double means[2] = {0}, ranges[2];
    for (int mode = 0; mode < 2; mode++) {
        Studio *studio = quake_room(
            state, mode ? "'_dirt' '1' '_dirtmode' '1' 'light' '200'" : "'_dirt' '1' 'light' '200'",
            "rock");
        studio_bake(studio);
        double least = INFINITY, most = 0;
        for (int y = -96; y < 96; y += 16) {
            double sum = sum_at(studio, 256, y, 0);
            means[mode] += sum;
            least = smaller(least, sum);
            most = larger(most, sum);
        }
        ranges[mode] = most - least;
    }
    assert_true(ranges[0] < 0.1 && ranges[1] > 0.5);
    /* Two of the sixteen fixed headings run along the wall, so nine are open, not eight. */
    assert_near(means[1], means[0] * 8 / 9, 0.05);
}

static void a_decimal_comma_in_a_light_key_is_told(void **state)
{
    Studio *studio = quake_room(state, "'_range' '0,5' 'message' '1,2 go'", "rock");
    studio_place(studio, "light", vec3(0, 0, 64), "'_color' '1 0,5 1'");
    studio_place(studio, "light", vec3(0, 0, 96), "'_color' '255,128,0' 'mangle' '0, 90, 0'");
    studio_bake(studio);
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "bad_light_value"), 2);
}

static void without_its_ksurf_a_level_keeps_the_dialect_that_it_names(void **state)
{
    Studio *studio = quake_room(state, "'_dialect' 'quake'", "rock");
    studio_place(studio, "light", vec3(0, 0, 128), "");
    studio_bake(studio);
    Sketch *sketch = studio->sketch;
    RadianceInput input = {
        sketch->out.geometry, {0}, sketch->visibility_file, sketch->out.entities};
    RadianceOutput file;
    LevelFile lit;
    assert_true(radiance_run(&sketch->job, &input, &file, &sketch->err));
    assert_true(kbsp_open(file.lighting, &lit, &sketch->err));
    assert_true(bytes_equal(lit.lumps[LUMP_LIGHTING], studio->kbsp.lumps[LUMP_LIGHTING]));
    assert_int_equal(sketch_diagnostic_count(sketch, "missing_surfaces"), 1);
}

static void absurd_values_of_any_key_still_bake(void **state)
{
    static const char *const KEYS[] = {
        "_light",     "_color",          "_wait",        "_falloff",    "mangle",
        "angles",     "_deviance",       "_radius",      "_spread",     "_ambient",
        "_sky",       "_quadratic_attn", "_sunlight",    "_sun_mangle", "_sunlight_penumbra",
        "_minlight",  "_dist",           "_range",       "_gamma",      "_dirtgain",
        "_dirtdepth", "_bouncescale",    "_phong_angle", "_anglescale"};
    static const char *const VALUES[] = {"-1e308", "1e308 1e308 1e308", "1e-300"};
    for (size_t i = 0; i < COUNT_OF(KEYS) * COUNT_OF(VALUES) * 2; i++) {
        Studio *studio = studio_start(state, i % 2 ? DIALECT_QUAKE : DIALECT_KEROSENE);
        const char *keys =
            arena_printf(studio->arena, "'%s' '%s' '_dirt' '1' '_bounce' '1'",
                         KEYS[i / 2 % COUNT_OF(KEYS)], VALUES[i / 2 / COUNT_OF(KEYS)]);
        studio_world(studio, keys);
        studio_room(studio, "0 0 0 48 48 48", "rock", "rock", i % 2 ? "sky1" : "tools/skybox");
        studio_place(studio, "light", vec3(24, 24, 24), keys);
        studio_place(studio, "light_environment", vec3(24, 24, 24), keys);
        studio_bake(studio);
        double least, most;
        studio_red_range(studio, "0 0 0 48 48 0", &least, &most);
        assert_true(least >= 0 && most <= FLT_MAX);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(a_lamp_follows_its_keys),
        STUDIO_TEST(suns_and_domes_come_through_sky),
        STUDIO_TEST(groups_and_models_choose_their_shadows_and_light),
        STUDIO_TEST(light_passes_liquids_skip_and_the_holes_of_a_fence),
        STUDIO_TEST(a_surface_template_puts_a_light_on_each_piece),
        STUDIO_TEST(dirt_darkens_corners_unless_a_light_opts_out),
        STUDIO_TEST(phong_rounds_what_is_within_its_angle),
        STUDIO_TEST(quake_bounces_by_its_own_formula),
        STUDIO_TEST(later_dialects_have_their_own_lamps),
        STUDIO_TEST(a_quake3_level_lit_only_by_shaders_gets_an_even_light),
        STUDIO_TEST(quake3s_fallback_sky_adds_nothing_where_lamps_are_brighter),
        STUDIO_TEST(source_has_one_sun_whose_colour_is_a_screens),
        STUDIO_TEST(a_doors_buried_parts_take_the_light_of_the_rest),
        STUDIO_TEST(a_face_in_a_hairline_crack_has_the_minimum_light),
        STUDIO_TEST(a_dome_lights_the_floor_of_a_well_without_blotches),
        STUDIO_TEST(a_pool_glows_though_a_waterfall_meets_its_centre),
        STUDIO_TEST(dirt_mode_1_scatters_the_rays_and_keeps_the_mean),
        STUDIO_TEST(a_decimal_comma_in_a_light_key_is_told),
        STUDIO_TEST(without_its_ksurf_a_level_keeps_the_dialect_that_it_names),
        STUDIO_TEST(absurd_values_of_any_key_still_bake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
