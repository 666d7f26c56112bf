/* Recipes compiled for real, and probed as a player would meet them. */
#include "base/file.h"
#include "tests/unit/recipe/yard.h"
#include "tests/unit/support/scenes.h"

/* A point of a recipe, in a level. */
static Vec3 at(double x, double y, double z)
{
    return vec3_scale(vec3(z, x, y), 1 / 0.0254);
}

/* A wall along X with a doorway in the middle, and a post at x = 6. */
static void compile_gate(Sketch *sketch, const char *wall_collision, const char *post_collision)
{
    Yard yard = {0};
    const char *text = arena_printf(
        &sketch->arena,
        "(id: \"r\", materials: {\"wall\": \"town:stone\", \"jamb\": \"town:oak\"}, parts: [(id: "
        "\"p\", sockets: [], elements: [(id: \"wall\", material_slot: \"wall\", collision: %s, "
        "geometry: (shape: Difference(solid: %s, cutters: [%s]), pose: " NO_POSE ")), (id: "
        "\"post\", material_slot: \"wall\", collision: %s, geometry: %s)])], instances: [(id: "
        "\"i\", part: \"p\", materials: {}, pose: " NO_POSE ")])",
        wall_collision, box_text(&yard, vec3(0, 0, 0), vec3(4, 3, 0.5), ""),
        box_text(&yard, vec3(1, -1, -1), vec3(2, 3.5, 3), "cut_slot: Some(\"jamb\")"),
        post_collision, box_text(&yard, vec3(6, 0, 0), vec3(0.5, 3, 0.5), ""));
    yard_clear(&yard);
    if (!sketch_try_source(sketch, "gate.ron", bytes_of_text(text)))
        fail_msg("%s", sketch->err.message);
}

static bool walks(const Sketch *sketch, Vec3 from, Vec3 to)
{
    return probe_sweep(&sketch->level, player_box(), from, to, MASK_PLAYER) == 1;
}

static bool passes_at(const Sketch *sketch, double x)
{
    return walks(sketch, at(x, 0.1, 2), at(x, 0.1, -2));
}

static void a_cut_face_takes_its_own_material(void **state)
{
    compile_gate(*state, "None", "None");
    assert_string_equal(material_seen(*state, at(0.5, 1, 2), at(0, 0, -0.0254)), "town/stone");
    assert_string_equal(material_seen(*state, at(2, 1, 0.25), at(0.0254, 0, 0)), "town/oak");
}

static void a_recipe_that_declares_no_collision_collides_as_it_is_drawn(void **state)
{
    compile_gate(*state, "None", "None");
    assert_true(passes_at(*state, 2));
    assert_false(passes_at(*state, 0.5));
    assert_false(passes_at(*state, 6.25));
}

static void a_proxy_fills_the_doorway_and_none_stops_nobody(void **state)
{
    for (int i = 0; i < 2; i++) {
        compile_gate(*state, i ? "Hull" : "Bounds", "None");
        assert_false(passes_at(*state, 2));
        assert_true(passes_at(*state, 6.25));
        Vec3 post = at(6.25, 1, 0.25), doorway = at(2, 1, 0.25);
        assert_true(contents_at(*state, post.x, post.y, post.z) & MASK_LIGHT);
        assert_false(contents_at(*state, doorway.x, doorway.y, doorway.z) & MASK_LIGHT);
    }
}

static void exact_collision_overrules_the_recipe(void **state)
{
    Sketch *sketch = *state;
    sketch->options.collision = COLLISION_EXACT;
    compile_gate(sketch, "Bounds", "None");
    assert_true(passes_at(sketch, 2));
    assert_false(passes_at(sketch, 6.25));
}

static void compile_house(Sketch *sketch)
{
    Bytes house;
    assert_true(file_read(&sketch->arena, "examples/house.ron", &house, &sketch->err));
    assert_true(sketch_try_source(sketch, "house.ron", house));
}

