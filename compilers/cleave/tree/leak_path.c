/* The hole in a level is the smallest surface that parts its entities from the void: a minimum
 * cut of the graph of leaves, with each portal weighed by its area. It is found by pushing flow
 * along shortest paths until none is left (Edmonds and Karp). */
#include "compilers/cleave/tree/leak_path.h"

/* A level that needs more has no narrow way out, and the last path's bottleneck will do. */
enum { MOST_PATHS = 400 };

#define NOT_REACHED UINT32_MAX
#define A_START (UINT32_MAX - 1)

typedef struct {
    const Scene *scene;
    const Space *space;
    const Flood *flood;
    Arena *arena;
    double (*room)[2]; /* for each portal: how much more may flow into each of its leaves */
    uint32_t *came_by; /* for each leaf: a portal, A_START or NOT_REACHED */
    IndexList queue;
} Search;

typedef LIST(Vec3) PointList;

static void add_start(Search *search, uint32_t leaf)
{
    if (search->came_by[leaf] == NOT_REACHED) {
        search->came_by[leaf] = A_START;
        LIST_PUSH(search->arena, &search->queue, leaf);
    }
}

static void restart(Search *search, bool from_seeds)
{
    memset(search->came_by, 0xFF, search->space->tree.leaf_count * sizeof *search->came_by);
    search->queue.count = 0;
    for (size_t i = 0; from_seeds && i < search->scene->seeds.count; i++) {
        uint32_t leaf = search->flood->seed_leaves[i];
        if (leaf != NO_LEAF && search->flood->outside[leaf])
            add_start(search, leaf);
    }
}

static void empty_all_portals(Search *search)
{
    for (size_t i = 0; i < search->space->portals.count; i++) {
        const LeafPortal *portal = &search->space->portals.items[i];
        search->room[i][0] = search->room[i][1] =
            flood_passes(search->space, portal) ? winding_area(portal->winding) : 0;
    }
}

/* Breadth first, until it meets `goal`. Returns the portal into that, or NOT_REACHED. */
static uint32_t advance(Search *search, uint32_t goal)
{
    const Space *space = search->space;
    for (size_t at = 0; at < search->queue.count; at++) {
        uint32_t leaf = search->queue.items[at];
        for (uint32_t i = space->first_portal[leaf]; i < space->first_portal[leaf + 1]; i++) {
            uint32_t index = space->leaf_portals[i];
            const LeafPortal *portal = &space->portals.items[index];
            uint32_t next = portal_beyond(portal, leaf);
            if (search->room[index][portal->leaves[1] == next] <= 0)
                continue;
            if (next != OUTSIDE && search->came_by[next] == NOT_REACHED) {
                search->came_by[next] = index;
                LIST_PUSH(search->arena, &search->queue, next);
            }
            if (next == goal)
                return index;
        }
    }
    return NOT_REACHED;
}

/* A step out of the level: through `portal`, from the leaf `from`. */
typedef struct {
    uint32_t portal, from;
} Step;

static Step step_before(const Search *search, Step step)
{
    uint32_t index = search->came_by[step.from];
    return index == A_START
               ? (Step){A_START, step.from}
               : (Step){index, portal_beyond(&search->space->portals.items[index], step.from)};
}

static double *room_of(const Search *search, Step step, bool forward)
{
    return &search->room[step.portal]
                        [(search->space->portals.items[step.portal].leaves[0] == step.from)
                         == forward];
}

static Step fill_path(Search *search, Step last)
{
    Step narrowest = last;
    for (Step step = last; step.portal != A_START; step = step_before(search, step))
        if (*room_of(search, step, true) <= *room_of(search, narrowest, true))
            narrowest = step;
    double amount = *room_of(search, narrowest, true);
    for (Step step = last; step.portal != A_START; step = step_before(search, step)) {
        *room_of(search, step, true) -= amount;
        *room_of(search, step, false) += amount;
    }
    return narrowest;
}

static Step widest_in_cut(const Search *search, Step widest)
{
    const Space *space = search->space;
    double largest = 0;
    for (uint32_t i = 0; i < space->portals.count; i++) {
        const LeafPortal *portal = &space->portals.items[i];
        bool front =
            portal->leaves[0] != OUTSIDE && search->came_by[portal->leaves[0]] != NOT_REACHED;
        bool back = search->came_by[portal->leaves[1]] != NOT_REACHED;
        if (front != back && flood_passes(space, portal)
            && winding_area(portal->winding) > largest) {
            largest = winding_area(portal->winding);
            widest = (Step){i, portal->leaves[back]};
        }
    }
    return widest;
}

static Step find_gap(Search *search)
{
    Step gap = {0};
    empty_all_portals(search);
    for (int paths = 0; paths < MOST_PATHS; paths++) {
        restart(search, true);
        uint32_t last = advance(search, OUTSIDE);
        if (last == NOT_REACHED)
            return widest_in_cut(search, gap);
        gap = fill_path(search, (Step){last, search->space->portals.items[last].leaves[1]});
    }
    return gap;
}

/* The centres of the portals that led to `step`, and its own, last first. Returns the leaf at
 * which they started. */
static uint32_t retrace(const Search *search, Step step, PointList *points)
{
    for (; step.portal != A_START; step = step_before(search, step))
        LIST_PUSH(search->arena, points,
                  winding_centre(search->space->portals.items[step.portal].winding));
    return step.from;
}

/* Appends the points in reverse, skipping those that a straight line can do without. */
static void append_straightened(const Search *search, PointList reversed, LeakPath *path)
{
    for (size_t left = reversed.count; left;) {
        Vec3 from = path->points.items[path->points.count - 1];
        size_t next = 0;
        while (next + 1 < left
               && !tree_line_is_open(&search->space->tree, search->space->open, from,
                                     reversed.items[next]))
            next++;
        LIST_PUSH(search->arena, &path->points, reversed.items[next]);
        left = next;
    }
}

LeakPath leak_path_find(const Scene *scene, Arena *arena, const Space *space, const Flood *flood)
{
    Search search = {scene,
                     space,
                     flood,
                     arena,
                     arena_take(arena, space->portals.count, sizeof(double[2])),
                     NEW(arena, uint32_t, space->tree.leaf_count)};
    Step gap = find_gap(&search);
    const LeafPortal *portal = &space->portals.items[gap.portal];
    LeakPath path = {.seed = scene->seeds.items, .gap = portal->winding};

    empty_all_portals(&search);
    restart(&search, true);
    if (search.came_by[gap.from] == NOT_REACHED)
        advance(&search, gap.from);
    PointList inward = {0}, outward = {0};
    uint32_t start = retrace(&search, gap, &inward);
    for (size_t i = scene->seeds.count; i-- > 0;)
        if (flood->seed_leaves[i] == start)
            path.seed = &scene->seeds.items[i];
    LIST_PUSH(arena, &path.points, path.seed->origin);
    append_straightened(&search, inward, &path);
    path.gap_point = path.points.count - 1;

    if (portal->leaves[0] != OUTSIDE) {
        restart(&search, false);
        add_start(&search, portal_beyond(portal, gap.from));
        uint32_t last = advance(&search, OUTSIDE);
        retrace(&search, (Step){last, space->portals.items[last].leaves[1]}, &outward);
        append_straightened(&search, outward, &path);
    }
    return path;
}
