/* Beams against Embree, and each kernel against the portable one. */
#include "compilers/rays/beams.h"
#include "compilers/rays/sampling.h"
#include "tests/unit/support/sketch.h"

enum { POLYGONS = 1500, BEAMS = 600, LAYERS = 3 };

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
static Beam beam_number(size_t number, BeamLayer layers[LAYERS])
{
    Vec3 home = scattered(number * 3 + 1, 900), goal = scattered(number * 5 + 2, 900);
    for (size_t i = 0; i < (size_t)LAYERS * BEAM_LANES; i++) {
        BeamLayer *layer = &layers[i / BEAM_LANES];
        Vec3 start = vec3_add(home, scattered(i, 40));
        Vec3 ways[] = {vec3_scale(vec3_unit(goal), RAY_ENDLESS), vec3(0, 0, -700),
                       vec3_sub(goal, start), scattered(i + number, 400)};
        lanes_set(&layer->start, i % BEAM_LANES, start);
        lanes_set(&layer->way, i % BEAM_LANES, ways[number % 4]);
        layer->lanes =
            number % 3 ? ALL_LANES : (uint32_t)(number * 40503 >> i / BEAM_LANES) & ALL_LANES;
    }
    return (Beam){layers,
                  1 + number % LAYERS,
                  {number % 5 ? stops_above_ground : NULL, NULL, number % 7 == 0}};
}

static void beams_hit_what_embree_hits(void **state)
{
    Sketch *sketch = *state;
    RayPolygon *polygons = scattered_polygons(&sketch->arena);
    BeamScene scene = beam_scene_of(&sketch->arena, sketch->job.pool, polygons, POLYGONS);
    RayScene *embree;
    assert_true(ray_scene_create(&sketch->arena, polygons, POLYGONS, &embree, &sketch->err));
    size_t rays = 0, hits = 0, differences = 0;
    for (size_t number = 0; number < BEAMS; number++) {
        BeamLayer layers[LAYERS];
        Beam beam = beam_number(number, layers);
        BeamLayer *last = &layers[beam.layer_count - 1];
        beam_block(&scene, &beam);
        uint32_t blocked = last->stopped;
        beam_first_hits(&scene, &beam);
        assert_int_equal(blocked, last->stopped);
        assert_int_equal(blocked & ~last->lanes, 0);
        EACH_SLOT (lane, last->lanes) {
            RayBatch batch = {0};
            RayHit expected[RAY_BATCH];
            ray_batch_add(&batch, lanes_get(&last->start, lane), lanes_get(&last->way, lane), 1);
            rays_first_hits(embree, &batch, &beam.rule, expected);
            int32_t polygon = blocked >> lane & 1 ? last->polygon[lane] : NO_POLYGON;
            rays++;
            hits += polygon != NO_POLYGON;
            differences += polygon != expected->polygon;
            if (polygon != NO_POLYGON && polygon == expected->polygon)
                assert_float_equal((last->reach[lane] - expected->distance)
                                       * vec3_length(lanes_get(&last->way, lane)),
                                   0, 0.1);
        }
    }
    ray_scene_destroy(embree);
    assert_in_range(hits, rays / 5, rays * 4 / 5);
    assert_true(differences < rays / 500); /* ours are a hundredth of a unit larger */
}

static void assert_same_bits(Sketch *sketch, const BeamKernel *kernel)
{
    if (!kernel) {
        print_message("this CPU lacks the instructions\n");
        skip();
        return;
    }
    BeamScene scene = beam_scene_of(&sketch->arena, sketch->job.pool,
                                    scattered_polygons(&sketch->arena), POLYGONS);
    for (size_t number = 0; number < (size_t)2 * BEAMS; number++) {
        BeamLayer ours[LAYERS] = {0}, portable[LAYERS] = {0};
        Beam one = beam_number(number / 2, ours), other = beam_number(number / 2, portable);
        kernel->trace(scene.root, &one, number % 2);
        beam_kernel_portable()->trace(scene.root, &other, number % 2);
        assert_memory_equal(ours, portable, sizeof ours);
    }
}

static void avx2_gives_the_portable_bits(void **state)
{
    assert_same_bits(*state, beam_kernel_avx2());
}

static void avx512_gives_the_portable_bits(void **state)
{
    assert_same_bits(*state, beam_kernel_avx512());
}

static void no_ray_slips_out_by_the_edges_and_corners_of_a_box(void **state)
{
    Sketch *sketch = *state;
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
        BeamScene scene = beam_scene_of(&sketch->arena, sketch->job.pool, sides, 6);
        RayScene *embree = NULL;
        assert_true(ray_scene_create(&sketch->arena, sides, 6, &embree, &(Error){0}));
        for (size_t i = 0; i < 200; i++) {
            BeamLayer layer = {.lanes = ALL_LANES};
            RayBatch batch = {0};
            Vec3 goal = vec3(i % 2 ? 100 : -100, i % 3 ? 100 : -100, 100 - (double)i);
            EACH_SLOT (lane, ALL_LANES) {
                Vec3 start = scattered(i + lane, 99);
                lanes_set(&layer.start, lane, vec3_add(middle, start));
                lanes_set(&layer.way, lane, vec3_scale(vec3_sub(goal, start), 3));
                ray_batch_add(&batch, vec3_add(middle, start), vec3_sub(goal, start), 3);
            }
            beam_block(&scene, &(Beam){&layer, 1});
            assert_int_equal(layer.stopped, ALL_LANES);
            RayHit hits[RAY_BATCH];
            rays_first_hits(embree, &batch, &(RayRule){0}, hits);
            EACH_SLOT (lane, ALL_LANES)
                assert_int_not_equal(hits[lane].polygon, NO_POLYGON);
        }
        ray_scene_destroy(embree);
    }
}

static void a_heap_of_one_polygon_and_an_empty_scene_both_work(void **state)
{
    enum { COPIES = 5000 };
    Sketch *sketch = *state;
    Vec3 corners[] = {vec3(0, 0, 0), vec3(0, 9, 0), vec3(9, 0, 0)};
    RayPolygon *polygons = NEW(&sketch->arena, RayPolygon, COPIES);
    for (size_t i = 0; i < COPIES; i++)
        polygons[i].winding = (Winding){corners, 3};
    for (size_t count = 0; count <= COPIES; count += COPIES) {
        BeamScene scene = beam_scene_of(&sketch->arena, sketch->job.pool, polygons, count);
        BeamLayer layer = {.lanes = 1};
        lanes_fill(&layer.start, vec3(1, 1, 5));
        lanes_fill(&layer.way, vec3(0, 0, -10));
        beam_first_hits(&scene, &(Beam){&layer, 1});
        assert_int_equal(layer.stopped, count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(beams_hit_what_embree_hits),
        SKETCH_TEST(avx2_gives_the_portable_bits),
        SKETCH_TEST(avx512_gives_the_portable_bits),
        SKETCH_TEST(no_ray_slips_out_by_the_edges_and_corners_of_a_box),
        SKETCH_TEST(a_heap_of_one_polygon_and_an_empty_scene_both_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
