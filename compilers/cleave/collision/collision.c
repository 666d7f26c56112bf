#include "compilers/cleave/collision/collision.h"

#include "compilers/cleave/collision/bevels.h"

static const double OVERLAP_EPSILON = 0.001;

typedef struct {
    IndexList leaves, hull_sides;
    BevelList bevels;
} Collider;

typedef struct {
    const Scene *scene;
    const Level *level;
    Collider *colliders;
} CollisionWork;

static Side side_of_solid(const Solid *solid, Plane plane)
{
    double height = plane_height(plane, box_centre(solid->bounds)),
           reach = box_reach(solid->bounds, plane.normal);
    if (fabs(height) > reach - OVERLAP_EPSILON)
        return height >= 0 ? SIDE_FRONT : SIDE_BACK;
    unsigned sides = plane_is_axial(plane) ? SIDE_BOTH : SIDE_ON;
    for (uint32_t i = 0; i < solid->side_count && sides != SIDE_BOTH; i++)
        sides |= winding_side(solid->sides[i].winding, plane, OVERLAP_EPSILON);
    return sides == SIDE_ON ? SIDE_BOTH : (Side)sides;
}

/* Errs toward listing: the solid is tested against each plane whole, and is not cut. */
static void find_leaves(const CollisionWork *work, Arena *arena, const Solid *solid, int32_t child,
                        IndexList *out)
{
    const Level *level = work->level;
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        Side side = side_of_solid(solid, scene_plane(work->scene, node->plane));
        if (side == SIDE_BOTH)
            find_leaves(work, arena, solid, node->children[0], out);
        child = node->children[side != SIDE_FRONT];
    }
    const Leaf *leaf = &level->leaves.items[-1 - child];
    if ((solid->structural || !leaf->contents) && box_overlaps(leaf->bounds, solid->bounds))
        LIST_PUSH(arena, out, (uint32_t)(-1 - child));
}

/* Its hull comes from the same list as its sweeps, so it cannot have an unlisted copy. */
static bool moves(const Solid *solid)
{
    return solid->model && (solid->contents & CONTENTS_MOVEABLE);
}

static void shape_collider(void *context, size_t index, Worker *worker)
{
    const CollisionWork *work = context;
    const Solid *solid = &work->scene->solids.items[index];
    Collider found = {0}, *out = &work->colliders[index];
    if (!solid->model && solid->contents)
        find_leaves(work, worker->scratch, solid, work->level->models.items[0].head, &found.leaves);
    if (!solid->model && !found.leaves.count)
        return;
    if (solid->contents & (MASK_PLAYER | CONTENTS_MONSTER_CLIP | CONTENTS_LADDER))
        found.bevels = bevels_find(work->scene, worker->scratch, solid);
    found.hull_sides = bevels_hull_sides(work->scene, worker->scratch, solid);
    if (moves(solid))
        found.bevels =
            bevels_as_chamfers(work->scene, worker->scratch, solid, found.hull_sides, found.bevels);
    *out = found;
    out->leaves.items =
        arena_copy(worker->results, found.leaves.items, found.leaves.count, sizeof(uint32_t));
    out->hull_sides.items = arena_copy(worker->results, found.hull_sides.items,
                                       found.hull_sides.count, sizeof(uint32_t));
    out->bevels.items =
        arena_copy(worker->results, found.bevels.items, found.bevels.count, sizeof(Bevel));
}

static void add_side(Scene *scene, Level *level, uint32_t plane, const SolidSide *like,
                     bool is_bevel)
{
    LIST_PUSH(scene->arena, &level->sides, (BrushSide){plane, (int32_t)like->mapping, is_bevel});
    level->brushes.items[level->brushes.count - 1].sides.count++;
}

static void add_plain_brush(Scene *scene, Level *level, const Solid *solid, IndexList sides,
                            uint32_t contents)
{
    LIST_PUSH(scene->arena, &level->brushes,
              (Brush){{(uint32_t)level->sides.count}, contents, solid->section});
    for (size_t i = 0; i < sides.count; i++)
        add_side(scene, level, solid->sides[sides.items[i]].plane, &solid->sides[sides.items[i]],
                 false);
}

static void add_bevels(Scene *scene, Level *level, const Solid *solid, BevelList bevels)
{
    for (size_t i = 0; i < bevels.count; i++)
        add_side(scene, level,
                 planes_intern(&scene->planes, bevels.items[i].plane, bevels.items[i].point),
                 &solid->sides[bevels.items[i].side], !moves(solid));
}

static void add_bevelled_brush(Scene *scene, Level *level, const Solid *solid, BevelList bevels)
{
    add_plain_brush(scene, level, solid, (IndexList){0}, solid->contents);
    for (uint32_t i = 0; i < solid->side_count; i++)
        add_side(scene, level, solid->sides[i].plane, &solid->sides[i], false);
    add_bevels(scene, level, solid, bevels);
}

/* The engine makes a fixed hull of every plain, solid brush, listed or not. So where the listed
 * brush cannot give one, an unlisted copy does. */
static void add_fixed_brush(Scene *scene, Level *level, const Solid *solid,
                            const Collider *collider)
{
    bool is_plain = !collider->bevels.count && collider->hull_sides.count == solid->side_count;
    add_bevelled_brush(scene, level, solid, collider->bevels);
    if (!solid->model && (solid->contents & (CONTENTS_WINDOW | CONTENTS_GRATE)))
        add_plain_brush(scene, level, solid, collider->hull_sides,
                        CONTENTS_SOLID | CONTENTS_DETAIL);
    else if (!is_plain && (solid->contents & CONTENTS_SOLID))
        add_plain_brush(scene, level, solid, collider->hull_sides, solid->contents);
}

void collision_build(Scene *scene, Level *level, IndexList *lists)
{
    CollisionWork work = {scene, level, NEW(scene->arena, Collider, scene->solids.count)};
    parallel_for(scene->job->pool, scene->solids.count, shape_collider, &work);
    for (size_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        const Collider *collider = &work.colliders[i];
        uint32_t brush = (uint32_t)level->brushes.count;
        for (size_t k = 0; k < collider->leaves.count; k++)
            LIST_PUSH(scene->arena, &lists[collider->leaves.items[k]], brush);
        if (solid->model)
            LIST_PUSH(scene->arena, &lists[level->leaves.count + solid->model - 1], brush);
        if (moves(solid)) {
            add_plain_brush(scene, level, solid, collider->hull_sides, solid->contents);
            add_bevels(scene, level, solid, collider->bevels);
        } else if (solid->model || collider->leaves.count) {
            add_fixed_brush(scene, level, solid, collider);
        }
    }
}
