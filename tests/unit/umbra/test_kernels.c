/* The vector kernels against their portable twins, bit for bit, and the twins against geometry. */
#include "compilers/umbra/kernels.h"
#include "tests/unit/support/scenes.h"

enum { ROUNDS = 2000 };

static Float3 as_floats(Vec3 point)
{
    return (Float3){(float)point.x, (float)point.y, (float)point.z};
}

static Vec3 as_doubles(Float3 point)
{
    return vec3(point.x, point.y, point.z);
}

static double height_over(FloatPlane plane, Vec3 point)
{
    return plane_height((Plane){as_doubles(plane.normal), plane.distance}, point);
}

/* A regular polygon that looks along +X, give or take, and runs either way round. */
static Polygon random_polygon(uint64_t *random, double x)
{
    uint32_t count = 3 + (uint32_t)(probe_random(random) * (POLYGON_MOST_CORNERS - 2));
    Transform place = transform_of(vec3(1, 1, 1), vec3_scale(probe_random_direction(random), 40),
                                   vec3_along(vec3(x, 0, 0), probe_random_direction(random), 30));
    Vec3 normal = place.columns[0];
    Polygon polygon = {.plane = {as_floats(normal), (float)vec3_dot(normal, place.shift)},
                       .turn = probe_random(random) < 0.5 ? 1 : -1,
                       .count = count};
    for (uint32_t i = 0; i < LANES; i++) {
        double angle = 2 * M_PI * i / count * polygon.turn;
        Vec3 corner = transform_point(&place, vec3(0, 20 * sin(angle), 20 * cos(angle)));
        polygon.x[i] = i < count ? (float)corner.x : NAN;
        polygon.y[i] = (float)corner.y;
        polygon.z[i] = (float)corner.z;
    }
    return polygon;
}

static PortalBoxes random_boxes(uint64_t *random)
{
    PortalBoxes boxes;
    for (size_t lane = 0; lane < LANES; lane++) {
        Vec3 centre = vec3_along(vec3(220, 0, 0), probe_random_direction(random), 100);
        Vec3 normal = probe_random_direction(random);
        for (int axis = 0; axis < 3; axis++) {
            boxes.centre[axis][lane] = (float)centre.at[axis];
            boxes.half[axis][lane] = (float)(20 + 60 * probe_random(random));
            boxes.normal[axis][lane] = (float)normal.at[axis];
        }
        boxes.offset[lane] = (float)probe_random(random);
    }
    return boxes;
}

static const Kernels *vector_kernels(void)
{
    if (!kernels_avx2()) {
        print_message("skipped: this CPU runs only the portable kernels\n");
        skip();
    }
    return kernels_avx2();
}

static void assert_same_corners(const Polygon *a, const Polygon *b)
{
    assert_int_equal(a->count, b->count);
    assert_memory_equal(a->x, b->x, a->count * sizeof(float));
    assert_memory_equal(a->y, b->y, a->count * sizeof(float));
    assert_memory_equal(a->z, b->z, a->count * sizeof(float));
}

/* Every other one passes through a corner. */
static FloatPlane random_cut(uint64_t *random, const Polygon *polygon, int round)
{
    Float3 normal = as_floats(probe_random_direction(random));
    float stray = round % 2 ? 0 : (float)(40 * probe_random(random) - 20);
    return (FloatPlane){normal,
                        float3_dot(normal, polygon_corner(polygon, (size_t)round % polygon->count))
                            + stray};
}

static void cuts_agree(void **state)
{
    (void)state;
    const Kernels *vector = vector_kernels();
    uint64_t random = 4, sides_met = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Polygon plain = random_polygon(&random, 0), other = plain;
        FloatPlane plane = round ? random_cut(&random, &plain, round) : plain.plane;
        unsigned side = kernels_portable()->keep_front(&plain, &plane);
        assert_int_equal(vector->keep_front(&other, &plane), side);
        assert_same_corners(&plain, &other);
        sides_met |= 1U << side;
    }
    assert_int_equal(sides_met, 0xF);
}

static void fences_agree(void **state)
{
    (void)state;
    const Kernels *sets[] = {kernels_portable(), vector_kernels()};
    uint64_t random = 1, excluded = 0, cut = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Polygon first = random_polygon(&random, 0), second = random_polygon(&random, 150),
                third = random_polygon(&random, 0), parts[2];
        Separators fences[2] = {0};
        bool kept[2];
        for (int i = 0; i < 2; i++) {
            sets[i]->separators_between(&fences[i], &first, &second);
            kept[i] = sets[i]->keep_within(&parts[i], &third, &(Float3){250, 1, 2}, &fences[i]);
        }
        assert_true(fences[0].count == fences[1].count && kept[0] == kept[1]);
        for (uint32_t k = 0; k < fences[0].count; k++) {
            FloatPlane planes[] = {separator_plane(&fences[0], k), separator_plane(&fences[1], k)};
            assert_memory_equal(&planes[0], &planes[1], sizeof *planes);
        }
        if (kept[0])
            assert_same_corners(&parts[0], &parts[1]);
        excluded += !kept[0];
        cut += kept[0] && parts[0].count != third.count;
    }
    assert_true(excluded > 20 && cut > 20);
}

