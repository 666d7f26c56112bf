/* Points, directions, planes and boxes, in doubles. */
#pragma once
#include <math.h>
#include <stdbool.h>

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} Vec3;

/* The front is where `normal . p > distance`. */
typedef struct {
    Vec3 normal;
    double distance;
} Plane;

typedef struct {
    Vec3 mins, maxs;
} Box;

/* Unlike fmin and fmax, these compile to one instruction. Neither is for NaN. */
static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double least, double most)
{
    return smaller(larger(value, least), most);
}

static inline Vec3 vec3(double x, double y, double z)
{
    return (Vec3){{x, y, z}};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3 vec3_scale(Vec3 a, double factor)
{
    return vec3(a.x * factor, a.y * factor, a.z * factor);
}

/* start + direction * amount */
static inline Vec3 vec3_along(Vec3 start, Vec3 direction, double amount)
{
    return vec3_add(start, vec3_scale(direction, amount));
}

static inline Vec3 vec3_mix(Vec3 from, Vec3 to, double share)
{
    return vec3_along(from, vec3_sub(to, from), share);
}

static inline double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double vec3_length(Vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(Vec3 a, Vec3 b)
{
    return vec3_length(vec3_sub(a, b));
}

/* Zero stays zero. */
static inline Vec3 vec3_unit(Vec3 a)
{
    double length = vec3_length(a);
    return length > 0 ? vec3(a.x / length, a.y / length, a.z / length) : a;
}

/* The axis of the largest magnitude; ties go to X, then Y. */
static inline int vec3_major_axis(Vec3 a)
{
    double x = fabs(a.x), y = fabs(a.y), z = fabs(a.z);
    return x >= y && x >= z ? 0 : y >= z ? 1 : 2;
}

/* Signed distance: positive in front. */
static inline double plane_height(Plane plane, Vec3 point)
{
    return vec3_dot(plane.normal, point) - plane.distance;
}

static inline Plane plane_flipped(Plane plane)
{
    return (Plane){vec3_scale(plane.normal, -1), -plane.distance};
}

static inline bool plane_is_axial(Plane plane)
{
    return (plane.normal.x == 0) + (plane.normal.y == 0) + (plane.normal.z == 0) == 2;
}

/* Holds nothing, and becomes whatever is added to it. */
static inline Box box_empty(void)
{
    return (Box){vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY)};
}

static inline bool box_is_empty(Box box)
{
    return box.mins.x > box.maxs.x;
}

static inline Box box_union(Box a, Box b)
{
    return (Box){
        vec3(smaller(a.mins.x, b.mins.x), smaller(a.mins.y, b.mins.y), smaller(a.mins.z, b.mins.z)),
        vec3(larger(a.maxs.x, b.maxs.x), larger(a.maxs.y, b.maxs.y), larger(a.maxs.z, b.maxs.z))};
}

static inline Box box_with_point(Box box, Vec3 point)
{
    return box_union(box, (Box){point, point});
}

static inline Box box_grown(Box box, double margin)
{
    Vec3 step = vec3(margin, margin, margin);
    return (Box){vec3_sub(box.mins, step), vec3_add(box.maxs, step)};
}

static inline Box box_rounded_out(Box box)
{
    return (Box){vec3(floor(box.mins.x), floor(box.mins.y), floor(box.mins.z)),
                 vec3(ceil(box.maxs.x), ceil(box.maxs.y), ceil(box.maxs.z))};
}

/* Touching counts. */
static inline bool box_overlaps(Box a, Box b)
{
    return a.mins.x <= b.maxs.x && b.mins.x <= a.maxs.x && a.mins.y <= b.maxs.y
           && b.mins.y <= a.maxs.y && a.mins.z <= b.maxs.z && b.mins.z <= a.maxs.z;
}

static inline bool box_holds(Box box, Vec3 point)
{
    return box_overlaps(box, (Box){point, point});
}

static inline Vec3 box_centre(Box box)
{
    return vec3_scale(vec3_add(box.mins, box.maxs), 0.5);
}

static inline Vec3 box_size(Box box)
{
    return vec3_sub(box.maxs, box.mins);
}

/* How far the box reaches from its centre along a unit direction. */
static inline double box_reach(Box box, Vec3 direction)
{
    Vec3 size = box_size(box);
    return (fabs(direction.x) * size.x + fabs(direction.y) * size.y + fabs(direction.z) * size.z)
           / 2;
}

/* The outward plane of a box's side: -X, +X, -Y, +Y, -Z, +Z for 0 to 5. */
static inline Plane box_side(Box box, int side)
{
    Plane plane = {.distance = side % 2 ? box.maxs.at[side / 2] : -box.mins.at[side / 2]};
    plane.normal.at[side / 2] = side % 2 ? 1 : -1;
    return plane;
}
