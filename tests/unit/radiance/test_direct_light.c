/* Kerosene's lights against their formulas, and light that must stay where it belongs. */
#include "base/text.h"
#include "compilers/formats/kerosene/cubemaps.h"
#include "compilers/formats/kerosene/kmdl.h"
#include "compilers/formats/kerosene/kres.h"
#include "tests/unit/support/studio.h"

#define GREY "dev/grey"

static const Vec3 UP = {{0, 0, 1}};

static Studio *without_bounce(void **state, const char *inside, const char *ceiling)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_option(studio, "bounces", "0");
    studio_room(studio, inside, GREY, GREY, ceiling);
    return studio;
}

static void the_floor_gets_the_lamp_and_the_ambient_but_no_sun(void **state)
{
    Studio *studio = without_bounce(state, "0 0 0 768 512 256", GREY);
    studio_place(studio, "light", vec3(384, 256, 208), "'_light' '255 240 220 360'");
    studio_place(
        studio, "light_environment", vec3(384, 256, 232),
        "'pitch' '-50' 'angles' '0 210 0' '_light' '255 250 235 120' '_ambient' '70 80 100 80'");
    studio_bake(studio);
    Vec3 light = studio_light(studio, vec3(384, 256, 0), UP);
    assert_float_equal(light.x, 83.6 + 22.0, 0.5);
    assert_float_equal(light.y, 78.7 + 25.1, 0.5);
    assert_float_equal(light.z, 72.1 + 31.4, 0.5);
}

static void lamps_fade_by_their_three_terms(void **state)
{
    static const double TERMS[][3] = {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {0.5, 2, 0.25}};
    for (size_t i = 0; i < COUNT_OF(TERMS); i++) {
        const double *terms = TERMS[i];
        Studio *studio = without_bounce(state, "-512 -64 0 512 64 256", GREY);
        studio_place(studio, "light", vec3(0, 0, 128.5),
                     arena_printf(studio->arena,
                                  "'_light' '255 0 0' '_constant_attn' '%g' '_linear_attn' '%g' "
                                  "'_quadratic_attn' '%g'",
                                  terms[0], terms[1], terms[2]));
        studio_bake(studio);
        for (int x = 0; x < 500; x += 96) {
            double distance = hypot(x, 128), far = distance / 100;
            assert_near(studio_red(studio, x, 0, 0),
                        200 * 128 / distance / (terms[0] + terms[1] * far + terms[2] * far * far),
                        0.01);
        }
    }
}

static void a_spot_fades_between_its_cones_and_pitch_0_defers_to_angles(void **state)
{
    Studio *studio = without_bounce(state, "-256 -256 0 256 256 256", GREY);
    studio_place(studio, "light_spot", vec3(0, 0, 200.5),
                 "'_light' '255 255 255 800' 'angles' '90 0 0' 'pitch' '0' '_exponent' '2'");
    studio_bake(studio);
    double cosine = 200 / hypot(144, 200);
    double cone = (cosine - cos(M_PI / 4)) / (cos(M_PI / 6) - cos(M_PI / 4));
    assert_near(studio_red(studio, 0, 0, 0), 200, 0.01);
    assert_near(studio_red(studio, 144, 0, 0), 200 * pow(cosine, 3) * cone * cone, 0.02);
    assert_true(studio_red(studio, 224, 0, 0) == 0);
}

static void the_sun_comes_through_sky_and_scale_multiplies_it(void **state)
{
    Studio *studio = without_bounce(state, "0 0 0 512 256 128", "tools/skybox");
    studio_option(studio, "scale", "2");
    studio_place(studio, "light_environment", vec3(64, 64, 64),
                 "'_light' '255 255 255 100' 'pitch' '-30'");
    studio_bake(studio);
    assert_near(studio_red(studio, 400, 128, 0), 2 * 100 * 0.5, 0.01);
    assert_true(studio_red(studio, 192, 128, 0) == 0); /* in the wall's shadow */
}

