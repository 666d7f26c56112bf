#include "compilers/formats/image/image.h"
#include "tests/unit/support/studio.h"

#include <png.h>

enum { WIDTH = 40, HEIGHT = 30 };

/* Evenly lit, with an orange floor under the sky, and an orange wall on the +Y side. */
static Studio *yard(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_world(studio, "'_minlight' '255'");
    studio_option(studio, "bounces", "0");
    studio_room(studio, "0 0 0 256 256 128", "dev/orange", "dev/grey", "tools/skybox");
    studio_box(studio, "0 240 0 256 256 128", "dev/orange");
    studio_bake(studio);
    return studio;
}

static Texel pixel_from(Studio *studio, const char *camera, int x, int y)
{
    Bytes file;
    Error err;
    assert_true(studio_preview(studio, camera, "40x30", &file, &err));
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file.data, file.size));
    assert_true(png.width == WIDTH && png.height == HEIGHT);
    png.format = PNG_FORMAT_RGBA;
    Texel pixels[HEIGHT][WIDTH];
    assert_true(png_image_finish_read(&png, NULL, pixels, 0, NULL));
    return pixels[y][x];
}

/* A built-in texture has this much grain. */
static void assert_texel(Texel texel, int red, int green, int blue)
{
    enum { GRAIN = 3 };
    assert_in_range(texel.red, red - GRAIN, red + GRAIN);
    assert_in_range(texel.green, green - GRAIN, green + GRAIN);
    assert_in_range(texel.blue, blue - GRAIN, blue + GRAIN);
}

static void full_light_shows_textures_unchanged_and_the_right_way_round(void **state)
{
    Studio *studio = yard(state);
    assert_texel(pixel_from(studio, "16 128 64 0 0", 20, 15), 128, 132, 138);
    assert_texel(pixel_from(studio, "16 128 64 0 0", 20, 29), 204, 112, 42);
    assert_texel(pixel_from(studio, "16 128 64 0 0", 0, 15), 204, 112, 42);
    assert_texel(pixel_from(studio, "16 128 64 0 0", 39, 15), 128, 132, 138);
    Texel sky = pixel_from(studio, "128 128 64 -80 0", 20, 15);
    assert_true(sky.blue > sky.red + 50);
}

static void the_default_view_is_from_the_spawns_eyes(void **state)
{
    Studio *studio = yard(state);
    Bytes spawn, camera;
    Error err;
    assert_true(studio_preview(studio, NULL, "64x48", &spawn, &err));
    assert_true(studio_preview(studio, "20 20 92 0 0", "64x48", &camera, &err));
    assert_true(bytes_equal(spawn, camera));
}

static void an_unlit_place_is_as_dim_as_the_engine_draws_it(void **state)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_room(studio, "0 0 0 256 256 128", "dev/grey", "dev/grey", "dev/grey");
    studio_bake(studio);
    assert_in_range(pixel_from(studio, NULL, 20, 15).red, 29,
                    31); /* 0.06 of 128, in linear light */
}

static void a_camera_outside_looks_through_the_backs_of_walls(void **state)
{
    assert_texel(pixel_from(yard(state), "128 128 900 90 0", 20, 15), 204, 112, 42);
}

static void a_bad_camera_or_size_is_a_usage_error(void **state)
{
    static const char *const CASES[][2] = {{"1 2 3", NULL},   {"1e30 0 0 0 0", NULL},
                                           {NULL, "0x10"},    {NULL, "640"},
                                           {NULL, "9000x10"}, {NULL, "4x4x4"}};
    Studio *studio = yard(state);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Bytes file;
        Error err;
        assert_false(studio_preview(studio, CASES[i][0], CASES[i][1], &file, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(full_light_shows_textures_unchanged_and_the_right_way_round),
        STUDIO_TEST(the_default_view_is_from_the_spawns_eyes),
        STUDIO_TEST(an_unlit_place_is_as_dim_as_the_engine_draws_it),
        STUDIO_TEST(a_camera_outside_looks_through_the_backs_of_walls),
        STUDIO_TEST(a_bad_camera_or_size_is_a_usage_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
