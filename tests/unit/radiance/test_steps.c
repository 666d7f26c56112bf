/* Radiance's steps as a live editor uses them: over a part, cancelled, and again and again. */
#include "base/text.h"
#include "compilers/radiance/radiance.h"
#include "tests/unit/support/studio.h"

#include <malloc.h>
#include <stdatomic.h>

static const char *const TARGETS[] = {"kerosene", "quake", "goldsrc", "quake3", "qfusion"};

/* Two rooms, far apart along X, each with a pillar and a lamp. */
static const char WEST_LAMP[] = "-1100 0 100", EAST_LAMP[] = "1100 0 100";
static const char WEST_MOVED[] = "-950 70 60", EAST_MOVED[] = "950 -70 60";

static Vec3 point_of(const char *text)
{
    Vec3 point;
    assert_int_equal(text_numbers(text, point.at, 3), 3);
    return point;
}

static void cleave_rooms(Studio *studio, const char *west_lamp)
{
    sketch_restart(studio->sketch);
    studio_world(studio, "'_dirt' '1' '_bouncestyled' '1'");
    studio_room(studio, "-1152 -128 0 -896 128 128", "floor", "rock", "rock");
    studio_room(studio, "896 -128 0 1152 128 128", "floor", "rock", "rock");
    studio_box(studio, "-1040 -16 0 -1008 16 128", "rock");
    studio_model(studio, "func_wall", "", "1008 -16 -8 1040 16 64", "rock");
    studio_place(studio, "light", point_of(west_lamp), "'light' '250' '_color' '1 0.5 0.2'");
    studio_place(studio, "light", point_of(EAST_LAMP), "'light' '250' 'style' '2'");
    sketch_cleave(studio->sketch);
}

static Studio *two_rooms(void **state, const char *target, const char *bounces)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE);
    studio_option(studio, "target", target);
    studio_option(studio, "bounces", bounces);
    cleave_rooms(studio, WEST_LAMP);
    return studio;
}

static RadianceInput input_of(const Studio *studio)
{
    const CleaveOutput *out = &studio->sketch->out;
    return (RadianceInput){out->geometry, out->surfaces, .entities = out->entities};
}

static Radiance *prepared(Studio *studio)
{
    RadianceInput input = input_of(studio);
    Radiance *radiance;
    assert_int_equal(
        radiance_prepare(&studio->sketch->job, &input, &radiance, &studio->sketch->err),
        RADIANCE_DONE);
    return radiance;
}

static RadianceOutput encoded(Studio *studio, Radiance *radiance, const RadiancePart *part)
{
    RadianceOutput out;
    assert_int_equal(
        radiance_encode(&studio->sketch->job, radiance, part, &out, &studio->sketch->err),
        RADIANCE_DONE);
    return out;
}

static RadianceOutput lit(Studio *studio, Radiance *radiance, const RadiancePart *part)
{
    assert_int_equal(radiance_direct(&studio->sketch->job, radiance, part), RADIANCE_DONE);
    assert_int_equal(radiance_bounce(&studio->sketch->job, radiance, part), RADIANCE_DONE);
    return encoded(studio, radiance, part);
}