static void a_player_walks_from_the_garden_to_the_upper_floor(void **state)
{
    static const double WAY[][3] = {
        {4, 0.25, 9},    {4, 0.25, 3.6},    {6.5, 0.25, 3.6}, {0.8, 0.25, 3.6}, {0.8, 0.25, 0.9},
        {0.8, 0.3, 0.9}, {1.05, 0.45, 0.9}, {5, 3.27, 0.9},   {7, 3.27, 0.9},   {7, 3.27, 4}};
    compile_house(*state);
    for (size_t i = 1; i < COUNT_OF(WAY); i++)
        if (!walks(*state, at(WAY[i - 1][0], WAY[i - 1][1], WAY[i - 1][2]),
                   at(WAY[i][0], WAY[i][1], WAY[i][2])))
            fail_msg("stopped before point %zu", i);
    assert_false(walks(*state, at(3.5, 2.2, 0.9), at(3.5, 1, 0.9))); /* the stairs do hold */
    assert_watertight(*state, at(3, 1.5, 3));
}

static const char *some_log(Yard *yard)
{
    Buffer log = {.arena = &yard->arena};
    buffer_text(&log, "[");
    for (int i = 0; i < 6; i++) {
        Pose pose = some_pose(yard);
        pose.shift = point_in(yard, (Box){vec3(-1, 0, -1), vec3(8, 7, 6)});
        buffer_printf(
            &log,
            "(solid: (shape: %s, pose: " NO_POSE "), pose: %s, slot: \"stone\", collapse: %s),",
            i % 2 ? "Cuboid(size: (5, 2, 3))" : "Cylinder(radius: 1.5, height: 3, segments: 12)",
            pose_text(yard, pose), one_of(yard, 2) ? "true" : "false");
    }
    buffer_text(&log, "]");
    return buffer_string(&log);
}

static double volume_reported(const Sketch *sketch, bool with_debris)
{
    json_t *list =
        json_loadb((const char *)sketch->out.recipes.data, sketch->out.recipes.size, 0, NULL);
    json_t *building = json_array_get(list, 0), *debris = json_object_get(building, "debris");
    double volume = json_number_value(json_object_get(building, "volume"));
    for (size_t i = 0; with_debris && i < json_array_size(debris); i++) {
        json_t *lump = json_array_get(debris, i);
        if (!text_equal(json_string_value(json_object_get(lump, "kind")), "hanging"))
            volume += json_number_value(json_object_get(lump, "volume"));
    }
    json_decref(list);
    return volume;
}

static void damage_replays_to_the_same_bytes_and_loses_no_volume(void **state)
{
    Sketch *sketch = *state;
    compile_house(sketch);
    double whole = volume_reported(sketch, false);
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Yard yard = {.random = seed};
        sketch_file(sketch, "house.damage.ron", bytes_of_text(some_log(&yard)));
        yard_clear(&yard);
        compile_house(sketch);
        CleaveOutput first = sketch->out;
        assert_true(volume_reported(sketch, false) < whole - 0.1);
        assert_close(volume_reported(sketch, true), whole, 1e-4);
        assert_int_equal(probe_holes(&sketch->arena, &sketch->level, at(3, 1.5, 3), 2000), 0);

        Pool *pool = sketch->job.pool;
        sketch->job.pool = pool_create(&sketch->arena, 1);
        compile_house(sketch);
        pool_destroy(sketch->job.pool);
        sketch->job.pool = pool;
        assert_true(bytes_equal(first.geometry, sketch->out.geometry));
        assert_true(bytes_equal(first.recipes, sketch->out.recipes));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(a_cut_face_takes_its_own_material),
        SKETCH_TEST(a_recipe_that_declares_no_collision_collides_as_it_is_drawn),
        SKETCH_TEST(a_proxy_fills_the_doorway_and_none_stops_nobody),
        SKETCH_TEST(exact_collision_overrules_the_recipe),
        SKETCH_TEST(a_player_walks_from_the_garden_to_the_upper_floor),
        SKETCH_TEST(damage_replays_to_the_same_bytes_and_loses_no_volume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