static void only_what_is_solid_casts_a_shadow(void **state)
{
    static const struct {
        const char *class, *material;
        bool shadows;
    } CASES[] = {
        {NULL, GREY, true},          {NULL, "tools/nodraw", true}, {NULL, "tools/blocklight", true},
        {"detail", GREY, true},      {NULL, "tools/grate", false}, {NULL, "tools/water", false},
        {NULL, "tools/clip", false}, {NULL, "glass", false},       {"door", GREY, false}};
    studio_file(*state, "materials/glass.kmat",
                bytes_of_text("lit { $basetexture dev/grey $translucent 1 }"));
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = without_bounce(state, "-128 -128 0 128 128 256", GREY);
        studio_place(studio, "light", vec3(0, 0, 200.5), "'_light' '255 255 255 400'");
        if (CASES[i].class)
            studio_model(studio, CASES[i].class, "", "-32 -32 64 32 32 80", CASES[i].material);
        else
            studio_box(studio, "-32 -32 64 32 32 80", CASES[i].material);
        studio_bake(studio);
        assert_float_equal(studio_red(studio, 0, 0, 0), CASES[i].shadows ? 0 : 100, 1);
    }
}

static void a_radius_softens_a_shadow(void **state)
{
    for (int radius = 0; radius <= 48; radius += 48) {
        Studio *studio = without_bounce(state, "-256 -128 0 256 128 320", GREY);
        studio_box(studio, "-256 -128 128 0 128 132", GREY);
        studio_place(studio, "light", vec3(0, 0, 256),
                     arena_printf(studio->arena, "'_light' '255 0 0 600' '_radius' '%d'", radius));
        studio_bake(studio);
        double edge = studio_red(studio, -16, 0, 0) / studio_red(studio, 80, 0, 0);
        assert_true(radius ? edge > 0.2 && edge < 0.5 : edge < 0.12); /* the tent filter's tail */
    }
}

static void a_slanted_shadow_has_only_low_steps(void **state)
{
    Studio *studio = without_bounce(state, "-256 -256 0 256 256 128", "tools/skybox");
    Vec3 roof[] = {vec3(-256, -64, 0), vec3(256, 64, 0), vec3(256, -256, 0), vec3(-256, -256, 0)};
    sketch_prism(studio->sketch, roof, 4, 96, 104, GREY);
    studio_place(studio, "light_environment", vec3(0, 128, 64),
                 "'_light' '255 0 0 100' 'pitch' '-90'");
    studio_bake(studio);
    assert_true(studio_red(studio, 0, 40, 0) == 100 && studio_red(studio, 0, -40, 0) == 0);
    double worst = 0;
    for (int side = -12; side <= 12; side += 4) {
        double least = INFINITY, most = 0;
        for (int x = -128; x < 128; x += 4) {
            least = smaller(least, studio_red(studio, x, x / 4.0 + side, 0));
            most = larger(most, studio_red(studio, x, x / 4.0 + side, 0));
        }
        worst = larger(worst, most - least);
    }
    assert_true(worst < 7); /* of 100; a tent of 1.25 luxels gives 11 */
}

static void a_dark_room_behind_a_thin_wall_stays_black_under_any_sun(void **state)
{
    for (int sun = 0; sun < 24; sun++) {
        Studio *studio = studio_start(state, DIALECT_KEROSENE);
        studio_option(studio, "samples", sun % 2 ? "2" : "4");
        studio_room(studio, "0 0 0 256 128 144", GREY, GREY, "tools/skybox");
        if (sun % 5)
            studio_box(studio, "128 0 0 130 128 128", GREY);
        else
            studio_model(studio, "detail", "", "128 0 0 130 128 128", GREY);
        studio_box(studio, "128 0 128 256 128 130", GREY);
        studio_place(studio, "info_target", vec3(200, 64, 64), "");
        studio_place(studio, "light", vec3(120, 64, 8), "'_light' '255 255 255 500'");
        studio_place(
            studio, "light_environment", vec3(64, 64, 64),
            arena_printf(studio->arena,
                         "'_light' '255 255 255 900' '_sky' '9 9 9 999' 'angles' '%d %d 0'",
                         (int[]){10, 45, 90}[sun % 3], sun / 3 * 45));
        studio_bake(studio);
        double least, most;
        studio_red_range(studio, "130 0 0 256 128 128", &least, &most);
        assert_true(most == 0);
        assert_true(studio_red(studio, 100, 64, 0) > 100);
    }
}

