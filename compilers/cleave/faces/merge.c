#include "compilers/cleave/faces/merge.h"

#include "base/index_table.h"

static const double STRAIGHT_EPSILON = 0.005;

/* Corners that round to the same 1/32 are the same. A pair that straddles a step only stays
 * unmerged. */
static uint64_t corner_key(Vec3 point)
{
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)(int64_t)floor(point.at[axis] * 32 + 0.5));
    return key;
}

static uint64_t edge_key(Winding winding, uint32_t edge, bool reversed)
{
    uint64_t from = corner_key(winding.points[edge]),
             to = corner_key(winding.points[(edge + 1) % winding.count]);
    return reversed ? index_key(to * 3, from) : index_key(from * 3, to);
}

/* The union of two polygons along the edge `edge` of the first, or none if it is not convex. */
static Winding joined(Arena *arena, Winding first, uint32_t edge, Winding second, Vec3 normal)
{
    uint64_t key = edge_key(first, edge, true);
    uint32_t twin = 0, count = 0;
    while (twin + 1 < second.count && edge_key(second, twin, false) != key)
        twin++;
    Vec3 *points = arena_take(arena, first.count + second.count, sizeof *points);
    for (uint32_t i = 1; i <= first.count; i++)
        points[count++] = first.points[(edge + i) % first.count];
    for (uint32_t i = 2; i < second.count; i++)
        points[count++] = second.points[(twin + i) % second.count];
    Winding whole = {points, count};
    return winding_is_convex(whole, normal, STRAIGHT_EPSILON)
               ? winding_simplified(arena, whole, normal, STRAIGHT_EPSILON)
               : (Winding){0};
}

/* Looks among the earlier polygons for a partner. The pair is then emptied, and their union
 * joins the end of the list, to have its own turn. */
static bool merge_with_earlier(Arena *arena, WindingList *polygons, const IndexTable *edges,
                               size_t index, Vec3 normal)
{
    Winding own = polygons->items[index];
    for (uint32_t edge = 0; edge < own.count; edge++) {
        IndexSearch search = index_table_search(edges, edge_key(own, edge, true));
        for (uint32_t other; index_search_next(&search, &other);) {
            Winding whole = polygons->items[other].count
                                ? joined(arena, own, edge, polygons->items[other], normal)
                                : (Winding){0};
            if (whole.count) {
                polygons->items[other].count = polygons->items[index].count = 0;
                LIST_PUSH(arena, polygons, whole);
                return true;
            }
        }
    }
    return false;
}

WindingList merge_polygons(Arena *arena, WindingList polygons, Vec3 normal)
{
    if (polygons.count < 2)
        return polygons;
    IndexTable edges = {.arena = arena};
    for (size_t i = 0; i < polygons.count; i++)
        if (!merge_with_earlier(arena, &polygons, &edges, i, normal))
            for (uint32_t edge = 0; edge < polygons.items[i].count; edge++)
                index_table_add(&edges, edge_key(polygons.items[i], edge, false), (uint32_t)i);
    size_t kept = 0;
    for (size_t i = 0; i < polygons.count; i++)
        if (polygons.items[i].count)
            polygons.items[kept++] = polygons.items[i];
    polygons.count = kept;
    return polygons;
}