static bool same_bytes(Bytes a, Bytes b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static bool same_output(RadianceOutput a, RadianceOutput b)
{
    return same_bytes(a.lighting, b.lighting) && same_bytes(a.lit, b.lit);
}

static PairList *keys_at(const EntityList *entities, const char *origin)
{
    for (size_t i = 0; i < entities->count; i++) {
        Vec3 own;
        if (pairs_vector(&entities->items[i].pairs, "origin", &own)
            && vec3_distance(own, point_of(origin)) == 0)
            return &entities->items[i].pairs;
    }
    fail_msg("no entity is at %s", origin);
    return &entities->items[0].pairs;
}

static RadiancePart set_key(Studio *studio, Radiance *radiance, const char *origin, const char *key,
                            const char *value)
{
    EntityList entities = radiance_entities(studio->arena, radiance);
    pairs_set(studio->arena, keys_at(&entities, origin), key, value);
    RadiancePart changed = {0};
    assert_int_equal(radiance_set_lights(&studio->sketch->job, radiance, &entities, &changed,
                                         &studio->sketch->err),
                     RADIANCE_DONE);
    return changed;
}

/* A build of the same rooms, from a source in which the west lamp is elsewhere. */
static RadianceOutput built_with_west_lamp_at(Studio *studio, const char *origin)
{
    Sketch *sketch = studio->sketch;
    cleave_rooms(studio, origin);
    RadianceInput input = input_of(studio);
    RadianceOutput out;
    assert_true(radiance_run(&sketch->job, &input, &out, &sketch->err));
    return out;
}

/* The job is asked for each item of work, so the count of asks also measures work. */
typedef struct {
    atomic_uint asks;
    unsigned cancel_at; /* 0 for never */
} Watch;

static bool count_ask(void *context)
{
    Watch *watch = context;
    return ++watch->asks == watch->cancel_at;
}

static Job watched(const Studio *studio, Watch *watch)
{
    Job job = studio->sketch->job;
    job.is_cancelled = count_ask;
    job.cancel_context = watch;
    return job;
}

static void relighting_a_moved_lamps_reach_gives_a_fresh_bakes_bytes(void **state)
{
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Studio *studio = two_rooms(state, TARGETS[i], "0");
        Radiance *radiance = prepared(studio);
        Watch whole = {0}, part = {0};
        Job job = watched(studio, &whole);
        assert_int_equal(radiance_direct(&job, radiance, &RADIANCE_EVERYTHING), RADIANCE_DONE);
        RadianceOutput before = encoded(studio, radiance, &RADIANCE_EVERYTHING);

        RadiancePart changed = set_key(studio, radiance, WEST_LAMP, "origin", WEST_MOVED);
        job = watched(studio, &part);
        assert_int_equal(radiance_direct(&job, radiance, &changed), RADIANCE_DONE);
        RadianceOutput after = encoded(studio, radiance, &changed);
        radiance_destroy(radiance);
        assert_true(part.asks < whole.asks * 2 / 3);
        assert_false(same_output(after, before));
        assert_true(same_output(after, built_with_west_lamp_at(studio, WEST_MOVED)));
    }
}

static void what_lies_outside_the_part_is_untouched(void **state)
{
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Studio *studio = two_rooms(state, TARGETS[i], "0");
        Radiance *radiance = prepared(studio);
        lit(studio, radiance, &RADIANCE_EVERYTHING);
        RadiancePart west = set_key(studio, radiance, WEST_LAMP, "origin", WEST_MOVED);
        RadiancePart east = set_key(studio, radiance, EAST_LAMP, "origin", EAST_MOVED);
        RadianceOutput west_only = lit(studio, radiance, &west),
                       both = lit(studio, radiance, &east);
        assert_true(same_output(both, lit(studio, radiance, &RADIANCE_EVERYTHING)));
        radiance_destroy(radiance);
        assert_false(same_output(west_only, both));
        assert_true(same_output(west_only, built_with_west_lamp_at(studio, WEST_MOVED)));
    }
}

static void a_part_may_be_a_set_of_faces(void **state)
{
    Studio *studio = two_rooms(state, "kerosene", "0");
    Radiance *radiance = prepared(studio);
    lit(studio, radiance, &RADIANCE_EVERYTHING);
    set_key(studio, radiance, WEST_LAMP, "origin", WEST_MOVED);
    set_key(studio, radiance, EAST_LAMP, "origin", EAST_MOVED);
    const Level *level = &studio->sketch->level;
    RadiancePart west = {0};
    for (uint32_t i = 0; i < level->faces.count; i++)
        if (winding_centre(level_face_winding(studio->arena, level, &level->faces.items[i])).x < 0)
            LIST_PUSH(studio->arena, &west.faces, i);
    RadianceOutput out = lit(studio, radiance, &west);
    radiance_destroy(radiance);
    assert_true(same_output(out, built_with_west_lamp_at(studio, WEST_MOVED)));
}

static void a_face_that_gains_and_loses_a_style_ends_as_it_began(void **state)
{
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Studio *studio = two_rooms(state, TARGETS[i], "0");
        Radiance *radiance = prepared(studio);
        RadianceOutput first = lit(studio, radiance, &RADIANCE_EVERYTHING);
        EntityList own = radiance_entities(studio->arena, radiance),
                   more = radiance_entities(studio->arena, radiance);
        Entity lamp = {0};
        pairs_set(studio->arena, &lamp.pairs, "classname", "light");
        pairs_set(studio->arena, &lamp.pairs, "origin", WEST_MOVED);
        pairs_set(studio->arena, &lamp.pairs, "style", "5");
        LIST_PUSH(studio->arena, &more, lamp);
        for (int round = 0; round < 2; round++) {
            RadiancePart changed = {0};
            assert_int_equal(radiance_set_lights(&studio->sketch->job, radiance,
                                                 round ? &own : &more, &changed,
                                                 &studio->sketch->err),
                             RADIANCE_DONE);
            assert_int_equal(changed.boxes.count, 1);
            assert_int_equal(same_output(lit(studio, radiance, &changed), first), round);
        }
        radiance_destroy(radiance);
    }
}

