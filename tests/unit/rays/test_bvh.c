/* Ray packets against Embree, and each kernel against the portable one. */
#include "compilers/core/rays/rays.h"
#include "compilers/core/rays/sampling.h"
#include "tests/unit/support/embree.h"
#include "tests/unit/support/sketch.h"

enum { POLYGONS = 1500, GROUPS = 600, PACKETS = 3 };

typedef struct {
    Sketch *sketch;
    WorkerArenas *memory;
} Fixture;

static int set_up(void **state)
{
    int failed = sketch_setup(state);
    Sketch *sketch = *state;
    Fixture *fixture = *state = NEW(&sketch->arena, Fixture, 1);
    *fixture = (Fixture){sketch, worker_arenas_create(&sketch->arena, sketch->job.pool)};
    return failed;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    worker_arenas_clear(fixture->memory);
    *state = fixture->sketch;
    return sketch_teardown(state);
}

#define BVH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static Bvh bvh_in(Fixture *fixture, const RayPolygon *polygons, size_t count)
{
    return bvh_build(fixture->memory, fixture->sketch->job.pool, polygons, count);
}

static Vec3 scattered(size_t index, double reach)
{
    return vec3_scale(vec3_sub(spread_in_cube(index), vec3(0.5, 0.5, 0.5)), 2 * reach);
}

/* Of three to eleven corners. Every third faces along an axis, and every fifth is filtered. */
static RayPolygon *scattered_polygons(Arena *arena)
{
    RayPolygon *polygons = NEW(arena, RayPolygon, POLYGONS);
    for (size_t i = 0; i < POLYGONS; i++) {
        Vec3 normal =
            i % 3 ? spread_on_sphere(i * 7 % POLYGONS, POLYGONS) : vec3(i % 2, 0, !(i % 2));
        Frame frame = frame_around(normal);
        Vec3 *points = NEW(arena, Vec3, 11);
        Winding winding = {points, 3 + i % 9};
        for (uint32_t k = 0; k < winding.count; k++)
            points[k] =
                vec3_along(scattered(i, 1000), frame_turned(frame, -(double)k / winding.count).x,
                           10.0 + (double)(i % 80));
        polygons[i] = (RayPolygon){winding, i % 5 == 0};
    }
    return polygons;
}

static bool stops_above_ground(const void *context, uint32_t polygon, Vec3 point)
{
    (void)context;
    return polygon % 2 && point.z > 0;
}

/* In turn: side by side, side by side along an axis, toward one point, and every way. */
static PacketGroup group_number(size_t number, RayPacket packets[PACKETS])
{
    Vec3 home = scattered(number * 3 + 1, 900), goal = scattered(number * 5 + 2, 900);
    for (size_t i = 0; i < (size_t)PACKETS * PACKET_LANES; i++) {
        RayPacket *packet = &packets[i / PACKET_LANES];
        Vec3 start = vec3_add(home, scattered(i, 40));
        Vec3 ways[] = {vec3_scale(vec3_unit(goal), RAY_ENDLESS), vec3(0, 0, -700),
                       vec3_sub(goal, start), scattered(i + number, 400)};
        lanes_set(&packet->start, i % PACKET_LANES, start);
        lanes_set(&packet->delta, i % PACKET_LANES, ways[number % 4]);
        packet->lanes =
            number % 3 ? ALL_LANES : (uint32_t)(number * 40503 >> i / PACKET_LANES) & ALL_LANES;
    }
    return (PacketGroup){packets,
                         1 + number % PACKETS,
                         {number % 5 ? stops_above_ground : NULL, NULL, number % 7 == 0}};
}

