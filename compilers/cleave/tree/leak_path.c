#include "compilers/cleave/tree/leak_path.h"

#define NOT_REACHED UINT32_MAX
#define A_START (UINT32_MAX - 1)

typedef struct {
    const Scene *scene;
    const Space *space;
    const Flood *flood;
    Arena *arena;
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
            if (!flood_passes(space, portal))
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

LeakPath leak_path_find(const Scene *scene, Arena *arena, const LeakHole *hole)
{
    const Space *space = &hole->space;
    Search search = {scene, space, &hole->flood, arena,
                     NEW(arena, uint32_t, space->tree.leaf_count)};
    uint32_t leaf = hole->leaf;
    LeakPath path = {.seed = scene->seeds.items};

    restart(&search, true);
    if (search.came_by[leaf] == NOT_REACHED)
        advance(&search, leaf);
    PointList inward = {0}, outward = {0};
    LIST_PUSH(arena, &inward, winding_centre(hole->gap));
    uint32_t start = retrace(&search, step_before(&search, (Step){.from = leaf}), &inward);
    for (size_t i = scene->seeds.count; i-- > 0;)
        if (hole->flood.seed_leaves[i] == start)
            path.seed = &scene->seeds.items[i];
    LIST_PUSH(arena, &path.points, path.seed->origin);
    append_straightened(&search, inward, &path);

    restart(&search, false);
    add_start(&search, leaf);
    uint32_t last = advance(&search, OUTSIDE);
    retrace(&search, (Step){last, space->portals.items[last].leaves[1]}, &outward);
    append_straightened(&search, outward, &path);
    return path;
}
