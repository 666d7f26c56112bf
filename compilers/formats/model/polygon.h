/* Cuts a face into triangles. A convex one becomes a fan from its first corner; of any other, only
 * ears are cut off, so that no triangle covers a notch. */
#pragma once
#include "compilers/core/geometry/vector.h"

#include <stdint.h>

/* Finding ears takes cubic time at worst, so a face with more corners is always a fan. */
enum { POLYGON_MOST_CONCAVE = 256 };

typedef struct {
    const Vec3 *points;
    uint32_t total, count; /* of corners at the start, and still to be cut */
    bool is_fan;
    Vec3 normal;
    uint8_t ring[POLYGON_MOST_CONCAVE];
} Polygon;

/* Borrows the points. */
void polygon_start(Polygon *polygon, const Vec3 *points, uint32_t count);

/* Gives `count` - 2 triangles in all, wound as the face is. */
bool polygon_next_triangle(Polygon *polygon, uint32_t corners[3]);
