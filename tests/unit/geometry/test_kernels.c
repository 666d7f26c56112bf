/* The vector kernels against their portable twins, bit for bit, and the twins against geometry. */
#include "compilers/umbra/polygon.h"
#include "tests/unit/support/scenes.h"

typedef struct {
    Polygon polygon;
    FloatPlane plane;
} Shape;

/* A regular polygon that looks along +X, give or take. */
static Shape random_shape(uint64_t *random, double x)
{
    uint32_t count = 3 + (uint32_t)(probe_random(random) * (POLYGON_MOST_CORNERS - 2));
    Transform place = transform_of(vec3(1, 1, 1), vec3_scale(probe_random_direction(random), 40),
                                   vec3_along(vec3(x, 0, 0), probe_random_direction(random), 30));
    Vec3 points[POLYGON_MOST_CORNERS], normal = place.columns[0];
    for (uint32_t i = 0; i < count; i++)
        points[i] = transform_point(
            &place, vec3(0, 20 * sin(2 * M_PI * i / count), 20 * cos(2 * M_PI * i / count)));
    Shape shape = {.plane = {(float)normal.x, (float)normal.y, (float)normal.z,
                             (float)vec3_dot(normal, place.shift)}};
    polygon_load(&shape.polygon, (Winding){points, count}, vec3(0, 0, 0));
    return shape;
}

static const Kernels *vector_kernels(void)
{
    if (!kernels_avx2()) {
        print_message("skipped: this CPU runs only the portable kernels\n");
        skip();
    }
    return kernels_avx2();
}

static void clipping_kernels_agree(void **state)
{
    (void)state;
    const Kernels *sets[] = {kernels_portable(), vector_kernels()};
    uint64_t random = 1, excluded = 0, cut = 0;
    for (int round = 0; round < 2000; round++) {
        Shape first = random_shape(&random, 0), second = random_shape(&random, 150),
              third = random_shape(&random, 250);
        Fence fences[2] = {0};
        float heights[2][POLYGON_MOST_CORNERS];
        uint64_t cuts[2], sides[2];
        for (int i = 0; i < 2; i++) {
            fence_between(sets[i], &fences[i], &first.polygon, first.plane, &second.polygon,
                          second.plane);
            cuts[i] = sets[i]->fence_cuts(&fences[i], &third.polygon, SIGHT_EPSILON);
            sides[i] = sets[i]->measure(&third.polygon, (FloatPlane){0, 1, 0, 3}, SIGHT_EPSILON,
                                        heights[i]);
        }
        size_t size = fences[0].count * sizeof(float);
        assert_true(fences[0].count == fences[1].count && cuts[0] == cuts[1]
                    && sides[0] == sides[1]);
        assert_memory_equal(fences[0].x, fences[1].x, size);
        assert_memory_equal(fences[0].y, fences[1].y, size);
        assert_memory_equal(fences[0].z, fences[1].z, size);
        assert_memory_equal(fences[0].distance, fences[1].distance, size);
        assert_memory_equal(heights[0], heights[1], third.polygon.count * sizeof(float));
        excluded += cuts[0] == FENCE_EXCLUDES;
        cut += cuts[0] && cuts[0] != FENCE_EXCLUDES;
    }
    assert_true(excluded > 20 && cut > 20);
}

static void bit_kernels_agree(void **state)
{
    (void)state;
    const Kernels *sets[] = {kernels_portable(), vector_kernels()};
    for (size_t bit = 0; bit < 512; bit++) {
        for (int i = 0; i < 2; i++) {
            uint64_t a[8] = {1}, b[8] = {2}, known[8] = {0}, out[8];
            bits_add(a, bit);
            bits_add(b, bit);
            assert_true(sets[i]->intersect_has_new(out, a, b, known, 8));
            sets[i]->unite(known, out, 8);
            assert_true(bits_count(known, 8) == 1 && bits_next(known, 8, 0) == bit);
            assert_false(sets[i]->intersect_has_new(out, a, b, known, 8));
        }
    }
}

static Vec3 point_inside(const Polygon *polygon, uint64_t *random)
{
    Vec3 point = vec3(polygon->x[0], polygon->y[0], polygon->z[0]);
    for (uint32_t i = 1; i < polygon->count; i++)
        point = vec3_mix(point, vec3(polygon->x[i], polygon->y[i], polygon->z[i]),
                         0.02 + 0.96 * pow(probe_random(random), 4));
    return point;
}

static void a_fence_holds_every_line_through_both_polygons(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int round = 0; round < 2000; round++) {
        Shape first = random_shape(&random, 0), second = random_shape(&random, 150);
        Fence fence;
        fence_between(kernels_portable(), &fence, &first.polygon, first.plane, &second.polygon,
                      second.plane);
        assert_int_equal(fence.count, first.polygon.count + second.polygon.count);
        Vec3 from = point_inside(&first.polygon, &random),
             beyond = vec3_mix(from, point_inside(&second.polygon, &random), 5);
        for (uint32_t k = 0; k < fence.count; k++)
            assert_true(
                plane_height((Plane){vec3(fence.x[k], fence.y[k], fence.z[k]), fence.distance[k]},
                             beyond)
                > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clipping_kernels_agree),
        cmocka_unit_test(bit_kernels_agree),
        cmocka_unit_test(a_fence_holds_every_line_through_both_polygons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
