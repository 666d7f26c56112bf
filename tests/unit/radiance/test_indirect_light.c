/* Bounce, glow and sky against closed forms, and what must not change the result. */
#include "tests/unit/support/studio.h"

#define GREY "dev/grey"

static void add_glow_material(Studio *studio)
{
    studio_file(studio, "materials/glow.kmat",
                bytes_of_text("lit { $basetexture dev/orange $emission \"255 255 255 100\" }"));
}

static void a_closed_box_sums_the_series_in_its_own_colour(void **state)
{
    Vec3 orange = vec3(0.596, 0.163, 0.025), term = vec3(100, 100, 100), sum = term;
    for (int bounces = 0; bounces <= 3; bounces++) {
        Studio *studio = studio_start(state, DIALECT_KEROSENE);
        studio_option(studio, "bounces", arena_printf(studio->arena, "%d", bounces));
        studio_world(studio, "'_ambient_dirt' '-1'");
        studio_room(studio, "0 0 0 256 192 128", "dev/orange", "dev/orange", "dev/orange");
        studio_place(studio, "light_environment", vec3(64, 64, 64), "'_ambient' '255 255 255 100'");
        studio_bake(studio);
        double least, most;
        studio_red_range(studio, "0 0 0 256 192 128", &least, &most);
        assert_near(least, sum.x, 0.01);
        assert_near(most, sum.x, 0.01);
        assert_near(studio_light(studio, vec3(0, 50, 50), vec3(1, 0, 0)).y, sum.y, 0.01);
        term = vec3(term.x * orange.x, term.y * orange.y, 0);
        sum = vec3_add(sum, term);
    }
}

static void a_box_that_glows_all_over_is_lit_as_brightly_as_it_glows(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    add_glow_material(studio);
    studio_option(studio, "bounces", "0");
    studio_room(studio, "0 0 0 256 192 128", "glow", "glow", "glow");
    studio_bake(studio);
    double least, most;
    studio_red_range(studio, "0 0 0 256 192 128", &least, &most);
    assert_near(least, 100, 0.04);
    assert_near(most, 100, 0.04);
}

static void a_slab_above_a_glowing_floor_is_dark_on_top(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    add_glow_material(studio);
    studio_option(studio, "bounces", "0");
    studio_room(studio, "0 0 0 256 256 128", "glow", GREY, GREY);
    studio_box(studio, "96 96 4 160 160 6", GREY);
    studio_bake(studio);
    double least, most;
    studio_red_range(studio, "96 96 6 160 160 6", &least, &most);
    assert_true(most == 0);
    assert_near(studio_light(studio, vec3(128, 128, 4), vec3(0, 0, -1)).x, 100, 0.04);
}

/* The form factor from a point to a square of side 2a that is centred h above it. */
static double square_overhead(double a, double h)
{
    return 4 / M_PI * a / hypot(a, h) * atan(a / hypot(a, h));
}

static void the_sky_lights_a_yard_by_how_much_of_it_shows(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_option(studio, "bounces", "0");
    studio_room(studio, "-256 -256 0 256 256 256", GREY, GREY, "tools/skybox");
    studio_place(studio, "light_environment", vec3(0, 0, 64), "'_sky' '255 255 255 200'");
    studio_bake(studio);
    assert_near(studio_red(studio, 0, 0, 0), 200 * square_overhead(256, 256), 0.03);
}

/* The lamp is so near the floor that half its light falls in one small spot, which then shines on
 * the ceiling as a lamp of its own. */
static void a_hot_spot_bounces_evenly(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_room(studio, "-512 -512 0 512 512 256", GREY, "tools/nodraw", GREY);
    studio_place(studio, "light_spot", vec3(0, 0, 32.5),
                 "'_light' '255 0 0 2000' 'pitch' '-90' '_cone' '45' '_inner_cone' '45'");
    studio_bake(studio);
    double power = 2000 * 100 * 100 * 2 * M_PI * (1 - cos(M_PI / 4)) * 0.216;
    for (int i = 0; i < 12; i++) {
        Vec3 point = vec3(30 * i * cos(i), 30 * i * sin(i), 256);
        double squared = vec3_dot(point, point);
        assert_near(studio_light(studio, point, vec3(0, 0, -1)).x,
                    power * 256 * 256 / (M_PI * squared * squared), 0.1);
    }
}

