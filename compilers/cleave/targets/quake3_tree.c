/* The world's tree. The engine tests every brush of a leaf that a trace enters, and draws every
 * surface of one that is in view, so a large leaf full of detail is split further, in its cluster.
 */
#include "compilers/cleave/targets/quake3_parts.h"

enum { MOST_SOLIDS_IN_LEAF = 24, LEAST_SPLIT_SIDE = 512, SPLIT_GRID = 64 };

static int32_t add_node(IbspBuilder *builder, Plane plane, Box bounds)
{
    Vec3 centre = box_is_empty(bounds) ? vec3(0, 0, 0) : box_centre(bounds);
    Node node = {planes_intern(&builder->planes, plane,
                               vec3_along(centre, plane.normal, -plane_height(plane, centre))),
                 .bounds = bounds};
    LIST_PUSH(builder->scene->arena, &builder->level->nodes, node);
    return (int32_t)builder->level->nodes.count - 1;
}

static bool is_crowded(const Scene *scene, Box bounds)
{
    ArenaMark mark = arena_mark(scene->arena);
    size_t count = box_tree_search(scene->solid_index, scene->arena, bounds).count;
    arena_rewind(scene->arena, mark);
    return count > MOST_SOLIDS_IN_LEAF;
}

/* Its parts keep its range of the faces of `from`. */
static int32_t add_leaf(IbspBuilder *builder, Leaf leaf)
{
    Level *level = builder->level;
    int axis = vec3_major_axis(box_size(leaf.bounds));
    if (leaf.cluster == NO_CLUSTER || box_size(leaf.bounds).at[axis] < LEAST_SPLIT_SIDE
        || !is_crowded(builder->scene, leaf.bounds)) {
        LIST_PUSH(builder->scene->arena, &level->leaves, leaf);
        return -(int32_t)level->leaves.count;
    }
    Plane plane = {.distance = SPLIT_GRID * round(box_centre(leaf.bounds).at[axis] / SPLIT_GRID)};
    plane.normal.at[axis] = 1;
    int32_t node = add_node(builder, plane, leaf.bounds);
    Leaf parts[2] = {leaf, leaf};
    parts[0].bounds.mins.at[axis] = parts[1].bounds.maxs.at[axis] = plane.distance;
    for (int side = 0; side < 2; side++) {
        int32_t child = add_leaf(builder, parts[side]);
        level->nodes.items[node].children[side] = child;
    }
    return node;
}

static int32_t add_subtree(IbspBuilder *builder, int32_t child)
{
    const Level *from = builder->from;
    if (child < 0)
        return add_leaf(builder, from->leaves.items[-1 - child]);
    const Node *old = &from->nodes.items[child];
    int32_t node = add_node(builder, scene_plane(builder->scene, old->plane), old->bounds);
    for (int side = 0; side < 2; side++) {
        int32_t added = add_subtree(builder, old->children[side]);
        builder->level->nodes.items[node].children[side] = added;
    }
    return node;
}

void quake3_add_tree(IbspBuilder *builder)
{
    Arena *arena = builder->scene->arena;
    const Level *from = builder->from;
    Level *level = builder->level;
    /* The engine starts every walk at node 0. */
    if (add_subtree(builder, from->models.items[0].head) < 0) {
        add_node(builder, box_side(level->leaves.items[0].bounds, 1),
                 level->leaves.items[0].bounds);
        level->nodes.items[0].children[0] = level->nodes.items[0].children[1] = -1;
    }
    for (size_t i = 0; i < from->models.count; i++) {
        if (i)
            LIST_PUSH(arena, &level->leaves, (Leaf){.cluster = NO_CLUSTER});
        LIST_PUSH(arena, &level->models,
                  (Model){.head = i ? -(int32_t)level->leaves.count : 0,
                          .faces = from->models.items[i].faces});
    }
}
