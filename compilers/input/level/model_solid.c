#include "compilers/input/level/model_solid.h"

typedef struct {
    Arena *arena;
    const Level *level;
    const Model *model;
    LIST(Plane) planes; /* of the solid in hand: outward, and where the model is placed */
    size_t visits_left; /* a damaged tree may reach a node by many ways */
    WindingList sides;
} Walk;

static void push_plane(Walk *walk, uint32_t index, double sign)
{
    Plane plane = walk->level->planes.items[index];
    double distance = plane.distance + vec3_dot(plane.normal, walk->model->origin);
    LIST_PUSH(walk->arena, &walk->planes, (Plane){vec3_scale(plane.normal, sign), distance * sign});
}

static void add_solid(Walk *walk)
{
    for (size_t i = 0; i < walk->planes.count; i++) {
        Winding side = winding_of_side(walk->arena, walk->planes.items, walk->planes.count, i,
                                       box_grown(walk->model->bounds, 2), 0.01);
        if (side.count >= 3)
            LIST_PUSH(walk->arena, &walk->sides, side);
    }
}

static void add_tree(Walk *walk, int32_t child)
{
    if (child < 0 && (walk->level->leaves.items[-1 - child].contents & CONTENTS_SOLID))
        add_solid(walk);
    if (child < 0 || !walk->visits_left)
        return;
    walk->visits_left--;
    const Node *node = &walk->level->nodes.items[child];
    for (int side = 0; side < 2; side++) {
        push_plane(walk, node->plane, side ? 1 : -1);
        add_tree(walk, node->children[side]);
        walk->planes.count--;
    }
}

WindingList model_solid_sides(Arena *arena, const Level *level, uint32_t model)
{
    Walk walk = {arena, level, &level->models.items[model], .visits_left = level->nodes.count};
    if (walk.model->head >= 0) {
        add_tree(&walk, walk.model->head);
        return walk.sides;
    }
    Range brushes = level->leaves.items[-1 - walk.model->head].brushes;
    for (uint32_t i = brushes.first; i < brushes.first + brushes.count; i++) {
        Range sides = level->brushes.items[level->leaf_brushes.items[i]].sides;
        walk.planes.count = 0;
        for (uint32_t k = sides.first; k < sides.first + sides.count; k++)
            push_plane(&walk, level->sides.items[k].plane, 1);
        add_solid(&walk);
    }
    return walk.sides;
}