static void a_change_that_is_no_lamps_says_how_far_it_reaches(void **state)
{
    Studio *studio = two_rooms(state, "quake", "0");
    Radiance *radiance = prepared(studio);
    RadiancePart changed = set_key(studio, radiance, WEST_LAMP, "message", "hello");
    assert_true(!changed.is_everything && !changed.boxes.count);

    EntityList entities = radiance_entities(studio->arena, radiance);
    pairs_set(studio->arena, &entities.items[0].pairs, "_minlight", "20");
    assert_int_equal(radiance_set_lights(&studio->sketch->job, radiance, &entities, &changed,
                                         &studio->sketch->err),
                     RADIANCE_NEEDS_PREPARE);
    radiance_destroy(radiance);
}

/* Quake 3's fallback sky changes the direct light that later passes read. */
static void a_sky_that_fills_can_be_gathered_twice_and_a_sun_reaches_everything(void **state)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE3);
    studio_option(studio, "target", "quake3");
    studio_option(studio, "bounces", "1");
    studio_room(studio, "-256 -256 0 256 256 128", "floor", "rock", "skies/day");
    studio_place(studio, "light", vec3(200, 0, 32), "'light' '20' 'target' 'spot'");
    studio_place(studio, "info_null", vec3(200, 0, 8), "'targetname' 'spot'");
    sketch_cleave(studio->sketch);
    Radiance *radiance = prepared(studio);
    RadianceOutput first = lit(studio, radiance, &RADIANCE_EVERYTHING);
    assert_int_equal(radiance_bounce(&studio->sketch->job, radiance, &RADIANCE_EVERYTHING),
                     RADIANCE_DONE);
    assert_true(same_output(encoded(studio, radiance, &RADIANCE_EVERYTHING), first));
    assert_true(set_key(studio, radiance, "200 0 32", "_sun", "1").is_everything);
    radiance_destroy(radiance);
}

typedef enum { STEP_DIRECT, STEP_BOUNCE, STEP_ENCODE, STEP_COUNT } Step;

static RadianceStatus run_step(Job job, Radiance *radiance, Step step, RadianceOutput *out)
{
    Error err;
    if (step == STEP_ENCODE)
        return radiance_encode(&job, radiance, &RADIANCE_EVERYTHING, out, &err);
    return (step == STEP_DIRECT ? radiance_direct : radiance_bounce)(&job, radiance,
                                                                     &RADIANCE_EVERYTHING);
}

static void a_cancelled_step_reruns_to_the_same_bytes(void **state)
{
    enum { PLACES = 7 };
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Studio *studio = two_rooms(state, TARGETS[i], "2");
        Radiance *radiance = prepared(studio);
        Watch whole[STEP_COUNT] = {0};
        RadianceOutput expected, out;
        for (Step step = 0; step < STEP_COUNT; step++)
            assert_int_equal(run_step(watched(studio, &whole[step]), radiance, step, &expected),
                             RADIANCE_DONE);
        radiance_destroy(radiance);

        radiance = prepared(studio);
        for (Step step = 0; step < STEP_COUNT; step++) {
            for (unsigned place = 0; place < PLACES; place++) {
                Watch watch = {.cancel_at = 1 + whole[step].asks * place / PLACES};
                assert_int_equal(run_step(watched(studio, &watch), radiance, step, &out),
                                 RADIANCE_CANCELLED);
                /* The state is usable meanwhile. */
                if (step != STEP_ENCODE)
                    encoded(studio, radiance, &RADIANCE_EVERYTHING);
            }
            assert_int_equal(run_step(studio->sketch->job, radiance, step, &out), RADIANCE_DONE);
        }
        radiance_destroy(radiance);
        assert_true(same_output(out, expected));
    }
}

