#include "compilers/core/geometry/winding.h"

#include <stdlib.h>

Winding winding_of_plane(Arena *arena, Plane plane, Box box)
{
    /* Lifting a rectangle along the major axis keeps an axial polygon's coordinates exact. */
    int axis = vec3_major_axis(plane.normal), u = (axis + 1) % 3, v = (axis + 2) % 3;
    bool reversed = plane.normal.at[axis] < 0;
    Vec3 *points = arena_take(arena, 4, sizeof *points);
    for (int i = 0; i < 4; i++) {
        Vec3 point = {0};
        point.at[u] = i < 2 ? box.mins.at[u] : box.maxs.at[u];
        point.at[v] = i == 0 || i == 3 ? box.mins.at[v] : box.maxs.at[v];
        point.at[axis] = -plane_height(plane, point) / plane.normal.at[axis];
        points[reversed ? 3 - i : i] = point;
    }
    return (Winding){points, 4};
}

static Side side_of_height(double height, double epsilon)
{
    return (Side)((height > epsilon) * SIDE_FRONT | (height < -epsilon) * SIDE_BACK);
}

Side winding_side(Winding winding, Plane plane, double epsilon)
{
    unsigned sides = SIDE_ON;
    for (uint32_t i = 0; i < winding.count; i++)
        sides |= side_of_height(plane_height(plane, winding.points[i]), epsilon);
    return (Side)sides;
}

/* Always measured from the front end, so that the edge's direction changes no bit. */
static Vec3 crossing(Plane plane, Vec3 front, double front_height, Vec3 back, double back_height)
{
    Vec3 point = vec3_mix(front, back, front_height / (front_height - back_height));
    for (int axis = 0; axis < 3; axis++)
        if (fabs(plane.normal.at[axis]) == 1)
            point.at[axis] = plane.distance * plane.normal.at[axis];
    return point;
}

static Winding part_on(Arena *arena, Winding winding, Plane plane, double epsilon, Side kept)
{
    /* Rounding can make a nearly flat winding cross the plane more than twice. Each crossing
     * still has a dropped corner beside it, which bounds the growth. */
    Vec3 *points = arena_take(arena, winding.count + winding.count / 2 + 1, sizeof *points);
    uint32_t count = 0;
    Vec3 from = winding.points[0];
    double from_height = plane_height(plane, from);
    for (uint32_t i = 1; i <= winding.count; i++) {
        Vec3 to = winding.points[i < winding.count ? i : 0];
        double to_height = plane_height(plane, to);
        Side from_side = side_of_height(from_height, epsilon);
        if (from_side == kept || from_side == SIDE_ON)
            points[count++] = from;
        if ((from_side | side_of_height(to_height, epsilon)) == SIDE_BOTH)
            points[count++] = from_side == SIDE_FRONT
                                  ? crossing(plane, from, from_height, to, to_height)
                                  : crossing(plane, to, to_height, from, from_height);
        from = to;
        from_height = to_height;
    }
    return (Winding){points, count};
}

Side winding_split(Arena *arena, Winding winding, Plane plane, double epsilon, Winding *front,
                   Winding *back)
{
    Side side = winding_side(winding, plane, epsilon);
    if (front)
        *front = side == SIDE_BOTH    ? part_on(arena, winding, plane, epsilon, SIDE_FRONT)
                 : side == SIDE_FRONT ? winding
                                      : (Winding){0};
    if (back)
        *back = side == SIDE_BOTH   ? part_on(arena, winding, plane, epsilon, SIDE_BACK)
                : side == SIDE_BACK ? winding
                                    : (Winding){0};
    return side;
}

Winding winding_behind(Arena *arena, Winding winding, Plane plane, double epsilon)
{
    Winding back;
    return winding_split(arena, winding, plane, epsilon, NULL, &back) == SIDE_ON ? winding : back;
}

Winding winding_copy(Arena *arena, Winding winding)
{
    return (Winding){arena_copy(arena, winding.points, winding.count, sizeof(Vec3)), winding.count};
}

Winding winding_reversed(Arena *arena, Winding winding)
{
    Vec3 *points = arena_take(arena, winding.count, sizeof *points);
    for (uint32_t i = 0; i < winding.count; i++)
        points[i] = winding.points[winding.count - 1 - i];
    return (Winding){points, winding.count};
}

