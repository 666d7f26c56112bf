/* Who sees whom, in floor plans drawn as text. */
#include "compilers/core/rays/sampling.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/portal_file.h"
#include "compilers/umbra/flow.h"
#include "compilers/umbra/flow_order.h"
#include "compilers/umbra/pvs.h"
#include "compilers/umbra/sample_lines.h"
#include "compilers/umbra/umbra.h"
#include "tests/unit/support/scenes.h"

enum { CELL = 64 };

/* `#` is rock, `G` a grate, and a small letter a mark. Rows run along -Y. */
static Vec3 centre_of(const char *plan, const char *cell)
{
    size_t stride = strcspn(plan, "\n") + 1, row = (size_t)(cell - plan) / stride,
           column = (size_t)(cell - plan) % stride;
    return vec3(((double)column + 0.5) * CELL, -((double)row + 0.5) * CELL, CELL / 2.0);
}

static void draw_plan(Sketch *sketch, const char *plan)
{
    Box inside = box_empty();
    for (const char *cell = plan; *cell; cell++) {
        Box box = box_grown((Box){centre_of(plan, cell), centre_of(plan, cell)}, CELL / 2.0);
        inside = *cell == '\n' ? inside : box_union(inside, box);
        if (*cell == '#' || *cell == 'G')
            sketch_box(sketch, box, *cell == '#' ? WALL : "bars");
        else if (*cell >= 'a')
            sketch_point(sketch, "info_player_start", centre_of(plan, cell), "");
    }
    sketch_room(sketch, inside, WALL, 0);
}

static void compile(Sketch *sketch)
{
    sketch_cleave(sketch);
    sketch_umbra(sketch);
}

static bool mark_sees(const Sketch *sketch, const char *plan, char from, char to)
{
    return sketch_sees(sketch, centre_of(plan, strchr(plan, from)),
                       centre_of(plan, strchr(plan, to)));
}

static bool mark_hears(Sketch *sketch, const char *plan, char from, char to)
{
    Visibility build = sketch->visibility;
    sketch->visibility.visible = build.audible;
    bool hears = mark_sees(sketch, plan, from, to);
    sketch->visibility = build;
    return hears;
}

static const char SWITCHBACK[] = "a##.c.##...\n"
                                 ".##.#.##.#.\n"
                                 ".##.#.##.#.\n"
                                 ".m..#....#b\n";

static void a_switchback_hides_its_far_end_and_muffles_it(void **state)
{
    draw_plan(*state, SWITCHBACK);
    compile(*state);
    assert_true(mark_sees(*state, SWITCHBACK, 'a', 'm'));
    assert_false(mark_sees(*state, SWITCHBACK, 'a', 'c'));
    assert_true(mark_hears(*state, SWITCHBACK, 'm', 'c'));
    assert_false(mark_hears(*state, SWITCHBACK, 'a', 'b'));
}

static void full_flow_hides_what_the_rough_pass_keeps(void **state)
{
    static const char STAIRS[] = "a.......#########\n"
                                 "#######.#########\n"
                                 "#######.#########\n"
                                 "#######.......###\n"
                                 "#############.###\n"
                                 "#############.###\n"
                                 "#############...b\n";
    Sketch *sketch = *state;
    draw_plan(sketch, STAIRS);
    compile(sketch);
    assert_false(mark_sees(sketch, STAIRS, 'a', 'b'));
    sketch->options.quality = QUALITY_FAST;
    sketch_umbra(sketch);
    assert_true(mark_sees(sketch, STAIRS, 'a', 'b'));
}

static void a_grate_in_a_doorway_hides_nothing(void **state)
{
    static const char PLAN[] = "...#...\n"
                               ".a.G.b.\n"
                               "...#...\n";
    sketch_file(*state, "materials/bars.kmat", bytes_of_text("lit { $alphatest 1 }"));
    draw_plan(*state, PLAN);
    compile(*state);
    assert_true(mark_sees(*state, PLAN, 'a', 'b') && mark_sees(*state, PLAN, 'b', 'a'));
}

