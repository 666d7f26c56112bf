#include "compilers/resonance/resonance.h"
#include "compilers/resonance/reverb.h"
#include "tests/unit/support/studio.h"

#define GREY "dev/grey"

enum { AT_500_HZ = 1, AT_2_KHZ = 2 };

static Studio *room_of(void **state, const char *inside, const char *walls, const char *ceiling)
{
    Studio *studio = studio_start(state, DIALECT_KEROSENE);
    studio_file(studio, "materials/carpet.kmat",
                bytes_of_text("lit { $basetexture dev/grey $surfaceprop carpet }"));
    studio_room(studio, inside, walls, walls, ceiling);
    return studio;
}

static void a_path_of_200_between_default_walls_rings_for_3_20_seconds(void **state)
{
    Flights flights = {.length = 200, .log_kept[AT_500_HZ] = log(1 - 0.06)};
    assert_float_equal(reverb_of(&flights).rt60[AT_500_HZ], 3.20, 0.005);

    /* A cube's mean free path is two thirds of its side. */
    Studio *studio = room_of(state, "0 0 0 300 300 300", GREY, GREY);
    studio_listen(studio, true);
    assert_int_equal(studio->acoustics.rooms.count, 1);
    const Room *room = &studio->acoustics.rooms.items[0];
    assert_near(room->reverb.rt60[AT_500_HZ], 3.20, 0.02);
    assert_near(room->reverb.absorption[AT_500_HZ], 0.06, 0.001);
    assert_near(room->reverb.wet, 0.6, 0.001);
    assert_near(room->volume, 300.0 * 300 * 300, 0.001);
    assert_int_equal(room->flags, 0);
}

static void a_box_of_two_materials_has_eyrings_time(void **state)
{
    Studio *studio = room_of(state, "0 0 0 640 384 192", GREY, "carpet");
    studio_listen(studio, true);
    double ceiling = 640 * 384, surface = 2 * (ceiling + 640 * 192 + 384 * 192);
    double path = 4 * ceiling * 192 / surface;
    double log_kept = (ceiling * log(1 - 0.60) + (surface - ceiling) * log(1 - 0.07)) / surface;
    const Reverb *reverb = &studio_room_at(studio, vec3(64, 64, 64))->reverb;
    assert_near(reverb->mean_free_path, path, 0.02);
    assert_near(reverb->rt60[AT_2_KHZ], log(1e6) / (13504 * (6e-5 - log_kept / path)), 0.03);
}

static void a_yard_is_outdoors_and_dry(void **state)
{
    Studio *studio = room_of(state, "0 0 0 512 512 128", GREY, "tools/skybox");
    studio_listen(studio, true);
    const Room *room = studio_room_at(studio, vec3(64, 64, 64));
    assert_int_equal(room->flags, ROOM_OUTDOOR);
    assert_true(room->reverb.openness > 0.95 && room->reverb.wet < 0.01);
}

static void a_pool_is_a_room_of_its_own_whose_surface_reflects(void **state)
{
    Studio *studio = room_of(state, "0 0 -64 512 512 256", GREY, "tools/skybox");
    studio_box(studio, "0 0 -64 256 512 0", GREY);
    studio_box(studio, "256 0 -64 512 512 0", "tools/water");
    studio_box(studio, "256 0 0 512 512 8", "tools/hint");
    studio_place(studio, "info_target", vec3(64, 64, 64), "");
    studio_listen(studio, true);
    const Room *pool = studio_room_at(studio, vec3(400, 256, -32));
    assert_int_equal(pool->flags, ROOM_WATER);
    assert_true(pool->reverb.openness == 0);
    assert_int_equal(studio_room_at(studio, vec3(400, 256, 128))->flags, ROOM_OUTDOOR);
}

static void doors_and_detail_are_heard_but_triggers_are_not(void **state)
{
    static const char *const CLASSES[] = {"door", "detail", "trigger_once"};
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        Studio *studio = room_of(state, "0 0 0 256 256 256", GREY, "tools/skybox");
        studio_model(studio, CLASSES[i], "", "0 0 240 256 256 256", GREY);
        studio_listen(studio, true);
        assert_int_equal(studio_room_at(studio, vec3(64, 64, 64))->flags,
                         i == 2 ? ROOM_OUTDOOR : 0);
    }
}

static void listeners_stand_clear_of_detail(void **state)
{
    Studio *studio = room_of(state, "0 0 0 256 256 256", GREY, GREY);
    studio_model(studio, "detail", "", "64 64 64 192 192 192", GREY);
    studio_listen(studio, true);
    const Room *room = studio_room_at(studio, vec3(16, 16, 16));
    assert_int_equal(room->flags, 0);
    assert_near(room->reverb.mean_free_path,
                4 * (pow(256, 3) - pow(128, 3)) / (6 * (256 * 256 + 128 * 128)), 0.03);
}

