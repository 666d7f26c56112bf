#include "compilers/umbra/polygon.h"

static void close_polygon(Polygon *polygon, uint32_t count)
{
    polygon->count = count;
    polygon->x[count] = polygon->x[0];
    polygon->y[count] = polygon->y[0];
    polygon->z[count] = polygon->z[0];
}

void polygon_load(Polygon *polygon, Winding winding, Vec3 origin)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 point = vec3_sub(winding.points[i], origin);
        polygon->x[i] = (float)point.x;
        polygon->y[i] = (float)point.y;
        polygon->z[i] = (float)point.z;
    }
    close_polygon(polygon, winding.count);
}

/* A cut that would need too many corners is skipped, which can only show more. */
static void cut_polygon(Polygon *polygon, const float *heights, uint32_t sides)
{
    float x[2 * POLYGON_MOST_CORNERS], y[COUNT_OF(x)], z[COUNT_OF(x)];
    uint32_t count = 0, front = sides & 0xFFFF, back = sides >> 16;
    for (uint32_t i = 0; i < polygon->count; i++) {
        uint32_t next = i + 1 < polygon->count ? i + 1 : 0;
        x[count] = polygon->x[i];
        y[count] = polygon->y[i];
        z[count] = polygon->z[i];
        count += ~back >> i & 1;
        if (((front >> i & back >> next) | (back >> i & front >> next)) & 1) {
            float share = heights[i] / (heights[i] - heights[next]);
            x[count] = polygon->x[i] + share * (polygon->x[next] - polygon->x[i]);
            y[count] = polygon->y[i] + share * (polygon->y[next] - polygon->y[i]);
            z[count++] = polygon->z[i] + share * (polygon->z[next] - polygon->z[i]);
        }
    }
    if (count > POLYGON_MOST_CORNERS)
        return;
    for (uint32_t i = 0; i < count; i++) {
        polygon->x[i] = x[i];
        polygon->y[i] = y[i];
        polygon->z[i] = z[i];
    }
    close_polygon(polygon, count);
}

Side polygon_keep_front(const Kernels *kernels, Polygon *polygon, FloatPlane plane)
{
    float heights[POLYGON_MOST_CORNERS];
    uint32_t sides = kernels->measure(polygon, plane, SIGHT_EPSILON, heights);
    Side side = (Side)((sides & 0xFFFF ? SIDE_FRONT : 0) | (sides >> 16 ? SIDE_BACK : 0));
    if (side == SIDE_BOTH)
        cut_polygon(polygon, heights, sides);
    return side;
}

bool polygon_keep_within(const Kernels *kernels, Polygon *polygon, const Fence *fence)
{
    uint64_t cuts = kernels->fence_cuts(fence, polygon, SIGHT_EPSILON);
    if (cuts == FENCE_EXCLUDES)
        return false;
    for (; cuts; cuts &= cuts - 1) {
        int k = __builtin_ctzll(cuts);
        if (!(polygon_keep_front(
                  kernels, polygon,
                  (FloatPlane){fence->x[k], fence->y[k], fence->z[k], fence->distance[k]})
              & SIDE_FRONT))
            return false;
    }
    return true;
}

void fence_between(const Kernels *kernels, Fence *fence, const Polygon *first,
                   FloatPlane first_plane, const Polygon *second, FloatPlane second_plane)
{
    fence->count = 0;
    kernels->add_separators(fence, first, first_plane, second, 1, SIGHT_EPSILON);
    kernels->add_separators(fence, second, second_plane, first, -1, SIGHT_EPSILON);
}

void fence_turn_around(Fence *fence)
{
    for (uint32_t k = 0; k < fence->count; k++) {
        fence->x[k] = -fence->x[k];
        fence->y[k] = -fence->y[k];
        fence->z[k] = -fence->z[k];
        fence->distance[k] = -fence->distance[k];
    }
}
