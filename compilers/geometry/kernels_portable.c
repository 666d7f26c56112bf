/* The kernels in plain C: the reference for the others, and what Arm runs. */
#include "compilers/geometry/kernels.h"

#include <math.h>

static bool intersect_has_new(uint64_t *out, const uint64_t *a, const uint64_t *b,
                              const uint64_t *known, size_t words)
{
    uint64_t fresh = 0;
    for (size_t i = 0; i < words; i++) {
        out[i] = a[i] & b[i];
        fresh |= out[i] & ~known[i];
    }
    return fresh != 0;
}

static void unite(uint64_t *into, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        into[i] |= from[i];
}

static float dot(FloatPlane plane, float x, float y, float z)
{
    return plane.x * x + plane.y * y + plane.z * z;
}

static float height_of(FloatPlane plane, const Polygon *polygon, uint32_t i)
{
    return dot(plane, polygon->x[i], polygon->y[i], polygon->z[i]) - plane.distance;
}

static uint32_t measure(const Polygon *polygon, FloatPlane plane, float epsilon, float *heights)
{
    uint32_t sides = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        heights[i] = height_of(plane, polygon, i);
        sides |=
            (uint32_t)(heights[i] > epsilon) << i | (uint32_t)(heights[i] < -epsilon) << (16 + i);
    }
    return sides;
}

static uint64_t fence_cuts(const Fence *fence, const Polygon *polygon, float epsilon)
{
    uint64_t cuts = 0;
    for (uint32_t k = 0; k < fence->count; k++) {
        FloatPlane plane = {fence->x[k], fence->y[k], fence->z[k], fence->distance[k]};
        float heights[POLYGON_MOST_CORNERS];
        uint32_t sides = measure(polygon, plane, epsilon, heights);
        if (!(sides & 0xFFFF))
            return FENCE_EXCLUDES;
        cuts |= (uint64_t)(sides >> 16 != 0) << k;
    }
    return cuts;
}

/* Seen along the edge, let u measure outward in the polygon's plane and h toward `other`. The
 * polygon lies at u <= 0 on h = 0, so the separator is the line from the edge through the corner
 * of `other` with the least u / h. The edge is first moved inward by `epsilon`, so that a corner
 * which lies on it has no say. */
static void add_separators(Fence *fence, const Polygon *edges, FloatPlane plane,
                           const Polygon *other, float side, float epsilon)
{
    for (uint32_t i = 0; i < edges->count; i++) {
        float x = edges->x[i + 1] - edges->x[i], y = edges->y[i + 1] - edges->y[i],
              z = edges->z[i + 1] - edges->z[i];
        FloatPlane outward = {plane.y * z - plane.z * y, plane.z * x - plane.x * z,
                              plane.x * y - plane.y * x};
        float length = sqrtf(dot(outward, outward.x, outward.y, outward.z)), inverse = 1 / length;
        outward = (FloatPlane){outward.x * inverse, outward.y * inverse, outward.z * inverse};
        outward.distance = dot(outward, edges->x[i], edges->y[i], edges->z[i]) - epsilon;

        float slope = SEPARATOR_MOST_SLOPE;
        for (uint32_t k = 0; k < other->count; k++) {
            float height = side * height_of(plane, other, k);
            float ratio =
                height_of(outward, other, k)
                * (1 / (height > SEPARATOR_LEAST_HEIGHT ? height : SEPARATOR_LEAST_HEIGHT));
            slope = ratio < slope ? ratio : slope;
        }
        if (!(length > SEPARATOR_LEAST_EDGE && fabsf(slope) < SEPARATOR_MOST_SLOPE))
            continue;
        float scale = 1 / sqrtf(1 + slope * slope), along = side * scale, across = slope * scale;
        fence->x[fence->count] = outward.x * along - plane.x * across;
        fence->y[fence->count] = outward.y * along - plane.y * across;
        fence->z[fence->count] = outward.z * along - plane.z * across;
        fence->distance[fence->count++] = outward.distance * along - plane.distance * across;
    }
}

const Kernels *kernels_portable(void)
{
    static const Kernels KERNELS = {"portable", intersect_has_new, unite,
                                    measure,    fence_cuts,        add_separators};
    return &KERNELS;
}