static void draw_hint(Sketch *sketch, double x)
{
    sketch_painted_box(sketch, box_of(x, -CELL, 0, x + 8, 0, CELL),
                       (const char *[]){"tools/hint", "tools/skip", "tools/skip", "tools/skip",
                                        "tools/skip", "tools/skip"});
}

static void hints_split_a_corridor_and_hide_nothing(void **state)
{
    static const char PLAN[] = "a....b\n";
    static const double GAPS[] = {0.01, 0.05, 0.125};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(GAPS); i++) {
        sketch_restart(sketch);
        draw_plan(sketch, PLAN);
        draw_hint(sketch, 200.3);
        draw_hint(sketch, 200.3 + GAPS[i]);
        compile(sketch);
        assert_true(sketch->level.cluster_count >= 2);
        assert_true(mark_sees(sketch, PLAN, 'a', 'b') && mark_sees(sketch, PLAN, 'b', 'a'));
    }
}

static Visibility pvs_of(Sketch *sketch, const Kernels *kernels, const Portals *portals)
{
    PortalGraph graph = portal_graph_build(&sketch->arena, sketch->job.pool, kernels, portals);
    Visibility visibility = pvs_compute(&sketch->job, &graph, false);
    pvs_add_audible(&sketch->job, kernels, &visibility);
    return visibility;
}

/* Portals across a corridor at the given places, each between cluster i and i + 1. */
static Portals corridor(Arena *arena, const double *places, const double *offsets, uint32_t count)
{
    Portals portals = {count + 1};
    for (uint32_t i = 0; i < count; i++) {
        Box box = box_of(0, offsets[i], 0, places[i], offsets[i] + 64, 64);
        LIST_PUSH(arena, &portals.portals,
                  (Portal){{i + 1, i}, winding_of_plane(arena, box_side(box, 1), box)});
    }
    return portals;
}

static void flow_stays_exact_hundreds_of_portals_deep(void **state)
{
    enum { COUNT = 300 };
    Sketch *sketch = *state;
    double places[COUNT], offsets[COUNT] = {[COUNT - 1] = 200};
    for (int i = 0; i < COUNT; i++)
        places[i] = 16 * i;
    Portals portals = corridor(&sketch->arena, places, offsets, COUNT);
    Visibility visibility = pvs_of(sketch, kernels_best(), &portals);
    assert_true(visibility_sees(&visibility, 0, COUNT - 1));
    assert_false(visibility_sees(&visibility, 0, COUNT));
}

static void sight_crosses_a_cluster_without_thickness(void **state)
{
    Sketch *sketch = *state;
    Portals portals =
        corridor(&sketch->arena, (double[]){0, 100, 100.001, 100.002, 200}, (double[5]){0}, 5);
    Visibility visibility = pvs_of(sketch, kernels_best(), &portals);
    for (int32_t i = 0; i < 36; i++)
        assert_true(visibility_sees(&visibility, i / 6, i % 6));
}

static void a_portal_of_many_corners_still_lets_sight_through(void **state)
{
    Sketch *sketch = *state;
    Portals portals =
        corridor(&sketch->arena, (double[]){0, 100, 110, 200}, (double[]){0, 0, 0, 900}, 4);
    Vec3 round[100];
    for (int i = 0; i < 100; i++)
        round[i] = vec3(100, 32 + 30 * sin(i * M_PI / 50), 32 + 30 * cos(i * M_PI / 50));
    portals.portals.items[1].winding = (Winding){round, 100};
    Visibility visibility = pvs_of(sketch, kernels_best(), &portals);
    assert_true(visibility_sees(&visibility, 0, 3));
    assert_false(visibility_sees(&visibility, 0, 4));
}

