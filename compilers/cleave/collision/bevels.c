#include "compilers/cleave/collision/bevels.h"

static const double BEHIND_EPSILON = 0.01;

/* A bevel is left out if another plane stays this close to it, all along the solid and as far
 * beyond as a box reaches. An angle would not do: over a long brush, a hair becomes a unit. */
static const double NEEDLESS_DISTANCE = 0.03, BOX_REACH = 64;

/* The engine clips at 0.1 in 32-bit floats; the rest is room for their rounding. */
static const double HULL_EPSILON = 0.12;

typedef struct {
    const Scene *scene;
    const Solid *solid;
    Arena *arena;
    BevelList bevels;
} Beveller;

static void add_if_new(Beveller *beveller, Vec3 normal, Vec3 point)
{
    const Solid *solid = beveller->solid;
    Bevel bevel = {{normal, vec3_dot(normal, point)}, point};
    double closest = -1;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        double agreement =
            vec3_dot(normal, scene_plane(beveller->scene, solid->sides[i].plane).normal);
        bevel.side = agreement > closest ? i : bevel.side;
        closest = larger(closest, agreement);
    }
    for (size_t i = 0; i < beveller->bevels.count; i++)
        closest = larger(closest, vec3_dot(normal, beveller->bevels.items[i].plane.normal));
    double angle = sqrt(larger(0, 2 - 2 * closest));
    if (angle * (vec3_length(box_size(solid->bounds)) + BOX_REACH) > NEEDLESS_DISTANCE)
        LIST_PUSH(beveller->arena, &beveller->bevels, bevel);
}

/* Only one of the two ways round can have the solid behind it. */
static void bevel_edge(Beveller *beveller, Vec3 from, Vec3 to, int axis)
{
    Vec3 unit = {0};
    unit.at[axis] = 1;
    Vec3 normal = vec3_cross(vec3_unit(vec3_sub(to, from)), unit);
    if (vec3_length(normal) < 1e-3)
        return;
    normal = vec3_unit(normal);
    Plane plane = {normal, vec3_dot(normal, from)};
    unsigned sides = SIDE_ON;
    for (uint32_t i = 0; i < beveller->solid->side_count && sides != SIDE_BOTH; i++)
        sides |= winding_side(beveller->solid->sides[i].winding, plane, BEHIND_EPSILON);
    if (sides == SIDE_BACK || sides == SIDE_FRONT)
        add_if_new(beveller, sides == SIDE_BACK ? normal : vec3_scale(normal, -1), from);
}

BevelList bevels_find(const Scene *scene, Arena *arena, const Solid *solid)
{
    Beveller beveller = {scene, solid, arena};
    for (int side = 0; side < 6; side++)
        add_if_new(&beveller, box_side(solid->bounds, side).normal,
                   side % 2 ? solid->bounds.maxs : solid->bounds.mins);
    for (uint32_t i = 0; i < solid->side_count; i++) {
        Winding winding = solid->sides[i].winding;
        for (uint32_t k = 0; k < winding.count; k++) {
            Vec3 from = winding.points[k], to = winding.points[(k + 1) % winding.count],
                 edge = vec3_sub(to, from);
            /* Each edge is met twice, once each way. One along an axis has only axial bevels. */
            bool is_axial = plane_is_axial((Plane){edge});
            for (int axis = 0;
                 axis < 3 && !is_axial && vec3_dot(edge, vec3(1, 0.6180339, 0.3819661)) > 1e-3;
                 axis++)
                bevel_edge(&beveller, from, to, axis);
        }
    }
    return beveller.bevels;
}

static Winding clipped_by_others(Arena *arena, Box bounds, const Plane *planes, size_t count,
                                 size_t which)
{
    Winding winding = winding_of_plane(arena, planes[which], box_grown(bounds, 64));
    for (size_t i = 0; i < count && winding.count; i++)
        if (i != which)
            winding_split(arena, winding, planes[i], HULL_EPSILON, NULL, &winding);
    return winding;
}

static Plane *planes_of(const Scene *scene, Arena *arena, const Solid *solid, IndexList sides,
                        size_t spare)
{
    Plane *planes = arena_take(arena, sides.count + spare, sizeof *planes);
    for (size_t i = 0; i < sides.count; i++)
        planes[i] = scene_plane(scene, solid->sides[sides.items[i]].plane);
    return planes;
}