static void packets_hit_what_embree_hits(void **state)
{
    Fixture *fixture = *state;
    Sketch *sketch = fixture->sketch;
    RayPolygon *polygons = scattered_polygons(&sketch->arena);
    Bvh bvh = bvh_in(fixture, polygons, POLYGONS);
    RayScene *embree;
    assert_true(ray_scene_create(&sketch->arena, polygons, POLYGONS, &embree, &sketch->err));
    size_t rays = 0, hits = 0, differences = 0;
    for (size_t number = 0; number < GROUPS; number++) {
        RayPacket packets[PACKETS];
        PacketGroup group = group_number(number, packets);
        RayPacket *last = &packets[group.packet_count - 1];
        bvh_any_hits(&bvh, &group);
        uint32_t blocked = last->stopped;
        bvh_first_hits(&bvh, &group);
        assert_int_equal(blocked, last->stopped);
        assert_int_equal(blocked & ~last->lanes, 0);
        EACH_SLOT (lane, last->lanes) {
            RayBatch batch = {0};
            RayHit expected[RAY_BATCH];
            ray_batch_add(&batch, lanes_get(&last->start, lane), lanes_get(&last->delta, lane), 1);
            rays_first_hits(embree, &batch, &group.rule, expected);
            int32_t polygon = blocked >> lane & 1 ? last->polygon[lane] : NO_POLYGON;
            rays++;
            hits += polygon != NO_POLYGON;
            differences += polygon != expected->polygon;
            if (polygon != NO_POLYGON && polygon == expected->polygon)
                assert_float_equal((last->fraction[lane] - expected->distance)
                                       * vec3_length(lanes_get(&last->delta, lane)),
                                   0, 0.1);
        }
    }
    ray_scene_destroy(embree);
    assert_in_range(hits, rays / 5, rays * 4 / 5);
    assert_true(differences < rays / 500); /* ours are a hundredth of a unit larger */
}

static void single_rays_hit_what_embree_hits(void **state)
{
    enum { RAYS = 4000, LENGTH = 3000 };
    Fixture *fixture = *state;
    Sketch *sketch = fixture->sketch;
    RayPolygon *polygons = scattered_polygons(&sketch->arena);
    Bvh bvh = bvh_in(fixture, polygons, POLYGONS);
    RayScene *embree;
    assert_true(ray_scene_create(&sketch->arena, polygons, POLYGONS, &embree, &sketch->err));
    size_t hits = 0, differences = 0;
    for (size_t i = 0; i < RAYS; i++) {
        Vec3 start = scattered(POLYGONS + i, 900);
        Vec3 direction = i % 4 ? spread_on_sphere(i * 7 % RAYS, RAYS) : vec3(0, 0, i % 8 ? 1 : -1);
        RayBatch batch = {0};
        RayHit expected[RAY_BATCH], hit = bvh_first_hit(&bvh, start, direction, LENGTH);
        ray_batch_add(&batch, start, direction, LENGTH);
        rays_first_hits(embree, &batch, &(RayRule){0}, expected);
        hits += hit.polygon != NO_POLYGON;
        differences += hit.polygon != expected->polygon;
        if (hit.polygon == expected->polygon)
            assert_float_equal(hit.distance, expected->distance, 0.1);
    }
    ray_scene_destroy(embree);
    assert_in_range(hits, RAYS / 5, RAYS * 4 / 5);
    assert_true(differences < RAYS / 500);
}

static void assert_same_bits(Fixture *fixture, const BvhKernel *kernel)
{
    Sketch *sketch = fixture->sketch;
    if (!kernel) {
        print_message("this CPU lacks the instructions\n");
        skip();
        return;
    }
    Bvh bvh = bvh_in(fixture, scattered_polygons(&sketch->arena), POLYGONS);
    for (size_t number = 0; number < (size_t)2 * GROUPS; number++) {
        RayPacket ours[PACKETS] = {0}, portable[PACKETS] = {0};
        PacketGroup one = group_number(number / 2, ours),
                    other = group_number(number / 2, portable);
        kernel->trace(bvh.root, &one, number % 2);
        bvh_kernel_portable()->trace(bvh.root, &other, number % 2);
        assert_memory_equal(ours, portable, sizeof ours);
        Vec3 start = lanes_get(&ours->start, 0), delta = lanes_get(&ours->delta, 0);
        RayHit hit = kernel->trace_one(bvh.root, start, delta, 1);
        RayHit portable_hit = bvh_kernel_portable()->trace_one(bvh.root, start, delta, 1);
        assert_memory_equal(&hit, &portable_hit, sizeof hit);
    }
}