static void two_clusters_share_one_portal_that_looks_into_the_first(void **state)
{
    Sketch *sketch = *state;
    draw_plan(sketch, "a.........\n"
                      ".#..#..#..\n"
                      "..........\n"
                      "..#..#..#.\n"
                      "..........\n");
    sketch_cleave(sketch);
    Portals portals;
    assert_true(portal_file_read(&sketch->arena, FORMAT_KBSP, "", sketch->out.portals, &portals,
                                 &sketch->err));
    for (size_t i = 0; i < portals.portals.count; i++) {
        const Portal *portal = &portals.portals.items[i];
        Vec3 ahead = vec3_add(winding_centre(portal->winding),
                              vec3_unit(winding_area_vector(portal->winding)));
        assert_int_equal(sketch->level.leaves.items[level_leaf_at(&sketch->level, ahead)].cluster,
                         portal->clusters[0]);
        for (size_t k = 0; k < i; k++)
            assert_memory_not_equal(portal->clusters, portals.portals.items[k].clusters,
                                    sizeof portal->clusters);
    }
    assert_true(portals.portals.count
                >= portals.cluster_count); /* control: the pillars make loops */
}

static void portals_of_another_level_are_refused(void **state)
{
    Sketch *sketch = *state;
    draw_plan(sketch, SWITCHBACK);
    sketch_cleave(sketch);
    CleaveOutput first = sketch->out;
    sketch_restart(sketch);
    sketch->transform.shift = vec3(100, 0, 0);
    draw_plan(sketch, SWITCHBACK);
    sketch_cleave(sketch);
    Bytes strangers[] = {sketch->out.portals, bytes_of_text("VPRT1\n1\n0\n")}, unused;
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        assert_false(umbra_run(&sketch->job, &(UmbraInput){first.geometry, strangers[i], "a.kprt"},
                               &unused, &sketch->err));
        assert_string_equal(sketch->err.code, "stale_portals");
        assert_string_equal(sketch->err.file, "a.kprt");
    }
}

static Portals cleaved_portals(Sketch *sketch)
{
    sketch_cleave(sketch);
    Portals portals;
    assert_true(portal_file_read(&sketch->arena, FORMAT_KBSP, "", sketch->out.portals, &portals,
                                 &sketch->err));
    return portals;
}

static Portals tilted_slabs(Sketch *sketch)
{
    uint64_t random = 3;
    draw_room(sketch, 0);
    for (int i = 0; i < 12; i++) {
        sketch->transform =
            transform_of(vec3(1, 1, 1), vec3_scale(probe_random_direction(&random), 180),
                         vec3_along(vec3(150, 150, 150), probe_random_direction(&random), 90));
        sketch_box(sketch, box_of(-50, -50, -4, 50, 50, 4), WALL);
    }
    return cleaved_portals(sketch);
}

static void every_kernel_set_gives_the_same_bits(void **state)
{
    Sketch *sketch = *state;
    if (!kernels_avx2()) {
        print_message("skipped: this CPU runs only the portable kernels\n");
        skip();
    }
    Portals portals = tilted_slabs(sketch);
    Visibility plain = pvs_of(sketch, kernels_portable(), &portals);
    Visibility vector = pvs_of(sketch, kernels_avx2(), &portals);
    assert_true(plain.cluster_count > 100);
    assert_memory_equal(plain.visible, vector.visible, plain.cluster_count * plain.row_words * 8);
    assert_memory_equal(plain.audible, vector.audible, plain.cluster_count * plain.row_words * 8);
}

