/* Evenly spread numbers and directions, which need far fewer samples than random ones and are the
 * same in every run. */
#pragma once
#include "compilers/core/geometry/vector.h"

#include <stddef.h>

/* Three perpendicular unit vectors. */
typedef struct {
    Vec3 x, y, z;
} Frame;

static inline double radians(double degrees)
{
    return degrees * (M_PI / 180);
}

/* Item `index` of a sequence that fills the unit cube evenly however early it is stopped: steps
 * are the inverse powers of the root of x^4 = x + 1 (Roberts, 2018). Item 0 is the centre. */
static inline Vec3 spread_in_cube(size_t index)
{
    Vec3 steps = vec3(0.8191725133961645, 0.6710436067037893, 0.5497004779019703);
    Vec3 point = vec3_along(vec3(0.5, 0.5, 0.5), steps, (double)index);
    return vec3(point.x - floor(point.x), point.y - floor(point.y), point.z - floor(point.z));
}

/* A share of a whole turn, which is far from those of the points 16 or 32 units round about. A room
 * that is moved by 4,096 units keeps its turns. */
static inline double turn_at(Vec3 point)
{
    return vec3_dot(point, vec3(105, 86, 70)) / 4096;
}

/* `z` is a unit vector. */
Frame frame_around(Vec3 z);

/* Turned about its z by a share of a whole turn. */
Frame frame_turned(Frame frame, double turns);

static inline Vec3 frame_apply(const Frame *frame, Vec3 local)
{
    return vec3_along(vec3_along(vec3_scale(frame->x, local.x), frame->y, local.y), frame->z,
                      local.z);
}

/* Direction `index` of `count` that cover the sphere evenly. */
Vec3 spread_on_sphere(size_t index, size_t count);

/* Direction `index` of `count` about +Z, as dense as the cosine: the plain mean of what they meet
 * is what a matte surface receives. */
Vec3 spread_by_cosine(size_t index, size_t count);

/* Degrees. Yaw 0 is +X, yaw 90 is +Y, and positive elevation is up. */
Vec3 direction_of(double yaw, double elevation);
