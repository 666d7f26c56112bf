#include "compilers/cleave/faces/faces.h"

#include "compilers/cleave/faces/lightmaps.h"
#include "compilers/cleave/faces/merge.h"
#include "compilers/cleave/faces/overdraw.h"
#include "compilers/cleave/faces/wall_cuts.h"
#include "compilers/cleave/tree/csg.h"

#include <stdlib.h>

static const double LEAST_WIDTH = 0.01, STEEPEST_WALKABLE = 0.7;

typedef struct {
    const Scene *scene;
    const Space *space;
    PieceList *of_solid;
    PieceList sorted;
    IndexList run_starts; /* of pieces with one key, and the end of the last */
    Faces *of_run;
} FaceWork;

static bool is_wanted(const Solid *solid, uint32_t index)
{
    const SolidSide *side = &solid->sides[index];
    if ((solid->structural && !side->faces_inside) || (solid->is_slab && index > 0))
        return false;
    return !(side->flags & SURFACE_NODRAW) || (side->walk == WALK_ALWAYS && !solid->model);
}

static FaceKey key_of(const Solid *solid, const SolidSide *side)
{
    bool bears_weight = !solid->model && (solid->contents & MASK_PLAYER);
    return (FaceKey){solid->model,
                     side->plane,
                     side->mapping,
                     solid->group,
                     solid->section,
                     side->smoothing_groups,
                     bears_weight || (side->walk == WALK_ALWAYS && !solid->model) ? side->walk
                                                                                  : WALK_DENY,
                     solid->two_sided};
}

static void carve_solid(void *context, size_t index, Worker *worker)
{
    const FaceWork *work = context;
    const Scene *scene = work->scene;
    const Solid *solid = &scene->solids.items[index];
    IndexList neighbours = {0};
    PieceList found = {0};
    for (uint32_t i = 0; i < solid->side_count; i++) {
        if (!is_wanted(solid, i))
            continue;
        if (!neighbours.items && !solid->is_slab)
            neighbours = csg_neighbours(scene, worker->scratch, (uint32_t)index);
        WindingList parts =
            csg_visible_parts(scene, worker->scratch, (uint32_t)index, i, neighbours);
        Vec3 normal = scene_plane(scene, solid->sides[i].plane).normal;
        /* Structure has cut each part, so it is wholly inside the level or wholly outside. */
        size_t kept = 0;
        for (size_t k = 0; k < parts.count; k++)
            if (solid->model
                || tree_faces(&work->space->tree, work->space->open, worker->scratch,
                              parts.items[k], normal))
                parts.items[kept++] = parts.items[k];
        parts.count = kept;
        if (scene->target->format->has_surfaces)
            parts =
                overdraw_cover(scene, worker->scratch, solid, &solid->sides[i], parts, neighbours);
        for (size_t k = 0; k < parts.count; k++)
            LIST_PUSH(worker->scratch, &found,
                      (Piece){key_of(solid, &solid->sides[i]),
                              winding_copy(worker->results, parts.items[k])});
    }
    work->of_solid[index] =
        (PieceList){arena_copy(worker->results, found.items, found.count, sizeof(Piece)),
                    found.count, found.count};
}

