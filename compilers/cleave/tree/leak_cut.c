/* A minimum cut of the graph of leaves, with each portal weighed by its area. It is found by
 * pushing flow along shortest paths until none is left (Dinitz). */
#include "compilers/cleave/tree/leak_cut.h"

/* In square units. Equal areas are common, and their sums differ by rounding. */
static const double NO_ROOM = 0.01;

#define UNREACHED UINT32_MAX

typedef struct {
    const Space *space;
    const double *areas;
    double (*room)[2]; /* for each portal: how much more may flow into each of its leaves */
    double *excess;    /* for each leaf: what it has yet to send, or if negative, can yet take */
    uint32_t *depth;   /* for each leaf: its steps from one that has flow to send */
    uint32_t *next;    /* for each leaf: the first of its portals that may still lead on */
    uint32_t *queue;
} Network;

static double *room_out(const Network *network, uint32_t portal, uint32_t from, bool forward)
{
    return &network->room[portal]
                         [(network->space->portals.items[portal].leaves[0] == from) == forward];
}

/* False if no flow can reach a leaf that takes any. */
static bool measure_depths(Network *network)
{
    const Space *space = network->space;
    size_t count = 0;
    bool can_flow = false;
    for (uint32_t leaf = 0; leaf < space->tree.leaf_count; leaf++) {
        network->next[leaf] = space->first_portal[leaf];
        network->depth[leaf] = network->excess[leaf] > NO_ROOM ? 0 : UNREACHED;
        if (!network->depth[leaf])
            network->queue[count++] = leaf;
    }
    for (size_t at = 0; at < count; at++) {
        uint32_t leaf = network->queue[at];
        can_flow |= network->excess[leaf] < -NO_ROOM;
        for (uint32_t i = space->first_portal[leaf]; i < space->first_portal[leaf + 1]; i++) {
            uint32_t portal = space->leaf_portals[i];
            uint32_t beyond = portal_beyond(&space->portals.items[portal], leaf);
            if (*room_out(network, portal, leaf, true) > NO_ROOM
                && network->depth[beyond] == UNREACHED) {
                network->depth[beyond] = network->depth[leaf] + 1;
                network->queue[count++] = beyond;
            }
        }
    }
    return can_flow;
}

/* Each leaf of the path but the last leaves by its `next` portal. */
static void fill_path(Network *network, const uint32_t *path, size_t steps)
{
    const uint32_t *portals = network->space->leaf_portals;
    double amount = smaller(network->excess[path[0]], -network->excess[path[steps]]);
    for (size_t i = 0; i < steps; i++)
        amount =
            smaller(amount, *room_out(network, portals[network->next[path[i]]], path[i], true));
    for (size_t i = 0; i < steps; i++) {
        *room_out(network, portals[network->next[path[i]]], path[i], true) -= amount;
        *room_out(network, portals[network->next[path[i]]], path[i], false) += amount;
    }
    network->excess[path[0]] -= amount;
    network->excess[path[steps]] += amount;
}

static void send_from(Network *network, uint32_t start)
{
    const Space *space = network->space;
    uint32_t *path = network->queue;
    path[0] = start;
    for (size_t steps = 0; network->excess[start] > NO_ROOM;) {
        uint32_t leaf = path[steps];
        if (network->excess[leaf] < -NO_ROOM) {
            fill_path(network, path, steps);
            steps = 0;
        } else if (network->next[leaf] < space->first_portal[leaf + 1]) {
            uint32_t portal = space->leaf_portals[network->next[leaf]];
            uint32_t beyond = portal_beyond(&space->portals.items[portal], leaf);
            if (*room_out(network, portal, leaf, true) > NO_ROOM
                && network->depth[beyond] == steps + 1)
                path[++steps] = beyond;
            else
                network->next[leaf]++;
        } else if (steps) {
            network->next[path[--steps]]++;
        } else {
            return;
        }
    }
}

/* Adds to `reached` all that is joined to it. With `barred`, any portal leads on, but not into
 * those leaves. Without, only a portal through which flow could still come. */
static void spread(const Network *network, const bool *barred, bool *reached)
{
    const Space *space = network->space;
    size_t count = 0;
    for (uint32_t leaf = 0; leaf < space->tree.leaf_count; leaf++)
        if (reached[leaf])
            network->queue[count++] = leaf;
    while (count) {
        uint32_t leaf = network->queue[--count];
        for (uint32_t i = space->first_portal[leaf]; i < space->first_portal[leaf + 1]; i++) {
            uint32_t portal = space->leaf_portals[i];
            uint32_t beyond = portal_beyond(&space->portals.items[portal], leaf);
            if (beyond != OUTSIDE && !reached[beyond]
                && (barred ? network->areas[portal] > 0 && !barred[beyond]
                           : *room_out(network, portal, leaf, false) > NO_ROOM)) {
                reached[beyond] = true;
                network->queue[count++] = beyond;
            }
        }
    }
}

/* The leaves that could still send flow to the void. Of equal cuts that gives the outermost: a wall
 * is missing from the back of a niche, and not from its mouth. */
static const bool *void_side(const Network *network, Arena *arena)
{
    bool *marked = NEW(arena, bool, network->space->tree.leaf_count);
    for (uint32_t leaf = 0; leaf < network->space->tree.leaf_count; leaf++)
        marked[leaf] = network->excess[leaf] < -NO_ROOM;
    spread(network, NULL, marked);
    return marked;
}

/* Pulls leave islands of each side within the other, and those are no holes. */
static const bool *without_islands(const Network *network, Arena *arena, const bool *marked)
{
    const Space *space = network->space;
    uint32_t leaves = space->tree.leaf_count;
    bool *inside = NEW(arena, bool, leaves), *in_void = NEW(arena, bool, leaves);
    for (uint32_t leaf = 0; leaf < leaves; leaf++)
        inside[leaf] = isinf(network->excess[leaf]);
    spread(network, marked, inside);
    for (size_t i = 0; i < space->portals.count; i++) {
        const uint32_t *pair = space->portals.items[i].leaves;
        in_void[pair[1]] |= pair[0] == OUTSIDE && network->areas[i] > 0 && !inside[pair[1]];
    }
    spread(network, inside, in_void);
    return in_void;
}

const bool *leak_cut_find(Arena *arena, const Space *space, const double *areas,
                          const double *pulls)
{
    uint32_t leaves = space->tree.leaf_count;
    Network network = {space,
                       areas,
                       arena_take(arena, space->portals.count, sizeof(double[2])),
                       arena_copy(arena, pulls, leaves, sizeof *pulls),
                       NEW(arena, uint32_t, leaves),
                       NEW(arena, uint32_t, leaves),
                       NEW(arena, uint32_t, leaves)};
    for (size_t i = 0; i < space->portals.count; i++) {
        const LeafPortal *portal = &space->portals.items[i];
        bool is_exit = portal->leaves[0] == OUTSIDE;
        network.room[i][0] = network.room[i][1] = is_exit ? 0 : areas[i];
        network.excess[portal->leaves[1]] -= is_exit ? areas[i] : 0;
    }
    while (measure_depths(&network))
        for (uint32_t leaf = 0; leaf < leaves; leaf++)
            if (!network.depth[leaf])
                send_from(&network, leaf);
    return without_islands(&network, arena, void_side(&network, arena));
}