/* With `strips`, the floor is cut up by brushes that differ only in their material's name. */
static Studio *furnished_room(void **state, double shift, int strips)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio->sketch->transform = transform_of(vec3(1, 1, 1), (Vec3){0}, vec3(shift, shift, shift));
    studio_file(studio, "materials/twin.kmat", bytes_of_text("lit { $basetexture dev/orange }"));
    studio_room(studio, "0 0 -16 384 256 160", GREY, GREY, GREY);
    for (int i = 0; i < strips; i++)
        studio_box(studio,
                   arena_printf(studio->arena, "%d 0 -16 %d 256 0", i * 384 / strips,
                                (i + 1) * 384 / strips),
                   i % 2 ? "twin" : "dev/orange");
    studio_model(studio, "detail", "", "200 90 0 260 150 48", GREY);
    studio_place(studio, "light_spot", vec3(150, 128, 140),
                 "'_light' '255 255 255 900' 'pitch' '-80'");
    studio_place(studio, "env_cubemap", vec3(100, 100, 64), "");
    return studio;
}

/* Against an exhaustive bake of the plain room. 6% of linear light is about one stored byte. */
static void assert_ceilings_alike(void **state, double shift, int strips)
{
    enum { POINTS = 20 };
    double first[POINTS];
    for (int run = 0; run < 2; run++) {
        Studio *studio = run ? furnished_room(state, shift, strips) : furnished_room(state, 0, 1);
        studio_option(studio, "exhaustive", run ? "false" : "true");
        studio_bake(studio);
        for (int i = 0; i < POINTS; i++) {
            Vec3 point =
                transform_point(&studio->sketch->transform, vec3(10 + 18 * i, 20 + 11 * i, 160));
            double red = studio_light(studio, point, vec3(0, 0, -1)).x;
            first[i] = run ? first[i] : red;
            assert_true(red > 1);
            assert_near(red, first[i], 0.06);
        }
    }
}

static void bounce_does_not_depend_on_how_faces_are_cut(void **state)
{
    assert_ceilings_alike(state, 0, 17);
}

static void a_room_far_from_the_origin_is_lit_the_same(void **state)
{
    assert_ceilings_alike(state, 8192, 1);
}

static void any_number_of_threads_gives_the_same_bytes(void **state)
{
    Studio *studio = furnished_room(state, 0, 17);
    studio_option(studio, "bounces", "2");
    studio_option(studio, "threads", "1");
    studio_bake(studio);
    Bytes alone = level_file_write(studio->arena, &studio->kbsp);
    studio_option(studio, "threads", "5");
    studio_bake(studio);
    assert_true(bytes_equal(alone, level_file_write(studio->arena, &studio->kbsp)));
}

static bool ceiling_is_lit(Studio *studio)
{
    studio_room(studio, "0 0 0 128 128 128", GREY, GREY, GREY);
    studio_place(studio, "light_spot", vec3(64, 64, 100),
                 "'_light' '255 255 255 300' 'pitch' '-90' 'mangle' '0 -90 0'");
    studio_bake(studio);
    return studio_light(studio, vec3(64, 64, 128), vec3(0, 0, -1)).x > 0;
}

static void an_option_beats_worldspawn_which_beats_quality(void **state)
{
    static const struct {
        Dialect dialect;
        const char *quality, *keys, *bounces;
        bool bounced;
    } CASES[] = {
        {DIALECT_KEROSENE, "normal", "", NULL, true},
        {DIALECT_KEROSENE, "fast", "", NULL, false},
        {DIALECT_KEROSENE, "fast", "", "1", true},
        {DIALECT_QUAKE, "final", "", NULL, false},
        {DIALECT_QUAKE, "fast", "'_bounce' ''", NULL, true},
        {DIALECT_QUAKE, "final", "'_bounce' '1'", "0", false},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = studio_start(state, CASES[i].dialect);
        studio_option(studio, "quality", CASES[i].quality);
        studio_world(studio, CASES[i].keys);
        if (CASES[i].bounces)
            studio_option(studio, "bounces", CASES[i].bounces);
        assert_int_equal(ceiling_is_lit(studio), CASES[i].bounced);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(a_closed_box_sums_the_series_in_its_own_colour),
        STUDIO_TEST(a_box_that_glows_all_over_is_lit_as_brightly_as_it_glows),
        STUDIO_TEST(a_slab_above_a_glowing_floor_is_dark_on_top),
        STUDIO_TEST(the_sky_lights_a_yard_by_how_much_of_it_shows),
        STUDIO_TEST(a_hot_spot_bounces_evenly),
        STUDIO_TEST(bounce_does_not_depend_on_how_faces_are_cut),
        STUDIO_TEST(a_room_far_from_the_origin_is_lit_the_same),
        STUDIO_TEST(any_number_of_threads_gives_the_same_bytes),
        STUDIO_TEST(an_option_beats_worldspawn_which_beats_quality),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