/* Lines are the truth that the flow must cover, so the flow is given none to start from. */
static void the_flow_alone_finds_all_that_lines_find_among_tilted_slabs(void **state)
{
    Sketch *sketch = *state;
    Portals portals = tilted_slabs(sketch);
    PortalGraph graph =
        portal_graph_build(&sketch->arena, sketch->job.pool, kernels_best(), &portals);
    size_t words = graph.cluster_count * graph.words;
    uint64_t *flowed = NEW(&sketch->arena, uint64_t, words),
             *lined = NEW(&sketch->arena, uint64_t, words);
    for (uint32_t side = 0; side < 2 * graph.winding_count; side++) {
        const uint32_t *joined = portals.portals.items[side / 2].clusters;
        bits_add(flowed + joined[side % 2] * graph.words, joined[0]);
        bits_add(flowed + joined[side % 2] * graph.words, joined[1]);
        sample_lines_trace(&graph, side / 2, lined);
    }
    flow_all_clusters(&sketch->job, &graph, flowed);
    for (size_t i = 0; i < words; i++)
        assert_int_equal(lined[i] & ~flowed[i], 0);
    assert_in_range(bits_count(flowed, words), bits_count(lined, words) + 1,
                    9 * graph.cluster_count * graph.cluster_count / 10);
    assert_true(bits_count(lined, words) > 10 * (size_t)graph.cluster_count);
}

static void classic_levels_hide_the_far_end_too(void **state)
{
    Sketch *sketch = *state;
    for (int target = TARGET_QUAKE; target <= TARGET_QFUSION; target++) {
        sketch->options.target = target;
        sketch_restart(sketch);
        draw_plan(sketch, SWITCHBACK);
        compile(sketch);
        assert_true(mark_sees(sketch, SWITCHBACK, 'a', 'm'));
        assert_false(mark_sees(sketch, SWITCHBACK, 'a', 'c'));
    }
}

static void a_field_of_pillars_hides_nothing_in_sight_at_any_thread_count(void **state)
{
    Sketch *sketch = *state;
    uint64_t random = 7;
    sketch_room(sketch, box_of(0, 0, 0, 2048, 2048, 128), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(8, 8, 100), "");
    for (int i = 0; i < 90; i++) {
        double x = 32 + floor(1900 * probe_random(&random)),
               y = 32 + floor(1900 * probe_random(&random));
        sketch_box(sketch, box_of(x, y, 0, x + 64, y + 64, i % 3 ? 128 : 64), WALL);
    }
    compile(sketch);
    for (int line = 0; line < 20000; line++) {
        Vec3 from = vec3(2048 * probe_random(&random), 2048 * probe_random(&random),
                         128 * probe_random(&random));
        Vec3 direction = probe_random_direction(&random);
        IndexList clusters = {0};
        probe_look(&sketch->arena, &sketch->level, from,
                   vec3(direction.x, direction.y, direction.z / 16), NULL, &clusters);
        for (size_t i = 1; i < clusters.count; i++)
            assert_true(visibility_sees(&sketch->visibility, (int32_t)clusters.items[0],
                                        (int32_t)clusters.items[i]));
    }
    Bytes on_two = sketch->visibility_file;
    pool_destroy(sketch->job.pool);
    sketch->job.pool = pool_create(&sketch->arena, 1);
    sketch_umbra(sketch);
    assert_true(bytes_equal(on_two, sketch->visibility_file));
}

static const uint64_t *no_row(const void *context, uint32_t cluster)
{
    (void)context, (void)cluster;
    return NULL;
}

static void add_steps(const void *context, uint64_t steps, bool is_end)
{
    *(uint64_t *)context += is_end ? steps : 0;
}

/* Runs every tenth flow with no help, and checks it against the lines. Returns their mean steps. */
static uint64_t steps_of_lone_flows(Sketch *sketch, double *visible_share)
{
    Portals portals = cleaved_portals(sketch);
    PortalGraph graph =
        portal_graph_build(&sketch->arena, sketch->job.pool, kernels_best(), &portals);
    uint64_t *lined = NEW(&sketch->arena, uint64_t, graph.cluster_count * graph.words);
    for (uint32_t winding = 0; winding < graph.winding_count; winding++)
        sample_lines_trace(&graph, winding, lined);
    uint64_t steps = 0, flows = 0, visible = 0;
    for (uint32_t viewer = 0; viewer < graph.cluster_count; viewer += 10, flows++) {
        uint64_t *seen = NEW(&sketch->arena, uint64_t, graph.words);
        bits_add(seen, viewer);
        for (size_t i = 0; i < portals.portals.count; i++)
            for (int side = 0; side < 2; side++)
                if (portals.portals.items[i].clusters[side] == viewer)
                    bits_add(seen, portals.portals.items[i].clusters[!side]);
        flow_from_cluster(&graph, viewer,
                          (OtherFlows){no_row, add_steps, &steps,
                                       bits_count(lined, graph.cluster_count * graph.words)
                                           / graph.cluster_count},
                          &sketch->arena, seen);
        for (size_t word = 0; word < graph.words; word++)
            assert_int_equal(lined[viewer * graph.words + word] & ~seen[word], 0);
        visible += bits_count(seen, graph.words);
    }
    *visible_share = (double)visible / (double)flows / graph.cluster_count;
    return steps / flows;
}

