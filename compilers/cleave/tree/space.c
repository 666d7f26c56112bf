#include "compilers/cleave/tree/space.h"

#include "compilers/cleave/tree/csg.h"

enum { MARGIN = 8 };

/* Cells are cut all but exactly, so that they fit each other without gaps. */
static const double CELL_EPSILON = 1e-6;

/* Faces stray from the tree's planes by CONTACT_EPSILON, so a point this far inside a leaf speaks
 * for all of it. */
static const double SURE_DEPTH = 2.5 * CONTACT_EPSILON;

typedef LIST(LeafPortal) LeafPortalList;

typedef struct {
    const Scene *scene;
    const Space *earlier;
    Space *space;
    int32_t *parents;
    LeafPortalList *found; /* for each node, then each side of the bounds */
} PortalFinder;

typedef struct {
    const Tree *tree;
    Worker *worker;
    LeafPortal portal;
    int32_t back_child;
    LeafPortalList found;
} Cutter;

static bool reach_back_leaf(void *context, uint32_t leaf, Winding part)
{
    Cutter *cutter = context;
    cutter->portal.leaves[1] = leaf;
    cutter->portal.winding = winding_copy(cutter->worker->results, part);
    LIST_PUSH(cutter->worker->scratch, &cutter->found, cutter->portal);
    return true;
}

static bool reach_front_leaf(void *context, uint32_t leaf, Winding part)
{
    Cutter *cutter = context;
    cutter->portal.leaves[0] = leaf;
    return tree_cut(cutter->tree, cutter->worker->scratch, cutter->back_child, part,
                    vec3_scale(cutter->portal.plane.normal, -1), CELL_EPSILON, reach_back_leaf,
                    cutter);
}

/* The part of a node's plane that lies within its cell. */
static Winding node_winding(const PortalFinder *finder, Arena *arena, int32_t index)
{
    const Space *space = finder->space;
    const Tree *tree = &space->tree;
    Winding winding =
        winding_of_plane(arena, planes_at(tree->planes, tree->nodes[index].plane), space->bounds);
    for (int32_t child = index; child != tree->head && winding.count;
         child = finder->parents[child]) {
        const Node *parent = &tree->nodes[finder->parents[child]];
        Plane outward = planes_at(tree->planes, parent->plane ^ (parent->children[0] == child));
        winding = winding_behind(arena, winding, outward, CELL_EPSILON);
    }
    for (int side = 0; side < 6 && winding.count; side++)
        winding = winding_behind(arena, winding, box_side(space->bounds, side), CELL_EPSILON);
    return winding;
}

static void find_portals(void *context, size_t index, Worker *worker)
{
    const PortalFinder *finder = context;
    const Tree *tree = &finder->space->tree;
    Cutter cutter = {tree, worker, .back_child = tree->head};
    if (index >= tree->node_count) {
        Box bounds = finder->space->bounds;
        cutter.portal.plane = box_side(bounds, (int)(index - tree->node_count));
        reach_front_leaf(&cutter, OUTSIDE,
                         winding_of_plane(worker->scratch, cutter.portal.plane, bounds));
    } else {
        const Node *node = &tree->nodes[index];
        Winding winding = node_winding(finder, worker->scratch, (int32_t)index);
        cutter.portal = (LeafPortal){.plane = planes_at(tree->planes, node->plane),
                                     .is_hint = tree->is_hint[index]};
        cutter.back_child = node->children[1];
        if (winding.count)
            tree_cut(tree, worker->scratch, node->children[0], winding, cutter.portal.plane.normal,
                     CELL_EPSILON, reach_front_leaf, &cutter);
    }
    size_t count = cutter.found.count;
    finder->found[index] = (LeafPortalList){
        arena_copy(worker->results, cutter.found.items, count, sizeof(LeafPortal)), count, count};
}

static void gather_portals(Arena *arena, Space *space, const LeafPortalList *found, size_t lists)
{
    size_t total = 0;
    for (size_t i = 0; i < lists; i++)
        total += found[i].count;
    LIST_RESERVE(arena, &space->portals, total);
    uint32_t *first = space->first_portal = NEW(arena, uint32_t, space->tree.leaf_count + 2);
    for (size_t i = 0; i < lists; i++) {
        for (size_t k = 0; k < found[i].count; k++) {
            LIST_PUSH(arena, &space->portals, found[i].items[k]);
            for (int side = found[i].items[k].leaves[0] == OUTSIDE; side < 2; side++)
                first[found[i].items[k].leaves[side] + 2]++;
        }
    }
    /* Summed one place ahead, so that filling each leaf's run leaves its end as the next start. */
    for (uint32_t leaf = 0; leaf < space->tree.leaf_count; leaf++)
        first[leaf + 2] += first[leaf + 1];
    space->leaf_portals = arena_take(arena, 2 * total, sizeof(uint32_t));
    for (uint32_t i = 0; i < total; i++)
        for (int side = space->portals.items[i].leaves[0] == OUTSIDE; side < 2; side++)
            space->leaf_portals[first[space->portals.items[i].leaves[side] + 1]++] = i;
}

