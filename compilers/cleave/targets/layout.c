#include "compilers/cleave/targets/layout.h"

#include "compilers/cleave/faces/lightmaps.h"
#include "compilers/cleave/faces/merge.h"
#include "compilers/cleave/faces/wall_cuts.h"
#include "compilers/cleave/tree/filling.h"
#include "compilers/cleave/tree/flood.h"
#include "compilers/core/geometry/sort.h"

enum { MARGIN = 8 };

static const double LEAST_WIDTH = 0.01;

typedef struct {
    const Scene *scene;
    const Space *space;
    uint32_t model;
    const Piece *pieces;
    FacetList facets; /* first one for each of `pieces` */
    uint32_t *runs;   /* for each piece: the first of those that have its key */
    Box bounds;
    bool *seen_into; /* for each leaf */
    Layout *layout;
} Planner;

typedef struct {
    const Scene *scene;
    const Space *space;
    FacetList *of_solid;
} FacetCollector;

static void find_bounds(void *context, size_t solid, Worker *worker)
{
    const FacetCollector *collector = context;
    FacetList found = {0};
    filling_add_bounds(collector->scene, collector->space, worker->scratch, (uint32_t)solid,
                       &found);
    for (size_t i = 0; i < found.count; i++)
        found.items[i].winding = winding_copy(worker->results, found.items[i].winding);
    collector->of_solid[solid] = facets_copy(worker->results, found);
}

static void fill_leaf(void *context, uint32_t leaf, const Cell *cell, Arena *scratch)
{
    const Planner *planner = context;
    Layout *layout = planner->layout;
    bool in_wall = !planner->model && !planner->space->open[layout->tree.base_leaves[leaf]];
    uint32_t contents = filling_of(planner->scene, scratch, planner->model, cell, in_wall);
    layout->contents[leaf] = contents;
    layout->bounds[leaf] = cell->bounds;
    planner->seen_into[leaf] = !(contents & CONTENTS_SOLID) || (contents & CONTENTS_SEE_THROUGH);
}

static bool has_solid_detail(const Scene *scene)
{
    for (size_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        if (!solid->model && !solid->structural && solid->rank >= RANK_WALL)
            return true;
    }
    return false;
}

/* No flood enters a leaf as thin as a needle, even in the middle of a room. */
static bool is_needle(const Space *space, uint32_t leaf)
{
    for (uint32_t i = space->first_portal[leaf]; i < space->first_portal[leaf + 1]; i++)
        if (winding_width(space->portals.items[space->leaf_portals[i]].winding) > CONTACT_EPSILON)
            return false;
    return true;
}

/* A hollow that detail shuts off from every entity becomes solid, and so loses its faces. A level
 * whose outside is not filled keeps its hollows too. */
static void fill_pockets(const Planner *planner, Arena *scratch)
{
    const Scene *scene = planner->scene;
    Layout *layout = planner->layout;
    if (planner->model || scene->job->options->no_fill || !has_solid_detail(scene))
        return;
    Space space = {layout->tree, planner->space->bounds, .open = planner->seen_into};
    space_cut_portals(scene, scratch, &space);
    Flood flood = flood_space(scene, scratch, &space);
    if (!flood.sealed_seeds || memchr(flood.outside, true, layout->tree.leaf_count))
        return;
    for (uint32_t leaf = 0; leaf < layout->tree.leaf_count; leaf++) {
        if (planner->seen_into[leaf] && !flood.inside[leaf] && !is_needle(&space, leaf)) {
            planner->seen_into[leaf] = false;
            layout->contents[leaf] = CONTENTS_SOLID;
        }
    }
}

/* The parts of one key that lie in one node are joined again, where the tree's cuts allow. */
static void add_faces(const Planner *planner, uint32_t node, FaceKey key, WindingList parts,
                      Arena *scratch, PieceList *out)
{
    const Tree *tree = &planner->layout->tree;
    Vec3 normal = scene_plane(planner->scene, key.plane).normal;
    uint32_t plane = tree->nodes[node].plane;
    key.plane = plane + (vec3_dot(normal, scene_plane(planner->scene, plane).normal) < 0);
    WindingList cut = {0};
    parts = merge_polygons(scratch, parts, normal);
    for (size_t i = 0; i < parts.count; i++)
        if (winding_width(parts.items[i]) > LEAST_WIDTH)
            lightmaps_cut_to_size(scratch, planner->scene->target->format,
                                  &planner->scene->mappings.items[key.mapping], parts.items[i],
                                  &cut);
    cut = wall_cuts_apply(planner->scene, scratch, key, cut);
    for (size_t i = 0; i < cut.count; i++)
        if (planner->model || tree_faces(tree, planner->seen_into, scratch, cut.items[i], normal))
            LIST_PUSH(scratch, out, (Piece){key, cut.items[i]});
}