static void a_forest_of_turned_pillars_takes_few_steps(void **state)
{
    Sketch *sketch = *state;
    uint64_t random = 5;
    sketch_room(sketch, box_of(-128, -128, 0, 2816, 2816, 256), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(-100, -100, 100), "");
    for (int i = 0; i < 14 * 14; i++) {
        int column = i % 14, row = i / 14;
        Vec3 place = vec3(192 * column + 80 * probe_random(&random),
                          192 * row + 80 * probe_random(&random), 0);
        sketch->transform =
            transform_of(vec3(1, 1, 1), vec3(0, 90 * probe_random(&random), 0), place);
        sketch_box(sketch, box_of(-24, -24, 0, 24, 24, 128 + i % 3 * 64), WALL);
    }
    double share;
    assert_in_range(steps_of_lone_flows(sketch, &share), 1, 60000);
}

static void a_ball_of_many_sides_hides_its_back_in_few_steps(void **state)
{
    enum { SIDES = 300 };
    Sketch *sketch = *state;
    sketch_room(sketch, box_of(-400, -400, -400, 400, 400, 400), WALL, 0);
    sketch_point(sketch, "info_player_start", vec3(-300, -300, 300), "");
    Vec3 sides[SIDES][3];
    const char *materials[SIDES];
    for (size_t i = 0; i < SIDES; i++) {
        Frame frame = frame_around(spread_on_sphere(i, SIDES));
        sides[i][0] = vec3_scale(frame.z, 200);
        sides[i][1] = vec3_along(sides[i][0], frame.y, 64);
        sides[i][2] = vec3_along(sides[i][0], frame.x, 64);
        materials[i] = WALL;
    }
    sketch_brush(sketch, (const Vec3(*)[3])sides, SIDES, materials);
    double share;
    assert_in_range(steps_of_lone_flows(sketch, &share), 1, 120000);
    assert_true(share < 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(a_switchback_hides_its_far_end_and_muffles_it),
        SKETCH_TEST(full_flow_hides_what_the_rough_pass_keeps),
        SKETCH_TEST(a_grate_in_a_doorway_hides_nothing),
        SKETCH_TEST(hints_split_a_corridor_and_hide_nothing),
        SKETCH_TEST(flow_stays_exact_hundreds_of_portals_deep),
        SKETCH_TEST(sight_crosses_a_cluster_without_thickness),
        SKETCH_TEST(a_portal_of_many_corners_still_lets_sight_through),
        SKETCH_TEST(two_clusters_share_one_portal_that_looks_into_the_first),
        SKETCH_TEST(portals_of_another_level_are_refused),
        SKETCH_TEST(every_kernel_set_gives_the_same_bits),
        SKETCH_TEST(the_flow_alone_finds_all_that_lines_find_among_tilted_slabs),
        SKETCH_TEST(classic_levels_hide_the_far_end_too),
        SKETCH_TEST(a_field_of_pillars_hides_nothing_in_sight_at_any_thread_count),
        SKETCH_TEST(a_forest_of_turned_pillars_takes_few_steps),
        SKETCH_TEST(a_ball_of_many_sides_hides_its_back_in_few_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