static void slanted_leaves_count_their_true_volume(void **state)
{
    Studio *studio = room_of(state, "-256 -256 0 256 256 128", GREY, GREY);
    studio_pillar(studio, 128, 128, false);
    studio_listen(studio, true);
    double volume = 0;
    for (size_t i = 0; i < studio->acoustics.rooms.count; i++)
        volume += studio->acoustics.rooms.items[i].volume;
    assert_near(volume, (512.0 * 512 - 3 * 128 * 128) * 128, 0.001);
}

/* A hall, and through a doorway a low carpeted room. */
static Studio *two_rooms(void **state)
{
    Studio *studio = room_of(state, "0 0 0 768 512 384", GREY, GREY);
    studio_box(studio, "512 0 96 768 512 384", GREY);
    studio_box(studio, "512 48 0 528 512 96", GREY);
    studio_model(studio, "detail", "", "528 0 88 768 512 96", "carpet");
    return studio;
}

static void unlike_rooms_stay_apart_with_or_without_portals(void **state)
{
    for (int without = 0; without < 2; without++) {
        Studio *studio = two_rooms(state);
        studio_listen(studio, !without);
        const Room *hall = studio_room_at(studio, vec3(256, 256, 64));
        assert_ptr_equal(hall, &studio->acoustics.rooms.items[0]);
        assert_true(hall->reverb.rt60[AT_2_KHZ]
                    > 4 * studio_room_at(studio, vec3(700, 400, 40))->reverb.rt60[AT_2_KHZ]);
        for (size_t i = 0; i < studio->acoustics.rooms.count; i++)
            assert_true(studio->acoustics.rooms.items[i].volume >= 64 * 64 * 64);
        assert_int_equal(sketch_diagnostic_count(studio->sketch, "missing_portals"), without);
    }
}

static void overrides_change_only_what_they_name_and_reach(void **state)
{
    Studio *studio = two_rooms(state);
    studio_place(studio, "env_acoustic_override", vec3(256, 256, 200),
                 "'rt60' '99' 'wet' '-1' 'openness' '0.5'");
    studio_place(studio, "env_acoustic_override", vec3(700, 400, 40),
                 "'radius' '400' 'predelay' '0.01'");
    studio_listen(studio, true);
    const Room *hall = studio_room_at(studio, vec3(256, 256, 200)),
               *side = studio_room_at(studio, vec3(700, 400, 40));
    assert_int_equal(hall->flags, ROOM_OVERRIDE | ROOM_OUTDOOR);
    assert_true(hall->reverb.rt60[3] == 20 && side->reverb.rt60[3] < 1);
    assert_near(hall->reverb.wet, 0.6, 0.001);
    assert_near(hall->reverb.predelay, 0.01, 0.001);
    assert_near(side->reverb.predelay, 0.01, 0.001);
}

static void any_number_of_threads_gives_the_same_bytes(void **state)
{
    Studio *studio = two_rooms(state);
    studio_option(studio, "threads", "1");
    studio_listen(studio, true);
    Bytes alone = studio->kbsp.lumps[LUMP_ACOUSTICS];
    studio_option(studio, "threads", "5");
    studio_listen(studio, true);
    assert_true(bytes_equal(alone, studio->kbsp.lumps[LUMP_ACOUSTICS]));
}

static void portals_that_lie_elsewhere_are_refused(void **state)
{
    Studio *studio = two_rooms(state);
    Sketch *sketch = studio->sketch;
    sketch_cleave(sketch);
    const char *portals =
        arena_printf(studio->arena, "VPRT1\n%u\n1\n3 0 1 (9000 0 0) (9000 0 9) (9000 9 0)\n",
                     sketch->level.cluster_count);
    ResonanceInput input = {sketch->out.geometry, bytes_of_text(portals), "other.kprt"};
    Bytes heard;
    assert_false(resonance_run(&sketch->job, &input, &heard, &sketch->err));
    assert_string_equal(sketch->err.code, "stale_portals");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(a_path_of_200_between_default_walls_rings_for_3_20_seconds),
        STUDIO_TEST(a_box_of_two_materials_has_eyrings_time),
        STUDIO_TEST(a_yard_is_outdoors_and_dry),
        STUDIO_TEST(a_pool_is_a_room_of_its_own_whose_surface_reflects),
        STUDIO_TEST(doors_and_detail_are_heard_but_triggers_are_not),
        STUDIO_TEST(listeners_stand_clear_of_detail),
        STUDIO_TEST(slanted_leaves_count_their_true_volume),
        STUDIO_TEST(unlike_rooms_stay_apart_with_or_without_portals),
        STUDIO_TEST(overrides_change_only_what_they_name_and_reach),
        STUDIO_TEST(portals_that_lie_elsewhere_are_refused),
        STUDIO_TEST(any_number_of_threads_gives_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
