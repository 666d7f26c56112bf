#include "compilers/formats/kerosene/acoustics.h"
#include "compilers/formats/kerosene/cubemaps.h"
#include "compilers/formats/lightmap.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void assert_sample(Vec3 light, const char *expected)
{
    uint8_t sample[LIGHT_SAMPLE_BYTES];
    light_sample_encode(light, sample);
    assert_memory_equal(sample, expected, LIGHT_SAMPLE_BYTES);
}

static void light_samples_share_an_exponent(void **state)
{
    (void)state;
    assert_sample(vec3(255, 255, 255), "\xFF\xFF\xFF\x00");
    assert_sample(vec3(256, 128, 0), "\x80\x40\x00\x01");
    assert_sample(vec3(100, 50, 25), "\xC8\x64\x32\xFF");
    assert_sample(vec3(0.5, 0.5, 0.5), "\x80\x80\x80\xF8");
    assert_sample(vec3(1000, 500, 3), "\xFA\x7D\x01\x02");
    assert_sample(vec3(0, -5, NAN), "\0\0\0\0");
    Vec3 decoded = light_sample_decode((const uint8_t *)"\xFA\x7D\x01\x02");
    assert_true(vec3_distance(decoded, vec3(1000, 500, 4)) == 0);
}

static void cubemap_texels_are_rgb9e5(void **state)
{
    (void)state;
    assert_int_equal(rgb9e5_encode(vec3(1, 1, 1)), 0x84020100);
    assert_int_equal(rgb9e5_encode(vec3(0.25, 0.5, 1)), 0x84010040);
    assert_int_equal(rgb9e5_encode(vec3(0.9999, 0, 0)), 0x80000100);
    assert_int_equal(rgb9e5_encode(vec3(1e9, 1e9, 1e9)), 0xFFFFFFFF);
    assert_int_equal(rgb9e5_encode(vec3(NAN, 0, -1)), 0);
}

static void cubemap_rows_start_at_the_bottom(void **state)
{
    (void)state;
    assert_true(vec3_distance(cubemap_direction(2, 0, 0, 0), vec3(1, -0.5, -0.5)) == 0);
    assert_true(vec3_distance(cubemap_direction(2, 2, 1, 0), vec3(-0.5, 1, -0.5)) == 0);
    assert_true(vec3_distance(cubemap_direction(2, 5, 0, 1), vec3(-0.5, -0.5, -1)) == 0);
}

/* A floor at z = 3 whose u runs from 0.5 to 6.75. */
static bool grid_with_v_axis(Vec3 axis, LuxelGrid *grid)
{
    Plane plane = {vec3(0, 0, 1), 3};
    Vec3 vertices[] = {vec3(8, 0, 3), vec3(8, 32, 3), vec3(108, 32, 3), vec3(108, 0, 3)};
    uint32_t corners[] = {0, 1, 2, 3};
    Mapping mapping = {.lightmap = {{vec3(1.0 / 16, 0, 0)}, {axis}}};
    Level level = {.planes = {&plane, 1},
                   .vertices = {vertices, 4},
                   .corners = {corners, 4},
                   .mappings = {&mapping, 1}};
    return luxel_grid_of(&level, &(Face){.corners = {0, 4}, .lightmap_size = {8, 3}}, grid);
}

static void a_luxel_grid_is_stretched_over_its_face(void **state)
{
    (void)state;
    LuxelGrid grid;
    assert_true(grid_with_v_axis(vec3(0, -1.0 / 16, 0), &grid));
    assert_true(vec3_distance(luxel_grid_point(&grid, 0, 0), vec3(0.5 * 16, 32, 3)) < 1e-9);
    assert_float_equal(luxel_grid_point(&grid, 1, 0).x / 16, 1.3929, 1e-4);
    assert_true(vec3_distance(luxel_grid_point(&grid, 7, 2), vec3(6.75 * 16, 0, 3)) < 1e-9);
    assert_int_equal(luxel_grid_nearest(&grid, vec3(23, 15, 3)), 8 + 1);
}

static void an_axis_along_the_normal_gives_no_grid(void **state)
{
    (void)state;
    LuxelGrid grid;
    assert_false(grid_with_v_axis(vec3(0, 0, 1.0 / 16), &grid));
    assert_int_equal(luxel_grid_nearest(&grid, vec3(50, 10, 3)), 0);
}

static void acoustics_have_the_engines_layout(void **state)
{
    (void)state;
    Arena arena = {0};
    Room room = {
        .reverb = {.rt60 = {1, 2, 3, 4}, .wet = 0.5}, .flags = ROOM_WATER, .leaf_count = 7};
    uint32_t leaves[] = {NO_ROOM, 0};
    Acoustics written = {{&room, 1}, {leaves, 2}}, read;
    Bytes rooms, map;
    acoustics_write(&arena, &written, &rooms, &map);
    assert_int_equal(rooms.size, 32 + 80);
    assert_memory_equal(rooms.data, "ACST\x7D\0\0\0\xF4\x01\0\0", 12);
    assert_memory_equal(rooms.data + 32 + 44, "\0\0\0\x3F", 4);
    assert_memory_equal(rooms.data + 32 + 72, "\x01\0\0\0\x07\0\0\0", 8);
    assert_memory_equal(map.data, "\xFF\xFF\0\0", 4);

    Error err;
    assert_true(acoustics_read(&arena, rooms, map, &read, &err));
    assert_true(read.rooms.items[0].reverb.rt60[3] == 4);
    assert_false(acoustics_read(&arena, (Bytes){rooms.data, rooms.size - 1}, map, &read, &err));
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_samples_share_an_exponent),
        cmocka_unit_test(cubemap_texels_are_rgb9e5),
        cmocka_unit_test(cubemap_rows_start_at_the_bottom),
        cmocka_unit_test(a_luxel_grid_is_stretched_over_its_face),
        cmocka_unit_test(an_axis_along_the_normal_gives_no_grid),
        cmocka_unit_test(acoustics_have_the_engines_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
