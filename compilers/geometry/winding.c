#include "compilers/geometry/winding.h"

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

double winding_perimeter(Winding winding)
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
