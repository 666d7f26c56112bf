#include "compilers/radiance/targets/quake3_sides.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/core/model/shader_flags.h"

#include <stdlib.h>

/* Corners are rounded a little differently on each side that has them. */
static const double TOUCHING = 0.06, ON_LINE = 0.25, SAME_CORNER = 0.1;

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
    BoxSearch search = {sides->tree, box_grown((Box){centre, centre}, ON_LINE)};
    int32_t found = -1;
    for (uint32_t i; box_search_next(&search, &i);) {
        const WholeSide *side = &sides->level->drawings.whole_sides.items[i];
        if ((int32_t)i > found && side->model == model
            && vec3_dot(sides->planes[i].normal, normal) > 0.999
            && fabs(plane_height(sides->planes[i], centre)) < ON_LINE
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

typedef LIST(double) Distances;

static int compare_distances(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How far from `from` lie the ends of other edges that run along the same line. */
static Distances junctions_on(Arena *arena, const WholeSides *sides, uint32_t model, Vec3 from,
                              Vec3 to)
{
    Distances found = {0};
    Vec3 way = vec3_unit(vec3_sub(to, from));
    BoxSearch search = {sides->tree, box_grown(box_with_point((Box){from, from}, to), ON_LINE)};
    for (uint32_t i; box_search_next(&search, &i);) {
        const WholeSide *other = &sides->level->drawings.whole_sides.items[i];
        for (uint32_t k = 0; k < other->winding.count && other->model == model; k++) {
            Vec3 ends[] = {vec3_sub(other->winding.points[k], from),
                           vec3_sub(other->winding.points[(k + 1) % other->winding.count], from)};
            if (larger(vec3_length(vec3_cross(ends[0], way)), vec3_length(vec3_cross(ends[1], way)))
                > ON_LINE)
                continue;
            for (int end = 0; end < 2; end++)
                LIST_PUSH(arena, &found, vec3_dot(ends[end], way));
        }
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_distances);
    return found;
}

static Winding with_junctions(Arena *arena, const WholeSides *sides, const WholeSide *side)
{
    LIST(Vec3) corners = {0};
    for (uint32_t i = 0; i < side->winding.count; i++) {
        Vec3 from = side->winding.points[i],
             to = side->winding.points[(i + 1) % side->winding.count];
        double length = vec3_distance(from, to), last = 0;
        Distances junctions = junctions_on(arena, sides, side->model, from, to);
        LIST_PUSH(arena, &corners, from);
        for (size_t k = 0; k < junctions.count; k++) {
            if (junctions.items[k] < last + SAME_CORNER
                || junctions.items[k] > length - SAME_CORNER)
                continue;
            last = junctions.items[k];
            LIST_PUSH(arena, &corners, vec3_mix(from, to, last / length));
        }
    }
    return (Winding){corners.items, (uint32_t)corners.count};
}

static Winding triangle_of(Arena *arena, Vec3 a, Vec3 b, Vec3 c)
{
    return winding_copy(arena, (Winding){(Vec3[]){a, b, c}, 3});
}

/* A strip zigzags across the polygon from the edge that ends at corner `start`. False, with nothing
 * added, if one of its triangles would be a sliver. */
static bool add_strip(Arena *arena, Winding polygon, uint32_t start, WindingList *out)
{
    static const double SLIVER_AREA = 0.5;
    size_t before = out->count;
    uint32_t count = polygon.count, ahead = start, behind = start + count - 1;
    for (uint32_t i = 0; i + 2 < count; i++) {
        Vec3 back = polygon.points[behind % count], front = polygon.points[ahead % count];
        Vec3 next = polygon.points[(i % 2 ? ++ahead : --behind) % count];
        if (count > 4 && winding_area((Winding){(Vec3[]){back, front, next}, 3}) <= SLIVER_AREA) {
            out->count = before;
            return false;
        }
        LIST_PUSH(arena, out, triangle_of(arena, back, front, next));
    }
    return true;
}

static bool comes_first(Vec3 a, Vec3 b)
{
    int axis = 0;
    while (axis < 2 && fabs(a.at[axis] - b.at[axis]) < TOUCHING)
        axis++;
    return a.at[axis] < b.at[axis];
}

void whole_side_triangles(Arena *arena, const WholeSides *sides, uint32_t side, WindingList *out)
{
    Winding polygon = with_junctions(arena, sides, &sides->level->drawings.whole_sides.items[side]);
    uint32_t least = 0;
    Vec3 sum = {0};
    for (uint32_t i = 0; i < polygon.count; i++) {
        least = comes_first(polygon.points[i], polygon.points[least]) ? i : least;
        sum = vec3_add(sum, polygon.points[i]);
    }
    for (uint32_t i = 0; i < polygon.count; i++)
        if (add_strip(arena, polygon, least + i, out))
            return;
    for (uint32_t i = 0; i < polygon.count; i++)
        LIST_PUSH(arena, out,
                  triangle_of(arena, vec3_scale(sum, 1.0 / polygon.count), polygon.points[i],
                              polygon.points[(i + 1) % polygon.count]));
}
