/* The kernels in plain C: the reference for the others, and what Arm runs. */
#include "compilers/core/geometry/winding.h"
#include "compilers/umbra/cut_plan.h"

static void unite(uint64_t *into, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        into[i] |= from[i];
}

static float height_over(FloatPlane plane, Float3 point)
{
    return float3_dot(plane.normal, point) - plane.distance;
}

static void set_corner(Polygon *polygon, size_t corner, Float3 point)
{
    polygon->x[corner] = point.x;
    polygon->y[corner] = point.y;
    polygon->z[corner] = point.z;
}

static unsigned keep_front(Polygon *polygon, const FloatPlane *plane)
{
    float heights[POLYGON_MOST_CORNERS] = {0};
    uint32_t count = polygon->count, front = 0, back = 0;
    for (uint32_t i = 0; i < count; i++) {
        heights[i] = height_over(*plane, polygon_corner(polygon, i));
        front |= (uint32_t)(heights[i] > SIGHT_EPSILON) << i;
        back |= (uint32_t)(heights[i] < -SIGHT_EPSILON) << i;
    }
    if (!front || !back)
        return front ? SIDE_FRONT : back ? SIDE_BACK : SIDE_ON;
    CutPlan plan = cut_plan(count, front, back);
    Polygon old = *polygon;
    for (uint32_t i = 0; i < plan.count; i++) {
        uint32_t from = (plan.first + i) % count, to = (from + (i ? count - 1 : 1)) % count;
        Float3 point = polygon_corner(&old, from);
        if (plan.crossings >> i & 1)
            point = float3_along(point, float3_sub(polygon_corner(&old, to), point),
                                 heights[from] / (heights[from] - heights[to]));
        set_corner(polygon, i, point);
    }
    polygon->count = plan.count ? plan.count : count;
    return SIDE_BOTH;
}

static bool keep_within(Polygon *out, const Polygon *polygon, const Float3 *shift,
                        const Separators *separators)
{
    out->count = polygon->count;
    for (uint32_t i = 0; i < out->count; i++)
        set_corner(out, i, float3_along(polygon_corner(polygon, i), *shift, 1));
    uint32_t cutting = 0;
    for (uint32_t k = 0; k < separators->count; k++) {
        bool front = false;
        for (uint32_t i = 0; i < out->count; i++) {
            float height = height_over(separator_plane(separators, k), polygon_corner(out, i));
            front |= height > SIGHT_EPSILON;
            cutting |= (uint32_t)(height < -SIGHT_EPSILON) << k;
        }
        if (!front)
            return false;
    }
    for (; cutting; cutting &= cutting - 1) {
        FloatPlane plane = separator_plane(separators, (size_t)__builtin_ctz(cutting));
        if (!(keep_front(out, &plane) & SIDE_FRONT))
            return false;
    }
    return true;
}

/* Appends a plane through each edge of `edges` that has all of it on one side and all of `other` on
 * the other. `other` lies in front of `edges` if `side` is 1, and behind it if -1; the new planes
 * face `other` or `edges` accordingly.
 *
 * Seen along the edge, let u measure outward in the polygon's plane and h toward `other`. The
 * polygon lies at u <= 0 on h = 0, so the separator is the line from the edge through the corner
 * of `other` with the least u / h. The edge is first moved inward by the epsilon, so that a corner
 * which lies on it has no say. */