static Winding as_the_engine_clips(const Scene *scene, Arena *arena, const Solid *solid,
                                   IndexList sides, size_t which)
{
    return clipped_by_others(arena, solid->bounds, planes_of(scene, arena, solid, sides, 0),
                             sides.count, which);
}

IndexList bevels_hull_sides(const Scene *scene, Arena *arena, const Solid *solid)
{
    IndexList all = {0}, kept = {0};
    bool any_small = false;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        LIST_PUSH(arena, &all, i);
        LIST_PUSH(arena, &kept, i);
        any_small |= winding_width(solid->sides[i].winding) < 32;
    }
    for (size_t i = kept.count; any_small && i-- > 0;)
        if (!as_the_engine_clips(scene, arena, solid, kept, i).count)
            memmove(kept.items + i, kept.items + i + 1, (--kept.count - i) * sizeof *kept.items);
    /* Without a side that it needs, the hull would be a spike or a sheet. None is better. */
    for (size_t i = 0; i < kept.count && kept.count < all.count; i++) {
        Box reach = winding_bounds(as_the_engine_clips(scene, arena, solid, kept, i));
        Box allowed = box_grown(solid->bounds, 2);
        if (!box_holds(allowed, reach.mins) || !box_holds(allowed, reach.maxs))
            return all;
    }
    return kept.count >= 4 ? kept : all;
}

/* The newest plane is the likeliest to fail. */
static bool gives_a_hull(Arena *arena, Box bounds, const Plane *planes, size_t count)
{
    ArenaMark mark = arena_mark(arena);
    size_t left = count;
    while (left && clipped_by_others(arena, bounds, planes, count, left - 1).count)
        left--;
    arena_rewind(arena, mark);
    return !left;
}

/* The corners of the solid with each side moved in; none if nothing is left of it. */
static WindingList core_of(Arena *arena, Box bounds, const Plane *sides, size_t count,
                           double radius)
{
    Plane *planes = arena_copy(arena, sides, count, sizeof *planes);
    for (size_t i = 0; i < count; i++)
        planes[i].distance -= radius;
    WindingList core = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &core, winding_of_side(arena, planes, count, i, bounds, 1e-5));
    return core;
}

/* The bevels as tangents of the solid with its edges rounded to this radius. All tangents of a
 * round shape have a polygon, so unless two are nearly parallel, neither takes the other's. */
static BevelList rounded(Arena *arena, const Solid *solid, Plane *planes, size_t sides,
                         BevelList bevels, double radius)
{
    /* The search's time grows with the fourth power of the planes' number. */
    enum { MOST_PLANES = 96, DEEPEST_CHAMFER = 8 };
    WindingList core = core_of(arena, solid->bounds, planes, sides, radius);
    BevelList kept = {0};
    for (size_t i = 0; i < bevels.count && sides + kept.count < MOST_PLANES; i++) {
        Bevel bevel = bevels.items[i];
        double depth = INFINITY;
        for (size_t k = 0; k < core.count; k++)
            for (uint32_t corner = 0; corner < core.items[k].count; corner++)
                depth = smaller(depth,
                                -plane_height(bevel.plane, core.items[k].points[corner]) - radius);
        if (depth > DEEPEST_CHAMFER)
            continue;
        bevel.plane.distance -= depth;
        bevel.point = vec3_along(bevel.point, bevel.plane.normal, -depth);
        planes[sides + kept.count] = bevel.plane;
        if (gives_a_hull(arena, solid->bounds, planes, sides + kept.count + 1))
            LIST_PUSH(arena, &kept, bevel);
    }
    return kept;
}

BevelList bevels_as_chamfers(const Scene *scene, Arena *arena, const Solid *solid, IndexList sides,
                             BevelList bevels)
{
    static const double RADII[] = {0.5, 1, 2};
    Plane *planes = planes_of(scene, arena, solid, sides, bevels.count);
    BevelList best = {0};
    for (size_t i = 0; i < COUNT_OF(RADII) && best.count < bevels.count; i++) {
        BevelList kept = rounded(arena, solid, planes, sides.count, bevels, RADII[i]);
        best = kept.count > best.count ? kept : best;
    }
    return best;
}
