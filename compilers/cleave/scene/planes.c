#include "compilers/cleave/scene/planes.h"

static const double NORMAL_EPSILON = 1e-5, DISTANCE_EPSILON = 0.01;

/* Twins differ by at most this in their fingerprint: the normal's error, times its weights and
 * the farthest coordinate, plus that of the distance. */
static const double FINGERPRINT_EPSILON = 0.6;

/* Editors' rounding leaves a wall a hair off its axis or its grid. */
static Plane snapped(Plane plane, Vec3 near)
{
    Vec3 normal = plane.normal;
    bool changed = false;
    for (int axis = 0; axis < 3; axis++) {
        changed |= normal.at[axis] != 0 && fabs(normal.at[axis]) < NORMAL_EPSILON;
        normal.at[axis] = fabs(normal.at[axis]) < NORMAL_EPSILON ? 0 : normal.at[axis];
    }
    if (changed)
        plane = (Plane){vec3_unit(normal), vec3_dot(vec3_unit(normal), near)};
    double eighths = round(plane.distance * 8) / 8;
    if (plane_is_axial(plane) && fabs(eighths - plane.distance) < DISTANCE_EPSILON)
        plane.distance = eighths;
    return plane;
}

static bool are_twins(Plane known, Plane plane, Vec3 near)
{
    for (int axis = 0; axis < 3; axis++)
        if (fabs(known.normal.at[axis] - plane.normal.at[axis]) > NORMAL_EPSILON)
            return false;
    return fabs(plane_height(known, near) - plane_height(plane, near)) < DISTANCE_EPSILON;
}

/* The same for a plane and its reverse, so a tie between two axes cannot part twins. */
static double fingerprint(Plane plane)
{
    double sum = plane.distance + vec3_dot(plane.normal, vec3(5003, 3001, 1777));
    return clamp(fabs(sum), 0, 1e15);
}

static uint64_t bucket(double value)
{
    return (uint64_t)(int64_t)floor(value / 4);
}

uint32_t planes_intern(Planes *planes, Plane plane, Vec3 near)
{
    plane = snapped(plane, near);
    double print = fingerprint(plane);
    uint64_t keys[2] = {bucket(print - FINGERPRINT_EPSILON), bucket(print + FINGERPRINT_EPSILON)};
    for (int i = keys[0] == keys[1]; i < 2; i++) {
        IndexSearch search = index_table_search(&planes->index, keys[i]);
        for (uint32_t even; index_search_next(&search, &even);)
            for (uint32_t index = even; index < even + 2; index++)
                if (are_twins(planes_at(planes, index), plane, near))
                    return index;
    }
    bool reversed = plane.normal.at[vec3_major_axis(plane.normal)] < 0;
    uint32_t even = (uint32_t)planes->list.count;
    LIST_PUSH(planes->index.arena, &planes->list, reversed ? plane_flipped(plane) : plane);
    LIST_PUSH(planes->index.arena, &planes->list, reversed ? plane : plane_flipped(plane));
    index_table_add(&planes->index, bucket(print), even);
    return even + reversed;
}