static void add_separators(Separators *separators, const Polygon *edges, const Polygon *other,
                           float side)
{
    FloatPlane plane = edges->plane;
    float inverse_heights[POLYGON_MOST_CORNERS];
    for (uint32_t k = 0; k < other->count; k++) {
        float height = side * height_over(plane, polygon_corner(other, k));
        inverse_heights[k] =
            1 / (height > SEPARATOR_LEAST_HEIGHT ? height : SEPARATOR_LEAST_HEIGHT);
    }
    for (uint32_t i = 0; i < edges->count; i++) {
        Float3 from = polygon_corner(edges, i),
               to = polygon_corner(edges, i + 1 < edges->count ? i + 1 : 0);
        FloatPlane outward = {float3_cross(plane.normal, float3_sub(to, from))};
        float length = sqrtf(float3_dot(outward.normal, outward.normal));
        outward.normal = float3_scale(outward.normal, edges->turn / length);
        outward.distance = float3_dot(outward.normal, from) - SIGHT_EPSILON;

        float slope = SEPARATOR_MOST_SLOPE;
        for (uint32_t k = 0; k < other->count; k++) {
            float ratio = height_over(outward, polygon_corner(other, k)) * inverse_heights[k];
            slope = ratio < slope ? ratio : slope;
        }
        if (!(length > SEPARATOR_LEAST_EDGE && fabsf(slope) < SEPARATOR_MOST_SLOPE))
            continue;
        float scale = 1 / sqrtf(1 + slope * slope), along = side * scale, across = slope * scale;
        Float3 normal =
            float3_sub(float3_scale(outward.normal, along), float3_scale(plane.normal, across));
        separators->x[separators->count] = normal.x;
        separators->y[separators->count] = normal.y;
        separators->z[separators->count] = normal.z;
        separators->distance[separators->count++] =
            outward.distance * along - plane.distance * across;
    }
}

static void separators_between(Separators *separators, const Polygon *first, const Polygon *second)
{
    separators->count = 0;
    add_separators(separators, first, second, 1);
    add_separators(separators, second, first, -1);
}

static float box_top(FloatPlane plane, Float3 centre, Float3 half)
{
    Float3 size = {fabsf(plane.normal.x), fabsf(plane.normal.y), fabsf(plane.normal.z)};
    return height_over(plane, centre) + float3_dot(size, half);
}

static bool box_is_in_frustum(const PortalBoxes *boxes, size_t lane, const Frustum *frustum,
                              Float3 origin)
{
    Float3 centre = float3_sub(float3_of_lane(boxes->centre, lane), origin);
    Float3 half = float3_of_lane(boxes->half, lane), normal = float3_of_lane(boxes->normal, lane);
    for (uint32_t k = 0; k < frustum->separators.count; k++)
        if (!(box_top(separator_plane(&frustum->separators, k), centre, half) > SIGHT_EPSILON))
            return false;
    float lowest = INFINITY;
    for (uint32_t i = 0; i < frustum->pass.count; i++) {
        float along = float3_dot(normal, polygon_corner(&frustum->pass, i));
        lowest = along < lowest ? along : lowest;
    }
    float least =
        float3_dot(normal, frustum->pass.plane.normal) > 0 ? -2 * SIGHT_EPSILON : SIGHT_EPSILON;
    return box_top(frustum->pass.plane, centre, half) > least
           && float3_dot(normal, centre) + boxes->offset[lane] - lowest > least;
}

static unsigned in_frustum(const PortalBoxes *boxes, const Frustum *frustum, const Float3 *origin)
{
    unsigned found = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        found |= (unsigned)box_is_in_frustum(boxes, lane, frustum, *origin) << lane;
    return found;
}

static unsigned on_line(const PortalBoxes *boxes, const Line *line, float after, float *times)
{
    unsigned found = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        Float3 start = float3_sub(line->start, float3_of_lane(boxes->centre, lane));
        Float3 half = float3_of_lane(boxes->half, lane),
               normal = float3_of_lane(boxes->normal, lane);
        float speed = float3_dot(normal, line->direction);
        times[lane] = (boxes->offset[lane] - float3_dot(normal, start)) / speed;
        Float3 point = float3_along(start, line->direction, times[lane]);
        found |=
            (unsigned)(speed > 0 && times[lane] > after && fabsf(point.x) - half.x < SIGHT_EPSILON
                       && fabsf(point.y) - half.y < SIGHT_EPSILON
                       && fabsf(point.z) - half.z < SIGHT_EPSILON)
            << lane;
    }
    return found;
}

const Kernels *kernels_portable(void)
{
    static const Kernels KERNELS = {"portable",         unite,      keep_front, keep_within,
                                    separators_between, in_frustum, on_line};
    return &KERNELS;
}