static void tests_of_boxes_agree(void **state)
{
    (void)state;
    const Kernels *plain = kernels_portable(), *vector = vector_kernels();
    uint64_t random = 5, in_frustum = 0, on_line = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Polygon source = random_polygon(&random, 0);
        Frustum frustum = {random_polygon(&random, 150)};
        plain->separators_between(&frustum.separators, &source, &frustum.pass);
        PortalBoxes boxes = random_boxes(&random);
        Float3 origin = {1, 2, 3};
        unsigned lanes = plain->in_frustum(&boxes, &frustum, &origin);
        assert_int_equal(vector->in_frustum(&boxes, &frustum, &origin), lanes);
        in_frustum += (unsigned)__builtin_popcount(lanes);

        Line line = {polygon_corner(&source, 0), polygon_corner(&frustum.pass, 0)};
        float times[2][LANES];
        lanes = plain->on_line(&boxes, &line, 1.2F, times[0]);
        assert_int_equal(vector->on_line(&boxes, &line, 1.2F, times[1]), lanes);
        assert_memory_equal(times[0], times[1], sizeof times[0]);
        on_line += (unsigned)__builtin_popcount(lanes);
    }
    assert_in_range(in_frustum, ROUNDS / 10, ROUNDS * 6);
    assert_in_range(on_line, ROUNDS / 10, ROUNDS * 6);
}

static void unions_agree(void **state)
{
    (void)state;
    const Kernels *sets[] = {kernels_portable(), vector_kernels()};
    for (size_t bit = 1; bit < 512; bit++) {
        for (int i = 0; i < 2; i++) {
            uint64_t into[8] = {1}, from[8] = {0};
            bits_add(from, bit);
            sets[i]->unite(into, from, 8);
            assert_true(bits_count(into, 8) == 2 && bits_next(into, 8, 1) == bit);
        }
    }
}

static Winding winding_of(Arena *arena, const Polygon *polygon)
{
    Vec3 *points = NEW(arena, Vec3, polygon->count);
    for (uint32_t i = 0; i < polygon->count; i++)
        points[i] = as_doubles(polygon_corner(polygon, i));
    return (Winding){points, polygon->count};
}

static void a_cut_keeps_the_area_in_front(void **state)
{
    (void)state;
    Arena arena = {0};
    uint64_t random = 6;
    for (int round = 0; round < ROUNDS; round++) {
        Polygon polygon = random_polygon(&random, 0);
        FloatPlane plane = random_cut(&random, &polygon, round);
        Winding front;
        winding_split(&arena, winding_of(&arena, &polygon),
                      (Plane){as_doubles(plane.normal), plane.distance}, SIGHT_EPSILON, &front,
                      NULL);
        if (kernels_portable()->keep_front(&polygon, &plane) == SIDE_BOTH
            && front.count <= POLYGON_MOST_CORNERS)
            assert_float_equal(winding_area(winding_of(&arena, &polygon)), winding_area(front),
                               0.1);
    }
    arena_destroy(&arena);
}

static Vec3 point_inside(const Polygon *polygon, uint64_t *random)
{
    Vec3 point = as_doubles(polygon_corner(polygon, 0));
    for (uint32_t i = 1; i < polygon->count; i++)
        point = vec3_mix(point, as_doubles(polygon_corner(polygon, i)),
                         0.05 + 0.9 * pow(probe_random(random), 4));
    return point;
}

static void a_separators_holds_every_line_through_both_polygons(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int round = 0; round < ROUNDS; round++) {
        Polygon first = random_polygon(&random, 0), second = random_polygon(&random, 150);
        Separators separators;
        kernels_portable()->separators_between(&separators, &first, &second);
        assert_int_equal(separators.count, first.count + second.count);
        Vec3 from = point_inside(&first, &random),
             beyond = vec3_mix(from, point_inside(&second, &random), 5);
        for (uint32_t k = 0; k < separators.count; k++)
            assert_true(height_over(separator_plane(&separators, k), beyond) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_agree),
        cmocka_unit_test(fences_agree),
        cmocka_unit_test(tests_of_boxes_agree),
        cmocka_unit_test(unions_agree),
        cmocka_unit_test(a_cut_keeps_the_area_in_front),
        cmocka_unit_test(a_separators_holds_every_line_through_both_polygons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