Vec3 winding_area_vector(Winding winding)
{
    Vec3 sum = {0};
    for (uint32_t i = 2; i < winding.count; i++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(winding.points[i], winding.points[0]),
                                       vec3_sub(winding.points[i - 1], winding.points[0])));
    return vec3_scale(sum, 0.5);
}

double winding_area(Winding winding)
{
    return vec3_length(winding_area_vector(winding));
}

static double winding_perimeter(Winding winding)
{
    double sum = 0;
    for (uint32_t i = 0; i < winding.count; i++)
        sum += vec3_distance(winding.points[i], winding.points[(i + 1) % winding.count]);
    return sum;
}

Vec3 winding_centre(Winding winding)
{
    Vec3 sum = {0};
    for (uint32_t i = 0; i < winding.count; i++)
        sum = vec3_add(sum, winding.points[i]);
    return winding.count ? vec3_scale(sum, 1.0 / winding.count) : sum;
}

Box winding_bounds(Winding winding)
{
    Box box = box_empty();
    for (uint32_t i = 0; i < winding.count; i++)
        box = box_with_point(box, winding.points[i]);
    return box;
}

double winding_width(Winding winding)
{
    double perimeter = winding_perimeter(winding);
    return perimeter > 0 ? 2 * winding_area(winding) / perimeter : 0;
}

Winding winding_of_side(Arena *arena, const Plane *planes, size_t count, size_t side, Box box,
                        double epsilon)
{
    Winding winding = winding_of_plane(arena, planes[side], box);
    for (size_t other = 0; other < count && winding.count; other++)
        if (other != side)
            winding = winding_behind(arena, winding, planes[other], epsilon);
    return winding;
}

/* Along one axis of the plane, then the other. */
static int compare_in_plane(const void *left, const void *right, void *major_axis)
{
    const Vec3 *a = left, *b = right;
    int u = (*(int *)major_axis + 1) % 3, v = (u + 1) % 3;
    int axis = a->at[u] != b->at[u] ? u : v;
    return (a->at[axis] > b->at[axis]) - (a->at[axis] < b->at[axis]);
}

/* How far the corner stands out from the line between its neighbours. */
static double bulge(Vec3 before, Vec3 corner, Vec3 after, Vec3 normal)
{
    Vec3 outward = vec3_unit(vec3_cross(normal, vec3_sub(after, before)));
    return vec3_dot(outward, vec3_sub(corner, before));
}

/* Andrew's monotone chain: there and back again over the sorted points. */
Winding winding_hull(Arena *arena, Vec3 *points, size_t count, Vec3 normal)
{
    int axis = vec3_major_axis(normal);
    qsort_r(points, count, sizeof *points, compare_in_plane, &axis);
    Vec3 *hull = arena_take(arena, 2 * count, sizeof *hull);
    size_t size = 0, settled = 1;
    for (size_t step = 0; step + 1 < 2 * count; step++) {
        Vec3 point = points[step < count ? step : 2 * count - 2 - step];
        while (size > settled && bulge(hull[size - 2], hull[size - 1], point, normal) <= 0)
            size--;
        hull[size++] = point;
        settled = step + 1 == count ? size : settled;
    }
    return size > 3 ? (Winding){hull, (uint32_t)size - 1} : (Winding){0};
}

Winding winding_simplified(Arena *arena, Winding winding, Vec3 normal, double epsilon)
{
    Vec3 *points = arena_take(arena, winding.count, sizeof *points);
    uint32_t count = 0;
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 before = count ? points[count - 1] : winding.points[winding.count - 1];
        Vec3 after =
            i + 1 < winding.count || !count ? winding.points[(i + 1) % winding.count] : points[0];
        if (bulge(before, winding.points[i], after, normal) > epsilon)
            points[count++] = winding.points[i];
    }
    return count >= 3 ? (Winding){points, count} : (Winding){0};
}

bool winding_is_convex(Winding winding, Vec3 normal, double epsilon)
{
    for (uint32_t i = 0; i < winding.count; i++)
        if (bulge(winding.points[i], winding.points[(i + 1) % winding.count],
                  winding.points[(i + 2) % winding.count], normal)
            < -epsilon)
            return false;
    return true;
}