static int compare_keys(const FaceKey *a, const FaceKey *b)
{
    uint32_t left[sizeof *a / sizeof(uint32_t)], right[COUNT_OF(left)];
    memcpy(left, a, sizeof left);
    memcpy(right, b, sizeof right);
    for (size_t i = 0; i < COUNT_OF(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* Equal keys stay in the order of their array. */
static int compare_pieces(const void *left, const void *right)
{
    const Piece *a = *(const Piece *const *)left, *b = *(const Piece *const *)right;
    int order = compare_keys(&a->key, &b->key);
    return order ? order : (a > b) - (a < b);
}

static void sort_into_runs(Arena *arena, FaceWork *work)
{
    PieceList all = {0};
    for (size_t i = 0; i < work->scene->solids.count; i++)
        for (size_t k = 0; k < work->of_solid[i].count; k++)
            LIST_PUSH(arena, &all, work->of_solid[i].items[k]);
    const Piece **order = arena_take(arena, all.count, sizeof(const Piece *));
    for (size_t i = 0; i < all.count; i++)
        order[i] = &all.items[i];
    qsort((void *)order, all.count, sizeof(const Piece *), compare_pieces);
    LIST_RESERVE(arena, &work->sorted, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        if (i == 0 || compare_keys(&order[i - 1]->key, &order[i]->key))
            LIST_PUSH(arena, &work->run_starts, i);
        LIST_PUSH(arena, &work->sorted, *order[i]);
    }
    LIST_PUSH(arena, &work->run_starts, (uint32_t)all.count);
}

static bool is_walkable(const FaceWork *work, FaceKey key, Winding winding)
{
    Vec3 normal = scene_plane(work->scene, key.plane).normal;
    uint32_t flags = work->scene->mappings.items[key.mapping].flags;
    if (key.walk == WALK_DENY
        || (key.walk != WALK_ALWAYS
            && (normal.z < STEEPEST_WALKABLE || (flags & (SURFACE_SKY | SURFACE_WARP)))))
        return false;
    return winding_area(winding) >= 1
           && work->space->open[tree_leaf_at(&work->space->tree,
                                             vec3_add(winding_centre(winding), normal))];
}

static void finish_run(void *context, size_t index, Worker *worker)
{
    const FaceWork *work = context;
    Faces *out = &work->of_run[index];
    FaceKey key = work->sorted.items[work->run_starts.items[index]].key, reverse = key;
    const Mapping *mapping = &work->scene->mappings.items[key.mapping];
    Vec3 normal = scene_plane(work->scene, key.plane).normal;
    const TargetRules *target = work->scene->target;
    WindingList parts = {0}, cut = {0};
    for (uint32_t i = work->run_starts.items[index]; i < work->run_starts.items[index + 1]; i++)
        LIST_PUSH(worker->scratch, &parts, work->sorted.items[i].winding);
    parts = merge_polygons(worker->scratch, parts, normal);
    for (size_t i = 0; i < parts.count; i++) {
        if (target->has_walkmap && is_walkable(work, key, parts.items[i]))
            LIST_PUSH(worker->results, &out->walkable,
                      (WalkFace){winding_copy(worker->results, parts.items[i]), normal,
                                 (WalkRule)key.walk});
        if ((mapping->flags & SURFACE_NODRAW) || winding_width(parts.items[i]) <= LEAST_WIDTH)
            continue;
        if (target->format->has_faces_on_nodes) /* its tree cuts them first */
            LIST_PUSH(worker->scratch, &cut, parts.items[i]);
        else
            lightmaps_cut_to_size(worker->scratch, target->format, mapping, parts.items[i], &cut);
    }
    if (!target->format->has_faces_on_nodes)
        cut = wall_cuts_apply(work->scene, worker->scratch, key, cut);
    reverse.plane ^= 1;
    LIST_RESERVE(worker->results, &out->drawn, cut.count);
    for (size_t i = 0; i < cut.count; i++) {
        LIST_PUSH(worker->results, &out->drawn,
                  (Piece){key, winding_copy(worker->results, cut.items[i])});
        if (key.two_sided)
            LIST_PUSH(worker->results, &out->drawn,
                      (Piece){reverse, winding_reversed(worker->results, cut.items[i])});
    }
}

Faces faces_build(const Scene *scene, const Space *space)
{
    Arena scratch = arena_like(scene->arena);
    FaceWork work = {scene, space, NEW(&scratch, PieceList, scene->solids.count)};
    parallel_for(scene->job->pool, scene->solids.count, carve_solid, &work);
    sort_into_runs(&scratch, &work);
    size_t runs = work.run_starts.count - 1;
    work.of_run = NEW(&scratch, Faces, runs);
    parallel_for(scene->job->pool, runs, finish_run, &work);

    Faces faces = {0};
    for (const Faces *run = work.of_run; run < work.of_run + runs; run++) {
        for (size_t i = 0; i < run->drawn.count; i++)
            LIST_PUSH(scene->arena, &faces.drawn, run->drawn.items[i]);
        for (size_t i = 0; i < run->walkable.count; i++)
            LIST_PUSH(scene->arena, &faces.walkable, run->walkable.items[i]);
    }
    arena_destroy(&scratch);
    return faces;
}