static void no_black_rim_forms_where_brushes_meet(void **state)
{
    Studio *studio = without_bounce(state, "0 0 0 256 256 128", GREY);
    studio_world(studio, "'_ambient_dirt' '-1'");
    studio_model(studio, "detail", "", "70 70 0 131 137 40", GREY);
    studio_model(studio, "detail", "", "100 100 30 200 120 57", GREY);
    studio_model(studio, "door", "", "250 100 -8 270 160 90", GREY);
    studio_place(studio, "light_environment", vec3(32, 32, 64), "'_ambient' '255 255 255 80'");
    studio_bake(studio);
    double least, most;
    studio_red_range(studio, "0 0 0 256 256 128", &least, &most);
    assert_true(least == 80 && most == 80);
    assert_true(studio_red(studio, 260, 130, 90) == 80); /* the door's top, inside the wall */
}

static void ambient_light_dims_in_corners(void **state)
{
    Studio *studio = without_bounce(state, "0 0 0 256 256 128", GREY);
    studio_option(studio, "ambient_scale", "0.5");
    studio_place(studio, "light_environment", vec3(32, 32, 64), "'_ambient' '255 255 255 200'");
    studio_bake(studio);
    assert_near(studio_red(studio, 128, 128, 0), 100, 0.005);
    assert_in_range(studio_red(studio, 1, 1, 0), 20, 70);
}

static void coplanar_faces_meet_without_a_seam(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_room(studio, "0 0 0 256 256 160", GREY, GREY, GREY);
    studio_box(studio, "0 0 0 103 256 16", "dev/wall");
    studio_box(studio, "103 0 0 256 256 16", "dev/floor");
    studio_model(studio, "detail", "", "60 100 60 100 150 68", GREY);
    studio_place(studio, "light", vec3(70, 128, 140), "'_light' '255 255 255 300'");
    studio_bake(studio);
    for (int y = 4; y < 256; y += 12)
        assert_float_equal(studio_red(studio, 102.99, y, 16), studio_red(studio, 103.01, y, 16),
                           1.5);
}

static void a_shadow_crosses_between_unlike_grids_without_a_seam(void **state)
{
    Studio *studio = without_bounce(state, "0 0 0 256 256 160", GREY);
    studio_box(studio, "0 0 0 103 256 16", "dev/wall");
    studio_box(studio, "103 7 0 256 250 16", "dev/floor"); /* so that the two grids differ */
    studio_model(studio, "detail", "", "60 100 60 100 150 68", GREY);
    studio_place(studio, "light", vec3(70, 128, 140), "'_light' '255 255 255 300'");
    studio_place(studio, "light", vec3(240, 128, 140), "'_light' '255 255 255 300'");
    studio_bake(studio);
    for (int y = 10; y < 248; y += 3) {
        double west = studio_red(studio, 102.99, y, 16), east = studio_red(studio, 103.01, y, 16);
        assert_true(fabs(west - east) < 0.03 * west); /* 13% if seams are not mended */
    }
}

/* How much the light jumps across one upright edge of a pillar. */
static double jump_on_pillar(void **state, bool smooth)
{
    Studio *studio = without_bounce(state, "-256 -256 0 256 256 128", GREY);
    studio_pillar(studio, 48, 128, smooth);
    studio_place(studio, "light", vec3(180, 150, 64), "'_light' '255 255 255 600'");
    studio_bake(studio);
    Vec3 left = vec3(cos(M_PI / 12), sin(M_PI / 12), 0), right = vec3(left.x, -left.y, 0);
    return fabs(studio_light(studio, vec3(47.95, 0.1, 64), left).x
                - studio_light(studio, vec3(47.95, -0.1, 64), right).x);
}

