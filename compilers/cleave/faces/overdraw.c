#include "compilers/cleave/faces/overdraw.h"

static const double LEAST_OVERLAP = 0.02;

/* Two faces in one place would flicker. */
static bool meets_rival(const Scene *scene, Arena *arena, const SolidSide *side, Winding cover,
                        const Solid *other)
{
    Plane plane = scene_plane(scene, side->plane);
    for (const SolidSide *rival = other->sides; rival < other->sides + other->side_count; rival++) {
        if ((rival->flags & SURFACE_NODRAW)
            || vec3_dot(scene_plane(scene, rival->plane).normal, plane.normal) < 0.999
            || winding_side(rival->winding, plane, CONTACT_EPSILON) != SIDE_ON)
            continue;
        for (const SolidSide *wall = other->sides; wall < other->sides + other->side_count; wall++)
            if (wall != rival && cover.count)
                cover = winding_behind(arena, cover, scene_plane(scene, wall->plane), 1e-3);
        return cover.count && winding_width(cover) > LEAST_OVERLAP;
    }
    return false;
}

/* Between corners that differ only by rounding, a hull cannot tell left from right. */
static Vec3 snapped(Vec3 point)
{
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = round(point.at[axis] * 0x1p20) * 0x1p-20;
    return point;
}

WindingList overdraw_cover(const Scene *scene, Arena *arena, const Solid *solid,
                           const SolidSide *side, WindingList parts, IndexList neighbours)
{
    /* What its own kind hides of a see-through solid would show. */
    bool is_hidden_by_kin = solid->rank != RANK_NONE && solid->rank < RANK_WALL;
    if (!parts.count || is_hidden_by_kin || parts.items->points == side->winding.points)
        return parts;
    LIST(Vec3) points = {0};
    for (size_t i = 0; i < parts.count; i++)
        for (uint32_t k = 0; k < parts.items[i].count; k++)
            LIST_PUSH(arena, &points, snapped(parts.items[i].points[k]));
    Vec3 normal = scene_plane(scene, side->plane).normal;
    Winding cover = winding_simplified(
        arena, winding_hull(arena, points.items, points.count, normal), normal, 1e-3);
    for (size_t i = 0; i < neighbours.count; i++)
        if (cover.count < 3
            || meets_rival(scene, arena, side, cover, &scene->solids.items[neighbours.items[i]]))
            return parts;
    parts.items[0] = cover;
    parts.count = 1;
    return parts;
}