static void cancelling_leaves_the_rest_of_the_work_undone(void **state)
{
    Studio *studio = two_rooms(state, "quake", "0");
    studio_option(studio, "threads", "1");
    Radiance *radiance = prepared(studio);
    RadianceOutput dark = encoded(studio, radiance, &RADIANCE_EVERYTHING), out;
    /* The first ask is for a block, and the second for its first batch. */
    assert_int_equal(
        run_step(watched(studio, &(Watch){.cancel_at = 2}), radiance, STEP_DIRECT, &out),
        RADIANCE_CANCELLED);
    assert_true(same_output(encoded(studio, radiance, &RADIANCE_EVERYTHING), dark));
    assert_false(same_output(lit(studio, radiance, &RADIANCE_EVERYTHING), dark));
    radiance_destroy(radiance);
}

static size_t bytes_in_use(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

static void a_cancelled_prepare_gives_nothing(void **state)
{
    Studio *studio = two_rooms(state, "kerosene", "0");
    RadianceInput input = input_of(studio);
    Radiance *radiance;
    Watch whole = {0};
    Job job = watched(studio, &whole);
    assert_int_equal(radiance_prepare(&job, &input, &radiance, &studio->sketch->err),
                     RADIANCE_DONE);
    radiance_destroy(radiance);
    for (unsigned ask = 1; ask <= whole.asks; ask++) {
        job = watched(studio, &(Watch){.cancel_at = ask});
        assert_int_equal(radiance_prepare(&job, &input, &radiance, &studio->sketch->err),
                         RADIANCE_CANCELLED);
        assert_null(radiance);
    }
}

static void edit_and_relight(Studio *studio, Radiance *radiance, unsigned round)
{
    ArenaMark mark = arena_mark(studio->arena);
    RadiancePart changed = set_key(studio, radiance, round % 2 ? WEST_MOVED : WEST_LAMP, "origin",
                                   round % 2 ? WEST_LAMP : WEST_MOVED);
    RadianceOutput out;
    run_step(watched(studio, &(Watch){.cancel_at = 1 + 7 * round}), radiance, STEP_BOUNCE, &out);
    lit(studio, radiance, &changed);
    arena_rewind(studio->arena, mark);
}

static void memory_does_not_grow_with_reruns(void **state)
{
    enum { WARM_UP = 6, ROUNDS = 40 };
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Studio *studio = two_rooms(state, TARGETS[i], "1");
        studio_option(studio, "threads", "1");
        studio->sketch->job.sink = NULL; /* it keeps every event */
        size_t at_first = bytes_in_use(), warm = 0;
        Radiance *radiance = prepared(studio);
        lit(studio, radiance, &RADIANCE_EVERYTHING);
        for (unsigned round = 0; round < ROUNDS; round++) {
            edit_and_relight(studio, radiance, round);
            warm = round < WARM_UP ? bytes_in_use() : warm;
        }
        size_t at_last = bytes_in_use();
        radiance_destroy(radiance);
        if (warm == at_first) {
            print_message("this allocator, a sanitizer's perhaps, gives no statistics\n");
            skip();
        }
        assert_in_range(at_last, 0, warm);
    }
}

static void another_stage_may_use_the_pool_between_steps(void **state)
{
    Studio *studio = two_rooms(state, "kerosene", "1");
    Radiance *radiance = prepared(studio);
    RadianceOutput built = built_with_west_lamp_at(studio, WEST_LAMP);
    assert_true(same_output(lit(studio, radiance, &RADIANCE_EVERYTHING), built));
    radiance_destroy(radiance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDIO_TEST(relighting_a_moved_lamps_reach_gives_a_fresh_bakes_bytes),
        STUDIO_TEST(what_lies_outside_the_part_is_untouched),
        STUDIO_TEST(a_part_may_be_a_set_of_faces),
        STUDIO_TEST(a_face_that_gains_and_loses_a_style_ends_as_it_began),
        STUDIO_TEST(a_change_that_is_no_lamps_says_how_far_it_reaches),
        STUDIO_TEST(a_sky_that_fills_can_be_gathered_twice_and_a_sun_reaches_everything),
        STUDIO_TEST(a_cancelled_step_reruns_to_the_same_bytes),
        STUDIO_TEST(cancelling_leaves_the_rest_of_the_work_undone),
        STUDIO_TEST(a_cancelled_prepare_gives_nothing),
        STUDIO_TEST(memory_does_not_grow_with_reruns),
        STUDIO_TEST(another_stage_may_use_the_pool_between_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