static void a_smoothing_group_rounds_a_pillar(void **state)
{
    assert_true(jump_on_pillar(state, false) > 40);
    assert_true(jump_on_pillar(state, true) < 3);
}

static void a_probe_sees_lit_colour_and_the_sun_in_the_sky(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_option(studio, "bounces", "0");
    studio_option(studio, "cubemap_size", "4");
    studio_room(studio, "-256 -256 0 256 256 128", "dev/orange", GREY, "tools/skybox");
    studio_place(studio, "light_environment", vec3(0, 0, 64),
                 "'_light' '255 255 255 255' 'pitch' '-90'");
    studio_place(studio, "env_cubemap", vec3(0, 0, 64), "");
    studio_place(studio, "env_cubemap", vec3(0, 0, -8), "");
    studio_bake(studio);

    Bytes lump = studio->kbsp.lumps[LUMP_CUBEMAPS];
    uint32_t texels[2][CUBE_FACES][16];
    assert_int_equal(lump.size, 16 + 2 * 12 + sizeof texels);
    memcpy(texels, lump.data + 16 + 2 * 12, sizeof texels);
    assert_int_equal(texels[0][4][5], rgb9e5_encode(vec3(1, 1, 1)));
    assert_int_equal(texels[0][5][5], rgb9e5_encode(vec3(0.596, 0.163, 0.025)));
    assert_int_equal(texels[1][4][5], 0);
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "probe_in_solid"), 1);
}

static void a_level_without_usable_lights_warns_and_is_black(void **state)
{
    Studio *studio = without_bounce(state, "0 0 0 128 128 128", GREY);
    studio_place(studio, "light", vec3(64, 64, 64), "'_light' '255 255'");
    studio_place(studio, "light", vec3(64, 64, 64), "'_light' '1e300 1e300 1 1e300'");
    studio_place(studio, "light_dynamic", vec3(64, 64, 64), "'_light' '255 255 255 200'");
    studio_bake(studio);
    assert_true(studio_red(studio, 64, 64, 0) == 0);
    assert_non_null(sketch_diagnostic(studio->sketch, "light_out_of_range"));
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "bad_light_value"), 1);
    assert_non_null(sketch_diagnostic(studio->sketch, "no_lights"));
}

/* A lamp stands on the wall's low side. The floor beside it must be bright, and beyond it black. */
static void assert_wall_parts_floor(Studio *studio, double near, double far, double height)
{
    studio_place(studio, "light", vec3(64, 128, 64), "'_light' '255 255 255 200' 'light' '300'");
    studio_place(studio, "info_null", vec3(220, 128, 64), "");
    studio_bake(studio);
    assert_true(studio_red(studio, near - 1, 120, height)
                > 0.25 * studio_red(studio, 100, 120, height));
    assert_true(studio_red(studio, 100, 120, height) > 20);
    for (int y = 1; y < 256; y += 17)
        assert_true(studio_red(studio, far + 0.5, y, height) == 0);
}

static void no_light_passes_under_a_detail_wall_or_a_wall_on_a_mesh(void **state)
{
    static const double WALLS[][2] = {{133, 135}, {129, 130}, {120, 136}, {121, 151}, {126, 170}};
    for (size_t i = 0; i < 2 * COUNT_OF(WALLS); i++) {
        bool is_on_mesh = i % 2;
        const double *wall = WALLS[i / 2];
        Studio *studio = studio_start(state, is_on_mesh ? DIALECT_KEROSENE : DIALECT_QUAKE);
        const char *box = arena_printf(studio->arena, "%g 0 0 %g 256 256", wall[0], wall[1]);
        studio_room(studio, "0 0 0 256 256 256", "rock", "rock", "rock");
        if (is_on_mesh) {
            sketch_text(studio->sketch,
                        "mesh { vertices { v \"0 0 8\" v \"0 256 8\" v \"256 256 8\" v \"256 0 8\" "
                        "} face { v \"0 1 2 3\" material rock } }");
            studio_box(studio, box, "rock");
        } else {
            studio_model(studio, "func_detail_wall", "", box, "rock");
        }
        assert_wall_parts_floor(studio, wall[0], wall[1], is_on_mesh ? 8 : 0);
    }
}

