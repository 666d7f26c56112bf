#include "compilers/formats/model/polygon.h"

#include <string.h>

/* Positive where the way from a over b to c bends as the face does. */
static double bend(const Polygon *polygon, uint32_t a, uint32_t b, uint32_t c)
{
    const Vec3 *points = polygon->points;
    return vec3_dot(polygon->normal,
                    vec3_cross(vec3_sub(points[b], points[a]), vec3_sub(points[c], points[a])));
}

void polygon_start(Polygon *polygon, const Vec3 *points, uint32_t count)
{
    *polygon = (Polygon){points, count, count, .is_fan = true};
    if (count > POLYGON_MOST_CONCAVE)
        return;
    for (uint32_t i = 2; i < count; i++)
        polygon->normal = vec3_add(polygon->normal, vec3_cross(vec3_sub(points[i - 1], points[0]),
                                                               vec3_sub(points[i], points[0])));
    for (uint32_t i = 0; i < count; i++) {
        polygon->ring[i] = (uint8_t)i;
        polygon->is_fan &= i < 2 || bend(polygon, 0, i - 1, i) >= 0;
    }
}

static bool is_ear(const Polygon *polygon, const uint32_t corners[3])
{
    if (bend(polygon, corners[0], corners[1], corners[2]) <= 0)
        return false;
    for (uint32_t i = 0; i < polygon->count; i++) {
        uint32_t other = polygon->ring[i], sides_within = 0;
        for (int side = 0; side < 3; side++) {
            Vec3 apart = vec3_sub(polygon->points[other], polygon->points[corners[side]]);
            sides_within += vec3_dot(apart, apart) > 0
                            && bend(polygon, corners[side], corners[(side + 1) % 3], other) >= 0;
        }
        if (sides_within == 3)
            return false;
    }
    return true;
}

/* A face that crosses itself may have none, and then loses any corner. */
static void cut_ear(Polygon *polygon, uint32_t corners[3])
{
    uint32_t tip = 0;
    for (uint32_t first = 0; first < polygon->count; first++) {
        for (uint32_t i = 0; i < 3; i++)
            corners[i] = polygon->ring[(first + i) % polygon->count];
        tip = (first + 1) % polygon->count;
        if (is_ear(polygon, corners))
            break;
    }
    memmove(polygon->ring + tip, polygon->ring + tip + 1, polygon->count - tip - 1);
}

bool polygon_next_triangle(Polygon *polygon, uint32_t corners[3])
{
    if (polygon->count < 3)
        return false;
    uint32_t done = polygon->total - polygon->count;
    if (polygon->is_fan)
        memcpy(corners, (uint32_t[]){0, done + 1, done + 2}, 3 * sizeof *corners);
    else
        cut_ear(polygon, corners);
    polygon->count--;
    return true;
}
