/* A hull needs no flood of its own. Its open space lies within the level's, so the level's tree
 * tells which facets look inside, and which leaves are out in the void. */
#include "compilers/cleave/collision/hulls.h"

#include "compilers/cleave/collision/grown.h"
#include "compilers/cleave/tree/cells.h"
#include "compilers/cleave/tree/csg.h"
#include "compilers/formats/quake/quake_bsp_store.h"

enum { MARGIN = 8 };

/* A leaf that holds no space, and so may be whatever its sibling is. */
enum { CLIP_NOWHERE = INT32_MIN };

/* Children come before their parents here, and the last node is the head. */
typedef struct {
    LIST(ClipNode) nodes;
    int32_t head;
    bool too_deep;
} ClipTree;

typedef struct {
    const Hulls *hulls;
    Scene grown;
    FacetList *facets; /* for each grown solid */
    IndexList *solids; /* for each model */
    ClipTree *trees;   /* for each model */
} Hull;

struct Hulls {
    const Scene *scene;
    const Space *space;
    const BevelList *bevels;
    Hull hulls[MOST_CLIP_HULLS];
};

static bool is_inside_level(const Hull *hull, Vec3 point)
{
    const Space *space = hull->hulls->space;
    return space->open[tree_leaf_at(&space->tree, point)];
}

static void find_facets(void *context, size_t index, Worker *worker)
{
    const Hull *hull = context;
    const Solid *solid = &hull->grown.solids.items[index];
    IndexList neighbours = csg_neighbours(&hull->grown, worker->scratch, (uint32_t)index);
    FacetList found = {0};
    for (uint32_t i = 0; i < solid->side_count; i++) {
        if (!solid->sides[i].winding.count)
            continue;
        WindingList parts = (solid->structural ? csg_structural_parts : csg_visible_parts)(
            &hull->grown, worker->scratch, (uint32_t)index, i, neighbours);
        /* A side that was not pushed out lies on the level's own wall. */
        Vec3 lift = vec3_scale(scene_plane(&hull->grown, solid->sides[i].plane).normal,
                               solid->sides[i].is_bevel ? 2 * CONTACT_EPSILON : 0);
        for (size_t k = 0; k < parts.count; k++)
            if (solid->model
                || is_inside_level(hull, vec3_add(winding_centre(parts.items[k]), lift)))
                LIST_PUSH(
                    worker->scratch, &found,
                    (Facet){winding_copy(worker->results, parts.items[k]), solid->sides[i].plane});
    }
    hull->facets[index] = facets_copy(worker->results, found);
}

typedef struct {
    const Hull *hull;
    uint32_t model;
    const Tree *tree;
    int32_t *contents; /* for each leaf */
    IndexTable known;
    ClipTree *out;
    Arena *arena;
} Clipper;

static void fill_leaf(void *context, uint32_t leaf, const Cell *cell, Arena *scratch)
{
    const Clipper *clipper = context;
    const Scene *grown = &clipper->hull->grown;
    int32_t *contents = &clipper->contents[leaf];
    if (box_is_empty(cell->bounds)) {
        *contents = CLIP_NOWHERE;
        return;
    }
    *contents =
        clipper->model || is_inside_level(clipper->hull, cell->centre) ? CLIP_OPEN : CLIP_SOLID;
    IndexList near =
        *contents == CLIP_OPEN ? scene_solids_near(grown, scratch, cell->centre) : (IndexList){0};
    for (size_t i = 0; i < near.count && *contents != CLIP_SOLID; i++) {
        const Solid *solid = &grown->solids.items[near.items[i]];
        if (solid->model == clipper->model && solid_holds(grown, solid, cell->centre, cell->margin))
            *contents = solid->structural
                            ? CLIP_SOLID
                            : (int32_t)smaller(*contents, quake_stored_contents(solid->contents));
    }
}

/* Engines only ever walk down, so equal subtrees can be one. */
static int32_t add_subtree(Clipper *clipper, int32_t child)
{
    if (child < 0)
        return clipper->contents[-1 - child];
    const Node *from = &clipper->tree->nodes[child];
    ClipNode node = {from->plane};
    for (int side = 0; side < 2; side++)
        node.children[side] = add_subtree(clipper, from->children[side]);
    if (node.children[0] == node.children[1] || node.children[1] == CLIP_NOWHERE)
        return node.children[0];
    if (node.children[0] == CLIP_NOWHERE)
        return node.children[1];
    uint64_t key = index_key(index_key(index_key(1, node.plane), (uint32_t)node.children[0]),
                             (uint32_t)node.children[1]);
    IndexSearch search = index_table_search(&clipper->known, key);
    uint32_t index;
    while (index_search_next(&search, &index))
        if (memcmp(&clipper->out->nodes.items[index], &node, sizeof node) == 0)
            return (int32_t)index;
    index = (uint32_t)clipper->out->nodes.count;
    LIST_PUSH(clipper->arena, &clipper->out->nodes, node);
    index_table_add(&clipper->known, key, index);
    return (int32_t)index;
}

