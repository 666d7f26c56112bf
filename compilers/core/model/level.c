#include "compilers/core/model/level.h"

#include "compilers/core/geometry/box_tree.h"

/* Planes come from 32-bit floats, so a finer cut would only follow their rounding. */
static const double SIDE_EPSILON = 0.001;

/* A leaf with more brushes is quicker to search by the index. */
enum { FEW_BRUSHES = 24 };

uint32_t level_leaf_at(const Level *level, Vec3 point)
{
    int32_t child = level->models.items[0].head;
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        child = node->children[plane_height(level->planes.items[node->plane], point) < 0];
    }
    return (uint32_t)(-1 - child);
}

static Plane side_plane(const Level *level, const Brush *brush, uint32_t side)
{
    return level->planes.items[level->sides.items[brush->sides.first + side].plane];
}

static bool brush_holds(const Level *level, const Brush *brush, Vec3 point)
{
    for (uint32_t side = 0; side < brush->sides.count; side++)
        if (plane_height(side_plane(level, brush, side), point) > 0)
            return false;
    return true;
}

static uint32_t with_brush(const Level *level, uint32_t index, Vec3 point, uint32_t mask,
                           uint32_t contents)
{
    const Brush *brush = &level->brushes.items[index];
    return (brush->contents & mask & ~contents) && brush_holds(level, brush, point)
               ? contents | (brush->contents & mask)
               : contents;
}

uint32_t level_listed_contents_at(const Level *level, const Leaf *leaf, Vec3 point, uint32_t mask)
{
    uint32_t contents = 0;
    for (uint32_t i = 0; i < leaf->brushes.count; i++)
        contents = with_brush(level, level->leaf_brushes.items[leaf->brushes.first + i], point,
                              mask, contents);
    return contents;
}

uint32_t level_brush_contents_at(const Level *level, const Leaf *leaf, Vec3 point, uint32_t mask)
{
    if (!level->brush_index || leaf->brushes.count <= FEW_BRUSHES)
        return level_listed_contents_at(level, leaf, point, mask);
    uint32_t contents = 0;
    BoxSearch search = {level->brush_index, {point, point}};
    for (uint32_t index; box_search_next(&search, &index);)
        contents = with_brush(level, index, point, mask, contents);
    return contents;
}

/* By its axial sides, of which bevels give a brush all six. */
static Box brush_bounds(const Level *level, const Brush *brush)
{
    Box bounds = box_grown((Box){0}, FURTHEST_PROP_CORNER);
    for (uint32_t side = 0; side < brush->sides.count; side++) {
        Plane plane = side_plane(level, brush, side);
        int axis = vec3_major_axis(plane.normal);
        if (!plane_is_axial(plane))
            continue;
        if (plane.normal.at[axis] > 0)
            bounds.maxs.at[axis] = plane.distance;
        else
            bounds.mins.at[axis] = -plane.distance;
    }
    return box_grown(bounds, SIDE_EPSILON);
}

void level_index_brushes(Arena *arena, Level *level)
{
    Box *boxes = arena_take(arena, level->brushes.count, sizeof *boxes);
    for (size_t i = 0; i < level->brushes.count; i++)
        boxes[i] = box_empty();
    Arena scratch = arena_like(arena);
    IndexList listed = level_world_brushes(&scratch, level);
    for (size_t i = 0; i < listed.count; i++)
        boxes[listed.items[i]] = brush_bounds(level, &level->brushes.items[listed.items[i]]);
    arena_destroy(&scratch);
    level->brush_index = box_tree_build(arena, boxes, level->brushes.count);
}

uint32_t level_contents_at(const Level *level, Vec3 point)
{
    const Leaf *leaf = &level->leaves.items[level_leaf_at(level, point)];
    return leaf->contents | level_brush_contents_at(level, leaf, point, ~0U);
}

Winding level_face_winding(Arena *arena, const Level *level, const Face *face)
{
    Vec3 *points = arena_take(arena, face->corners.count, sizeof *points);
    for (uint32_t i = 0; i < face->corners.count; i++)
        points[i] = level->vertices.items[level->corners.items[face->corners.first + i]];
    return (Winding){points, face->corners.count};
}

Winding level_side_winding(Arena *arena, const Level *level, const Brush *brush, uint32_t side)
{
    const BrushSide *sides = &level->sides.items[brush->sides.first];
    if (sides[side].bevel)
        return (Winding){0};
    Box everywhere = box_grown((Box){0}, 1 << 20);
    Winding winding = winding_of_plane(arena, side_plane(level, brush, side), everywhere);
    for (uint32_t other = 0; other < brush->sides.count && winding.count; other++)
        if (other != side && !sides[other].bevel)
            winding = winding_behind(arena, winding, side_plane(level, brush, other), SIDE_EPSILON);
    return winding;
}

IndexList level_world_brushes(Arena *arena, const Level *level)
{
    bool *listed = NEW(arena, bool, level->brushes.count);
    LIST(int32_t) pending = {0};
    LIST_PUSH(arena, &pending, level->models.items[0].head);
    while (pending.count) {
        int32_t child = pending.items[--pending.count];
        if (child >= 0) {
            LIST_PUSH(arena, &pending, level->nodes.items[child].children[0]);
            LIST_PUSH(arena, &pending, level->nodes.items[child].children[1]);
            continue;
        }
        Range brushes = level->leaves.items[-1 - child].brushes;
        for (uint32_t i = 0; i < brushes.count; i++)
            listed[level->leaf_brushes.items[brushes.first + i]] = true;
    }
    IndexList found = {0};
    for (uint32_t brush = 0; brush < level->brushes.count; brush++)
        if (listed[brush])
            LIST_PUSH(arena, &found, brush);
    return found;
}
