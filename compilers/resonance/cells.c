#include "compilers/resonance/cells.h"

#include "compilers/core/rays/sampling.h"
#include "compilers/input/level/level_surfaces.h"

enum { TRIED_POINTS = 16 };

/* Of a leaf's box. A leaf gets another listener for each span of its diagonal. */
static const double LEAST_DIAGONAL = 16, LISTENER_SPAN = 512;

typedef LIST(Plane) PlaneList;

TreeParents tree_parents_of(Arena *arena, const Level *level)
{
    TreeParents parents = {level, NEW(arena, int32_t, level->nodes.count),
                           NEW(arena, int32_t, level->leaves.count)};
    memset(parents.node_parents, -1, level->nodes.count * sizeof(int32_t));
    memset(parents.leaf_parents, -1, level->leaves.count * sizeof(int32_t));
    for (size_t node = 0; node < level->nodes.count; node++) {
        for (int side = 0; side < 2; side++) {
            int32_t child = level->nodes.items[node].children[side];
            *(child >= 0 ? &parents.node_parents[child] : &parents.leaf_parents[-1 - child]) =
                (int32_t)node;
        }
    }
    return parents;
}

/* Outward planes: the leaf's box, and those above it in the tree that cut the box. */
static PlaneList planes_round(Arena *arena, const TreeParents *parents, uint32_t leaf)
{
    const Level *level = parents->level;
    Box box = level->leaves.items[leaf].bounds;
    PlaneList planes = {0};
    for (int axis = 0; axis < 3; axis++) {
        Plane plane = {.distance = box.maxs.at[axis]};
        plane.normal.at[axis] = 1;
        LIST_PUSH(arena, &planes, plane);
        LIST_PUSH(arena, &planes, (Plane){vec3_scale(plane.normal, -1), -box.mins.at[axis]});
    }
    int32_t child = -1 - (int32_t)leaf, node = parents->leaf_parents[leaf];
    for (size_t depth = 0; node >= 0 && depth < level->nodes.count; depth++) {
        const Node *parent = &level->nodes.items[node];
        Plane plane = level->planes.items[parent->plane];
        plane = parent->children[0] == child ? plane_flipped(plane) : plane;
        if (plane_height(plane, box_centre(box)) + box_reach(box, plane.normal) > 0.01)
            LIST_PUSH(arena, &planes, plane);
        child = node;
        node = parents->node_parents[node];
    }
    return planes;
}

/* The volume behind all the planes, and a point well inside it. */
static double measure_solid(Arena *arena, PlaneList planes, Box box, Vec3 *middle)
{
    Vec3 origin = box_centre(box), moment = {0};
    double volume = 0, surface = 0;
    for (size_t i = 0; i < planes.count; i++) {
        Winding side = winding_of_plane(arena, planes.items[i], box_grown(box, 1));
        for (size_t other = 0; other < planes.count && side.count; other++)
            if (other != i)
                side = winding_behind(arena, side, planes.items[other], 0.001);
        double area = side.count ? winding_area(side) : 0;
        volume -= area * plane_height(planes.items[i], origin) / 3;
        surface += area;
        moment = side.count ? vec3_along(moment, winding_centre(side), area) : moment;
    }
    *middle = surface > 0 ? vec3_scale(moment, 1 / surface) : origin;
    return volume;
}

/* A point of the box, drawn toward the middle until it is well inside the planes. */
static Vec3 point_within(PlaneList planes, Box box, Vec3 middle, size_t index)
{
    Vec3 point = box.mins, shares = spread_in_cube(index);
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] += shares.at[axis] * box_size(box).at[axis];
    double way = 1;
    for (size_t i = 0; i < planes.count; i++) {
        double from = plane_height(planes.items[i], middle),
               to = plane_height(planes.items[i], point);
        if (to > 0 && to > from)
            way = smaller(way, from / (from - to));
    }
    return vec3_mix(middle, point, 0.9 * way);
}

uint32_t cell_describe(Arena *scratch, const TreeParents *parents, uint32_t leaf, Cell *cell,
                       Vec3 listeners[MOST_LISTENERS])
{
    const Leaf *own = &parents->level->leaves.items[leaf];
    *cell = (Cell){.is_open = own->cluster != NO_CLUSTER && !(own->contents & CONTENTS_SOLID)};
    if (!cell->is_open)
        return 0;
    PlaneList planes = planes_round(scratch, parents, leaf);
    Vec3 middle;
    cell->volume = larger(measure_solid(scratch, planes, own->bounds, &middle), 1);

    Vec3 points[2][TRIED_POINTS]; /* dry, and under water */
    uint32_t counts[2] = {0};
    for (size_t i = 0; i < TRIED_POINTS; i++) {
        Vec3 point = point_within(planes, own->bounds, middle, i);
        uint32_t contents =
            level_brush_contents_at(parents->level, own, point, MASK_SOUND | MASK_LIQUID);
        bool wet = contents & MASK_LIQUID;
        if (!(contents & MASK_SOUND))
            points[wet][counts[wet]++] = point;
    }
    cell->under_water = counts[true] > counts[false];

    double diagonal = vec3_length(box_size(own->bounds));
    double wanted =
        diagonal < LEAST_DIAGONAL ? 0 : smaller(1 + diagonal / LISTENER_SPAN, MOST_LISTENERS);
    uint32_t count = (uint32_t)smaller(wanted, counts[cell->under_water]);
    memcpy(listeners, points[cell->under_water], count * sizeof *listeners);
    return count;
}
