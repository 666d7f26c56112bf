#include "compilers/radiance/targets/quake3_sides.h"

#include "base/text.h"
#include "compilers/core/model/shader_flags.h"

/* Corners are rounded a little differently on each side that has them. */
static const double TOUCHING = 0.06, ON_PLANE = 0.25;

static bool share_a_plane(Plane a, Plane b, Vec3 near)
{
    return vec3_dot(a.normal, b.normal) > 1 - 1e-6
           && fabs(plane_height(a, near) - plane_height(b, near)) < TOUCHING;
}

static bool may_share_lattice(const WholeSides *sides, uint32_t first, uint32_t second)
{
    const WholeSide *a = &sides->level->drawings.whole_sides.items[first],
                    *b = &sides->level->drawings.whole_sides.items[second];
    const Material *own = &sides->level->materials.items[a->material],
                   *other = &sides->level->materials.items[b->material];
    return a->entity == b->entity && a->model == b->model
           && !((own->shader_flags | other->shader_flags)
                & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT | SHADER_SKY))
           && own->light.luxel_size == other->light.luxel_size
           && share_a_plane(sides->planes[first], sides->planes[second], b->winding.points[0]);
}

/* A lightmap starts with one side, and takes in every other that touches its growing box. */
static const Box *group_lightmaps(Arena *arena, const WholeSides *sides, const Box *bounds)
{
    size_t count = sides->level->drawings.whole_sides.count;
    Box *lightmaps = NEW(arena, Box, count);
    bool *is_taken = NEW(arena, bool, count);
    IndexList members = {0};
    for (uint32_t seed = 0; seed < count; seed++) {
        if (is_taken[seed])
            continue;
        is_taken[seed] = true;
        members.count = 0;
        LIST_PUSH(arena, &members, seed);
        Box box = bounds[seed];
        for (size_t known = 0; known < members.count;) {
            known = members.count;
            BoxSearch search = {sides->tree, box_grown(box, TOUCHING)};
            for (uint32_t other; box_search_next(&search, &other);) {
                if (is_taken[other] || !may_share_lattice(sides, seed, other))
                    continue;
                is_taken[other] = true;
                LIST_PUSH(arena, &members, other);
                box = box_union(box, bounds[other]);
            }
        }
        for (size_t i = 0; i < members.count; i++)
            lightmaps[members.items[i]] = box;
    }
    return lightmaps;
}

WholeSides whole_sides_of(Arena *arena, const Level *drawn)
{
    WholeSideList list = drawn->drawings.whole_sides;
    Box *bounds = NEW(arena, Box, list.count);
    Plane *planes = NEW(arena, Plane, list.count);
    for (size_t i = 0; i < list.count; i++) {
        Winding winding = list.items[i].winding;
        bounds[i] = winding_bounds(winding);
        planes[i].normal = vec3_unit(winding_area_vector(winding));
        planes[i].distance = vec3_dot(planes[i].normal, winding_centre(winding));
    }
    WholeSides sides = {drawn, planes, box_tree_build(arena, bounds, list.count)};
    sides.lightmaps = group_lightmaps(arena, &sides, bounds);
    return sides;
}

static bool holds_point(Winding winding, Vec3 normal, Vec3 point)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 along = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        if (vec3_dot(vec3_unit(vec3_cross(normal, along)), vec3_sub(point, winding.points[i]))
            > TOUCHING)
            return false;
    }
    return true;
}

int32_t whole_side_under(const WholeSides *sides, uint32_t model, uint32_t material,
                         Winding polygon)
{
    const Material *materials = sides->level->materials.items;
    Vec3 centre = winding_centre(polygon), normal = vec3_unit(winding_area_vector(polygon));
    BoxSearch search = {sides->tree, box_grown((Box){centre, centre}, ON_PLANE)};
    int32_t found = -1;
    for (uint32_t i; box_search_next(&search, &i);) {
        const WholeSide *side = &sides->level->drawings.whole_sides.items[i];
        if ((int32_t)i > found && side->model == model
            && vec3_dot(sides->planes[i].normal, normal) > 0.999
            && fabs(plane_height(sides->planes[i], centre)) < ON_PLANE
            && text_equal(materials[side->material].name, materials[material].name)
            && holds_point(side->winding, normal, centre))
            found = (int32_t)i;
    }
    return found;
}

Lattice lattice_over(Box box, double size, uint32_t page_side)
{
    double most = page_side;
    size = larger(size, floor(box_size(box).at[vec3_major_axis(box_size(box))] / most));
    for (int axis = 0; axis < 3; axis++) {
        if (ceil(box.maxs.at[axis] / size) - floor(box.mins.at[axis] / size) + 1 > most) {
            size++;
            axis = -1;
        }
    }
    return (Lattice){box.mins, size};
}