static void build_tree(void *context, size_t model, Worker *worker)
{
    const Hull *hull = context;
    Pool *pool = hull->grown.job->pool;
    Arena *scratch = worker->scratch;
    FacetList facets = {0};
    Box bounds = model ? (Box){0} : hull->hulls->space->bounds;
    for (size_t i = 0; i < hull->solids[model].count; i++) {
        uint32_t solid = hull->solids[model].items[i];
        bounds = box_union(bounds, hull->grown.solids.items[solid].bounds);
        for (size_t k = 0; k < hull->facets[solid].count; k++)
            LIST_PUSH(scratch, &facets, hull->facets[solid].items[k]);
    }
    Tree tree = tree_build(scratch, pool, &hull->grown.planes, NULL, facets, TREE_SMALL);
    Clipper clipper = {hull,
                       (uint32_t)model,
                       &tree,
                       NEW(scratch, int32_t, tree.leaf_count),
                       {.arena = scratch},
                       &hull->trees[model],
                       worker->results};
    cells_visit(pool, &tree, box_grown(bounds, MARGIN), fill_leaf, &clipper);
    index_table_reserve(&clipper.known, tree.node_count);
    LIST_RESERVE(worker->results, &clipper.out->nodes, tree.node_count);
    clipper.out->head = add_subtree(&clipper, tree.head);
    clipper.out->too_deep = tree.too_deep;
}

static bool is_left_empty(const Scene *scene, size_t hull)
{
    return key_is_on(scene->flags, KEY_CSG_NO_CLIP) || key_is_on(scene->flags, KEY_BSP_NO_CLIP)
           || (1U << hull == HULL_LARGE && key_is_on(scene->flags, KEY_BSP_NO_HULL_2));
}

static void build_hull(void *context, size_t index, Worker *worker)
{
    Hulls *hulls = context;
    Hull *hull = &hulls->hulls[index];
    const Scene *scene = hulls->scene;
    size_t models = scene->model_origins.count;
    hull->hulls = hulls;
    hull->trees = NEW(worker->results, ClipTree, models);
    if (is_left_empty(scene, index)) {
        for (size_t model = 0; model < models; model++)
            hull->trees[model].head = CLIP_OPEN;
        return;
    }
    hull->grown = grown_scene(scene, hulls->bevels, index, worker->scratch);
    hull->facets = NEW(worker->scratch, FacetList, hull->grown.solids.count);
    hull->solids = NEW(worker->scratch, IndexList, models);
    for (uint32_t i = 0; i < hull->grown.solids.count; i++)
        LIST_PUSH(worker->scratch, &hull->solids[hull->grown.solids.items[i].model], i);
    parallel_for(scene->job->pool, hull->grown.solids.count, find_facets, hull);
    parallel_for(scene->job->pool, models, build_tree, hull);
    hull->grown.planes.list.items = arena_copy(worker->results, hull->grown.planes.list.items,
                                               hull->grown.planes.list.count, sizeof(Plane));
}

Hulls *hulls_build(const Scene *scene, const Space *space, Arena *arena)
{
    Hulls *hulls = NEW(arena, Hulls, 1);
    *hulls = (Hulls){scene, space, grown_bevels(scene, arena)};
    parallel_for(scene->job->pool, scene->target->hull_count, build_hull, hulls);
    return hulls;
}

/* Parents first, as engines demand. They also want a node, even where all is of one kind. */
static int32_t add_tree(Arena *arena, const ClipTree *tree, uint32_t first_plane, Level *level)
{
    int32_t head = (int32_t)level->clip_nodes.count, last = head + (int32_t)tree->nodes.count - 1;
    if (!tree->nodes.count)
        LIST_PUSH(arena, &level->clip_nodes, (ClipNode){0, {tree->head, tree->head}});
    for (size_t i = tree->nodes.count; i-- > 0;) {
        ClipNode node = tree->nodes.items[i];
        node.plane += first_plane;
        for (int side = 0; side < 2; side++)
            node.children[side] =
                node.children[side] < 0 ? node.children[side] : last - node.children[side];
        LIST_PUSH(arena, &level->clip_nodes, node);
    }
    return head;
}

void hulls_add_to_level(const Hulls *hulls, Scene *scene, Level *level)
{
    for (uint32_t index = 0; index < scene->target->hull_count; index++) {
        const Hull *hull = &hulls->hulls[index];
        uint32_t first_plane = (uint32_t)level->planes.count;
        LIST_RESERVE(scene->arena, &level->planes, hull->grown.planes.list.count);
        for (uint32_t i = 0; i < hull->grown.planes.list.count; i++)
            LIST_PUSH(scene->arena, &level->planes, scene_plane(&hull->grown, i));
        for (size_t model = 0; model < level->models.count; model++) {
            level->models.items[model].clip_heads[index] =
                add_tree(scene->arena, &hull->trees[model], first_plane, level);
            if (hull->trees[model].too_deep)
                scene_tell_too_deep(scene);
        }
    }
}