/* A strip along X from its origin, 128 long and 48 wide. */
static Bytes plank(Arena *arena)
{
    KmdlVertex corners[] = {{{0, -24, 0}}, {{128, -24, 0}}, {{128, 24, 0}}, {{0, 24, 0}}};
    KmdlMesh mesh = {"rock", {(uint32_t[]){0, 1, 2, 0, 2, 3}, 6}};
    Bytes payload = kmdl_write_payload(arena, &(Kmdl){{corners, 4}, {&mesh, 1}});
    return kres_write(arena, &(Kres){"KMDL", "test", "plank.obj"}, payload);
}

static Studio *room_with_prop(void **state, const char *class, const char *model)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_option(studio, "bounces", "0");
    studio_room(studio, "-256 -256 0 256 256 256", "rock", "rock", "tools/skybox");
    studio_place(studio, "light_environment", vec3(0, 0, 200),
                 "'_light' '255 255 255 100' 'pitch' '-90'");
    studio_place(studio, class, vec3(32, 0, 64),
                 arena_printf(studio->arena, "'model' '%s' 'angles' '0 90 0'", model));
    studio_bake(studio);
    return studio;
}

static void a_static_prop_casts_its_shadow_as_it_is_turned(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    Bytes whole = plank(studio->arena);
    studio_file(studio, "models/plank.kmdl", whole);
    studio_file(studio, "models/torn.kmdl", (Bytes){whole.data, whole.size / 2});
    studio = room_with_prop(state, "prop_static", "plank");
    assert_true(studio_red(studio, 32, 64, 0) < 1);
    assert_near(studio_red(studio, 112, 0, 0), 100, 0.01);
    assert_near(studio_red(room_with_prop(state, "prop_physics", "plank"), 32, 64, 0), 100, 0.01);
    studio = room_with_prop(state, "prop_static", "torn");
    assert_int_equal(sketch_diagnostic_count(studio->sketch, "missing_model"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(the_floor_gets_the_lamp_and_the_ambient_but_no_sun),
        STUDIO_TEST(lamps_fade_by_their_three_terms),
        STUDIO_TEST(a_spot_fades_between_its_cones_and_pitch_0_defers_to_angles),
        STUDIO_TEST(the_sun_comes_through_sky_and_scale_multiplies_it),
        STUDIO_TEST(only_what_is_solid_casts_a_shadow),
        STUDIO_TEST(a_radius_softens_a_shadow),
        STUDIO_TEST(a_slanted_shadow_has_only_low_steps),
        STUDIO_TEST(a_dark_room_behind_a_thin_wall_stays_black_under_any_sun),
        STUDIO_TEST(no_light_passes_under_a_detail_wall_or_a_wall_on_a_mesh),
        STUDIO_TEST(a_static_prop_casts_its_shadow_as_it_is_turned),
        STUDIO_TEST(no_black_rim_forms_where_brushes_meet),
        STUDIO_TEST(ambient_light_dims_in_corners),
        STUDIO_TEST(coplanar_faces_meet_without_a_seam),
        STUDIO_TEST(a_shadow_crosses_between_unlike_grids_without_a_seam),
        STUDIO_TEST(a_smoothing_group_rounds_a_pillar),
        STUDIO_TEST(a_probe_sees_lit_colour_and_the_sun_in_the_sky),
        STUDIO_TEST(a_level_without_usable_lights_warns_and_is_black),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