static bool is_open_at(const PortalFinder *finder, Arena *scratch, Vec3 point)
{
    if (finder->earlier)
        return finder->earlier->open[tree_leaf_at(&finder->earlier->tree, point)];
    const Scene *scene = finder->scene;
    IndexList near = scene_solids_near(scene, scratch, point);
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (solid->structural && solid_holds(scene, solid, point, CONTACT_EPSILON))
            return false;
    }
    return true;
}

/* No one point speaks for a sliver: it may lie along a wall and across a doorway. It is open if
 * any of it stands clear of the solids. */
static bool is_open_sliver(const PortalFinder *finder, Arena *scratch, uint32_t leaf)
{
    const Space *space = finder->space;
    for (uint32_t i = space->first_portal[leaf]; i < space->first_portal[leaf + 1]; i++) {
        WindingList parts = csg_parts_in_the_open(
            finder->scene, scratch, space->portals.items[space->leaf_portals[i]].winding,
            1.1 * CONTACT_EPSILON);
        for (size_t k = 0; k < parts.count; k++)
            if (is_open_at(finder, scratch, winding_centre(parts.items[k])))
                return true;
    }
    return false;
}

static bool is_in_visblocker(const Scene *scene, Arena *scratch, Vec3 point)
{
    IndexList near = scene_solids_near(scene, scratch, point);
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (solid->rank == RANK_VISBLOCKER && solid_holds(scene, solid, point, 0))
            return true;
    }
    return false;
}

static void survey_leaf(void *context, size_t leaf, Worker *worker)
{
    const PortalFinder *finder = context;
    Space *space = finder->space;
    uint32_t first = space->first_portal[leaf], end = space->first_portal[leaf + 1];
    Box bounds = box_empty();
    Vec3 centre = {0};
    double surface = 0, depth = INFINITY;
    for (uint32_t i = first; i < end; i++) {
        Winding winding = space->portals.items[space->leaf_portals[i]].winding;
        double area = winding_area(winding);
        bounds = box_union(bounds, winding_bounds(winding));
        centre = vec3_along(centre, winding_centre(winding), area);
        surface += area;
    }
    space->leaf_bounds[leaf] = bounds;
    if (!(surface > 0))
        return;
    centre = vec3_scale(centre, 1 / surface);
    for (uint32_t i = first; i < end; i++)
        depth = smaller(
            depth, fabs(plane_height(space->portals.items[space->leaf_portals[i]].plane, centre)));
    space->open[leaf] = depth >= SURE_DEPTH
                            ? is_open_at(finder, worker->scratch, centre)
                            : is_open_sliver(finder, worker->scratch, (uint32_t)leaf);
    if (space->in_visblocker)
        space->in_visblocker[leaf] = is_in_visblocker(finder->scene, worker->scratch, centre);
}

static Box world_bounds(const Scene *scene)
{
    Box bounds = box_empty();
    for (size_t i = 0; i < scene->solids.count; i++)
        if (!scene->solids.items[i].model)
            bounds = box_union(bounds, scene->solids.items[i].bounds);
    return box_grown(bounds, MARGIN);
}

void space_cut_portals(const Scene *scene, Arena *arena, Space *space)
{
    uint32_t nodes = space->tree.node_count;
    PortalFinder finder = {scene, NULL, space, NEW(arena, int32_t, nodes),
                           NEW(arena, LeafPortalList, nodes + 6)};
    for (uint32_t i = 0; i < 2 * nodes; i++)
        if (space->tree.nodes[i / 2].children[i % 2] >= 0)
            finder.parents[space->tree.nodes[i / 2].children[i % 2]] = (int32_t)(i / 2);
    parallel_for(scene->job->pool, nodes + 6, find_portals, &finder);
    gather_portals(arena, space, finder.found, nodes + 6);
}

Space space_build(const Scene *scene, Arena *arena, FacetList facets, const Space *earlier)
{
    Pool *pool = scene->job->pool;
    Space space = {
        tree_build(arena, pool, &scene->planes, NULL, facets, earlier ? TREE_CAREFUL : TREE_QUICK),
        world_bounds(scene)};
    if (space.tree.too_deep)
        scene_tell_too_deep(scene);
    space_cut_portals(scene, arena, &space);
    uint32_t leaves = space.tree.leaf_count;
    space.leaf_bounds = NEW(arena, Box, leaves);
    space.open = NEW(arena, bool, leaves);
    for (size_t i = 0; earlier && i < scene->solids.count && !space.in_visblocker; i++)
        if (scene->solids.items[i].rank == RANK_VISBLOCKER)
            space.in_visblocker = NEW(arena, bool, leaves);
    parallel_for(pool, leaves, survey_leaf, &(PortalFinder){scene, earlier, &space});
    return space;
}