static void avx2_gives_the_portable_bits(void **state)
{
    assert_same_bits(*state, bvh_kernel_avx2());
}

static void avx512_gives_the_portable_bits(void **state)
{
    assert_same_bits(*state, bvh_kernel_avx512());
}

static void no_ray_slips_out_by_the_edges_and_corners_of_a_box(void **state)
{
    Fixture *fixture = *state;
    Sketch *sketch = fixture->sketch;
    for (int far = 0; far <= 30000; far += 30000) {
        Vec3 middle = vec3(far, -far, far);
        RayPolygon sides[6];
        for (int side = 0; side < 6; side++) {
            Frame frame = frame_around(box_side(box_of(0, 0, 0, 1, 1, 1), side).normal);
            Vec3 *points = NEW(&sketch->arena, Vec3, 4);
            sides[side] = (RayPolygon){{points, 4}};
            for (int k = 0; k < 4; k++)
                points[k] = vec3_along(
                    middle, frame_apply(&frame, vec3(k / 2 ? 1 : -1, k % 3 ? 1 : -1, 1)), 100);
        }
        Bvh bvh = bvh_in(fixture, sides, 6);
        for (size_t i = 0; i < 200; i++) {
            RayPacket packet = {.lanes = ALL_LANES};
            Vec3 goal = vec3(i % 2 ? 100 : -100, i % 3 ? 100 : -100, 100 - (double)i);
            EACH_SLOT (lane, ALL_LANES) {
                Vec3 start = scattered(i + lane, 99);
                lanes_set(&packet.start, lane, vec3_add(middle, start));
                lanes_set(&packet.delta, lane, vec3_scale(vec3_sub(goal, start), 3));
                RayHit hit = bvh_first_hit(&bvh, vec3_add(middle, start), vec3_sub(goal, start), 3);
                assert_int_not_equal(hit.polygon, NO_POLYGON);
            }
            bvh_any_hits(&bvh, &(PacketGroup){&packet, 1});
            assert_int_equal(packet.stopped, ALL_LANES);
        }
    }
}

static void a_heap_of_one_polygon_and_an_empty_scene_both_work(void **state)
{
    enum { COPIES = 5000 };
    Fixture *fixture = *state;
    Sketch *sketch = fixture->sketch;
    Vec3 corners[] = {vec3(0, 0, 0), vec3(0, 9, 0), vec3(9, 0, 0)};
    RayPolygon *polygons = NEW(&sketch->arena, RayPolygon, COPIES);
    for (size_t i = 0; i < COPIES; i++)
        polygons[i].winding = (Winding){corners, 3};
    for (size_t count = 0; count <= COPIES; count += COPIES) {
        Bvh bvh = bvh_in(fixture, polygons, count);
        RayPacket packet = {.lanes = 1};
        lanes_fill(&packet.start, vec3(1, 1, 5));
        lanes_fill(&packet.delta, vec3(0, 0, -10));
        bvh_first_hits(&bvh, &(PacketGroup){&packet, 1});
        assert_int_equal(packet.stopped, count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BVH_TEST(packets_hit_what_embree_hits),
        BVH_TEST(single_rays_hit_what_embree_hits),
        BVH_TEST(avx2_gives_the_portable_bits),
        BVH_TEST(avx512_gives_the_portable_bits),
        BVH_TEST(no_ray_slips_out_by_the_edges_and_corners_of_a_box),
        BVH_TEST(a_heap_of_one_polygon_and_an_empty_scene_both_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