static void face_node(void *context, size_t node, Worker *worker)
{
    const Planner *planner = context;
    NodeFaceList node_faces = planner->layout->tree.node_faces[node];
    uint64_t *order = arena_take(worker->scratch, node_faces.count, sizeof *order);
    for (size_t i = 0; i < node_faces.count; i++)
        order[i] = (uint64_t)planner->runs[node_faces.items[i].facet] << 32 | i;
    sort_keys(worker->scratch, order, node_faces.count);
    PieceList found = {0}, *out = &planner->layout->faces[node];
    for (size_t at = 0; at < node_faces.count;) {
        uint64_t run = order[at] >> 32;
        WindingList parts = {0};
        for (; at < node_faces.count && order[at] >> 32 == run; at++)
            LIST_PUSH(worker->scratch, &parts, node_faces.items[(uint32_t)order[at]].winding);
        add_faces(planner, (uint32_t)node, planner->pieces[run].key, parts, worker->scratch,
                  &found);
    }
    LIST_RESERVE(worker->results, out, found.count);
    for (size_t i = 0; i < found.count; i++)
        LIST_PUSH(
            worker->results, out,
            (Piece){found.items[i].key, winding_copy(worker->results, found.items[i].winding)});
}

static void lay_out(void *planners, size_t model, Worker *worker)
{
    Planner *planner = (Planner *)planners + model;
    const Scene *scene = planner->scene;
    Layout *layout = planner->layout;
    Arena *arena = worker->results;
    layout->tree = tree_build(arena, scene->job->pool, &scene->planes,
                              model ? NULL : &planner->space->tree, planner->facets, TREE_SMALL);
    layout->faces = NEW(arena, PieceList, layout->tree.node_count);
    layout->contents = NEW(arena, uint32_t, layout->tree.leaf_count);
    layout->bounds = NEW(arena, Box, layout->tree.leaf_count);
    planner->seen_into = NEW(worker->scratch, bool, layout->tree.leaf_count);
    cells_visit(scene->job->pool, &layout->tree, box_grown(planner->bounds, MARGIN), fill_leaf,
                planner);
    fill_pockets(planner, worker->scratch);
    parallel_for(scene->job->pool, layout->tree.node_count, face_node, planner);
}

/* A two-sided face alternates with its reverse, so a key is sought two pieces back as well. */
static void share_pieces(Arena *arena, PieceList pieces, Planner *planners)
{
    uint32_t *runs = arena_take(arena, pieces.count, sizeof *runs);
    for (size_t i = 0; i < pieces.count; i++) {
        const Piece *piece = &pieces.items[i];
        Planner *planner = &planners[piece->key.model];
        if (!planner->pieces) {
            planner->pieces = piece;
            planner->runs = &runs[i];
        }
        runs[i] = (uint32_t)planner->facets.count;
        for (size_t back = 1; back <= 2 && back <= i; back++)
            if (memcmp(&pieces.items[i - back].key, &piece->key, sizeof piece->key) == 0)
                runs[i] = runs[i - back];
        LIST_PUSH(arena, &planner->facets,
                  (Facet){piece->winding, piece->key.plane, .is_face = true});
    }
}

Layout *layouts_build(const Scene *scene, const Space *space, PieceList pieces)
{
    Arena scratch = arena_like(scene->arena);
    size_t models = scene->model_origins.count;
    Layout *layouts = NEW(scene->arena, Layout, models);
    Planner *planners = NEW(&scratch, Planner, models);
    for (uint32_t i = 0; i < models; i++)
        planners[i] = (Planner){scene, space, i, .bounds = box_empty(), .layout = &layouts[i]};
    share_pieces(&scratch, pieces, planners);

    FacetCollector collector = {scene, space, NEW(&scratch, FacetList, scene->solids.count)};
    parallel_for(scene->job->pool, scene->solids.count, find_bounds, &collector);
    for (size_t i = 0; i < scene->solids.count; i++) {
        Planner *planner = &planners[scene->solids.items[i].model];
        planner->bounds = box_union(planner->bounds, scene->solids.items[i].bounds);
        for (size_t k = 0; k < collector.of_solid[i].count; k++)
            LIST_PUSH(&scratch, &planner->facets, collector.of_solid[i].items[k]);
    }
    parallel_for(scene->job->pool, models, lay_out, planners);
    arena_destroy(&scratch);
    return layouts;
}
