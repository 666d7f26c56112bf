/* A depth-first walk of portal chains, from each gate of the cluster in turn. A line through the
 * source and the last gate passed stays within the planes that separate those two, so the next gate
 * is cut down to that fence.
 *
 * The chains through an open room are countless, so the walk is steered. To show anything new, a
 * line must pass a gate from a seen cluster into one that is in doubt. Those gates are the goals.
 * Each step keeps only the goals within its beam, and a branch ends when it has none. */
#include "compilers/umbra/flow.h"

/* Near misses are many in open space. After this many chains into a cluster have failed the walk
 * back, the next one counts unchecked. */
enum { MOST_DOUBTS = 16 };

enum { STEPS_BETWEEN_REPORTS = 256 };

typedef struct {
    Panes panes;
    uint32_t to[LANES];
} GoalBlock;

/* The goals of one block that a beam may reach. */
typedef struct {
    uint32_t block;
    unsigned lanes;
} Aim;

typedef struct Frame Frame;
struct Frame {
    Polygon source; /* the part that may look through the pass */
    Beam beam;
    uint32_t cluster, next_block;
    unsigned lanes;      /* the gates of the block before `next_block` that are still to try */
    const uint64_t *row; /* what its cluster sees, if that is settled */
    LIST(Aim) aims;
    size_t known_goals;   /* how many of the walk's goals `aims` allows for */
    Frame *outer, *inner; /* inner frames are kept for reuse */
};

typedef struct {
    const Gates *gates;
    const Kernels *kernels;
    Arena *arena;
    FlowPeers peers;
    uint64_t steps;
    uint32_t home;
    uint64_t *seen, *hidden, *on_path;
    LIST(GoalBlock) goals;
    LIST(uint8_t) open; /* for each block of goals, the lanes whose cluster is still unseen */
    size_t goal_count;
    IndexList newly_seen; /* whose gates have not been looked at */
    Float3 origin;        /* the source's centre: floats are finest where errors would grow most */
    uint8_t *doubts;      /* for each cluster */
} Walk;

static void add_goal(Walk *walk, const GateBlock *block, size_t lane)
{
    size_t into = walk->goal_count++ % LANES;
    if (!into) {
        LIST_PUSH(walk->arena, &walk->goals, (GoalBlock){0});
        LIST_PUSH(walk->arena, &walk->open, 0);
    }
    GoalBlock *goals = &walk->goals.items[walk->goals.count - 1];
    for (int axis = 0; axis < 3; axis++) {
        goals->panes.centre[axis][into] = block->panes.centre[axis][lane];
        goals->panes.half[axis][into] = block->panes.half[axis][lane];
        goals->panes.normal[axis][into] = block->panes.normal[axis][lane];
    }
    goals->panes.offset[into] = block->panes.offset[lane];
    goals->to[into] = block->to[lane];
    walk->open.items[walk->open.count - 1] |= (uint8_t)(1 << into);
}

static void mark_seen(Walk *walk, uint32_t cluster)
{
    bits_add(walk->seen, cluster);
    LIST_PUSH(walk->arena, &walk->newly_seen, cluster);
}

/* Sight is mutual, so a settled cluster has the answer already. */
static void consider_gate(Walk *walk, const GateBlock *block, size_t lane)
{
    uint32_t to = block->to[lane];
    const uint64_t *row = walk->peers.settled_row(walk->peers.context, to);
    if (!row)
        add_goal(walk, block, lane);
    else if (bits_has(row, walk->home))
        mark_seen(walk, to);
    else
        bits_add(walk->hidden, to);
}

static void find_goals(Walk *walk)
{
    const Gates *gates = walk->gates;
    for (size_t i = 0; i < walk->newly_seen.count; i++) {
        uint32_t cluster = walk->newly_seen.items[i];
        for (uint32_t k = gates->first_block[cluster]; k < gates->first_block[cluster + 1]; k++) {
            for (unsigned lanes = gates->blocks[k].used; lanes;) {
                uint32_t lane = lanes_take(&lanes);
                if (!bits_has(walk->seen, gates->blocks[k].to[lane]))
                    consider_gate(walk, &gates->blocks[k], lane);
            }
        }
    }
    walk->newly_seen.count = 0;
}

static void discover(Walk *walk, uint32_t cluster)
{
    for (size_t i = 0; i < walk->goals.count; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            walk->open.items[i] &= (uint8_t) ~((walk->goals.items[i].to[lane] == cluster) << lane);
    mark_seen(walk, cluster);
    find_goals(walk);
}

/* Those of the lanes that are open, and that `row` sees if there is one. */
static inline unsigned lanes_in_doubt(const Walk *walk, Aim aim, const uint64_t *row)
{
    unsigned lanes = aim.lanes & walk->open.items[aim.block], kept = 0;
    if (!row)
        return lanes;
    while (lanes) {
        uint32_t lane = lanes_take(&lanes);
        kept |= (unsigned)bits_has(row, walk->goals.items[aim.block].to[lane]) << lane;
    }
    return kept;
}

static inline unsigned lanes_in_beam(const Walk *walk, const Frame *frame, Aim aim)
{
    return aim.lanes
           & walk->kernels->in_beam(&walk->goals.items[aim.block].panes, &frame->beam,
                                    &walk->origin);
}

/* Brings the frame's aims up to date, and tells whether it has any. */
static bool has_aims(const Walk *walk, Frame *frame)
{
    for (size_t goal = frame->known_goals; goal < walk->goal_count; goal += LANES - goal % LANES) {
        Aim aim = {(uint32_t)(goal / LANES), 0xFFU << goal % LANES};
        aim.lanes = lanes_in_beam(walk, frame, aim);
        if ((aim.lanes = lanes_in_doubt(walk, aim, frame->row)))
            LIST_PUSH(walk->arena, &frame->aims, aim);
    }
    frame->known_goals = walk->goal_count;
    for (size_t i = 0; i < frame->aims.count; i++)
        if (lanes_in_doubt(walk, frame->aims.items[i], NULL))
            return true;
    return false;
}

/* A line that goes on through a settled cluster shows nothing that that one does not see. */
static void inherit_aims(const Walk *walk, const Frame *frame, Frame *inner)
{
    size_t kept = inner->aims.count = 0;
    LIST_RESERVE(walk->arena, &inner->aims, frame->aims.count);
    for (size_t i = 0; i < frame->aims.count; i++) {
        Aim aim = frame->aims.items[i];
        inner->aims.items[kept] = (Aim){aim.block, lanes_in_doubt(walk, aim, inner->row)};
        kept += inner->aims.items[kept].lanes != 0;
    }
    inner->aims.count = kept;
    inner->known_goals = frame->known_goals;
}

static void keep_aims_in_beam(const Walk *walk, Frame *frame)
{
    size_t kept = 0;
    for (size_t i = 0; i < frame->aims.count; i++) {
        Aim aim = frame->aims.items[i];
        frame->aims.items[kept] = (Aim){aim.block, lanes_in_beam(walk, frame, aim)};
        kept += frame->aims.items[kept].lanes != 0;
    }
    frame->aims.count = kept;
}

static FloatPlane flipped(FloatPlane plane)
{
    return (FloatPlane){float3_scale(plane.normal, -1), -plane.distance};
}

/* Cuts both to what a line may pass in this order. False if none can. One that lies within the
 * other's plane has a sliver of a cluster before it, which sight crosses if both lead the same way.
 */
static bool face_each_other(const Kernels *kernels, Polygon *first, Polygon *second)
{
    bool same_way = float3_dot(first->plane.normal, second->plane.normal) > 0;
    unsigned ahead = kernels->keep_front(second, &first->plane);
    if (ahead == SIDE_BACK || (ahead == SIDE_ON && !same_way))
        return false;
    FloatPlane back = flipped(second->plane);
    unsigned behind = kernels->keep_front(first, &back);
    return behind & SIDE_FRONT || (behind == SIDE_ON && same_way);
}

static Polygon turned_around(Polygon polygon)
{
    polygon.plane = flipped(polygon.plane);
    polygon.turn = -polygon.turn;
    return polygon;
}

/* A beam holds lines that miss the gates of its chain but the first and last. So before a chain
 * counts for anything, it is walked back from its far end too. That also narrows the source. */
static bool holds_backward(const Walk *walk, Frame *last)
{
    Polygon end = turned_around(last->beam.pass), pass;
    Fence fence = {.count = 0};
    for (const Frame *frame = last->outer; frame; frame = frame->outer) {
        pass = turned_around(frame->outer ? frame->beam.pass : last->source);
        if (!walk->kernels->keep_within(&pass, &pass, &(Float3){0}, &fence)
            || !face_each_other(walk->kernels, &end, &pass))
            return false;
        if (frame->outer)
            walk->kernels->fence_between(&fence, &end, &pass);
    }
    last->source = turned_around(pass);
    return true;
}

static Frame *enter(Walk *walk, Frame *frame, uint32_t cluster)
{
    frame->cluster = cluster;
    frame->next_block = walk->gates->first_block[cluster];
    frame->lanes = 0;
    bits_add(walk->on_path, cluster);
    return frame;
}

/* Returns the frame to go on with. */
static Frame *try_gate(Walk *walk, Frame *frame, uint32_t gate)
{
    uint32_t to = gate_target(walk->gates, gate);
    if (bits_has(walk->hidden, to) || bits_has(walk->on_path, to)
        || (frame->row && !bits_has(frame->row, to)))
        return frame;
    if (!frame->inner) {
        frame->inner = NEW(walk->arena, Frame, 1);
        frame->inner->outer = frame;
    }
    Frame *inner = frame->inner;
    inner->row = walk->peers.settled_row(walk->peers.context, to);
    inherit_aims(walk, frame, inner);
    if (!inner->aims.count)
        return frame;
    inner->source = frame->source;
    if (!gate_within(walk->gates, gate, walk->origin, &frame->beam.fence, &inner->beam.pass)
        || !face_each_other(walk->kernels, &inner->source, &inner->beam.pass))
        return frame;
    if (!bits_has(walk->seen, to)) {
        if (walk->doubts[to]++ < MOST_DOUBTS && !holds_backward(walk, inner))
            return frame;
        discover(walk, to);
    }
    walk->kernels->fence_between(&inner->beam.fence, &inner->source, &inner->beam.pass);
    keep_aims_in_beam(walk, inner);
    return enter(walk, inner, to);
}

static Frame *step(Walk *walk, Frame *frame)
{
    const Gates *gates = walk->gates;
    bool has_gates = frame->lanes || frame->next_block < gates->first_block[frame->cluster + 1];
    if (!has_gates || !has_aims(walk, frame)) {
        bits_remove(walk->on_path, frame->cluster);
        return frame->outer;
    }
    if (!frame->lanes) {
        const GateBlock *block = &gates->blocks[frame->next_block++];
        frame->lanes =
            block->used & walk->kernels->in_beam(&block->panes, &frame->beam, &walk->origin);
    }
    return frame->lanes
               ? try_gate(walk, frame, (frame->next_block - 1) * LANES + lanes_take(&frame->lanes))
               : frame;
}

static void walk_from_gate(Walk *walk, Frame *frame, uint32_t gate)
{
    uint32_t to = gate_target(walk->gates, gate);
    walk->origin = gate_centre(walk->gates, gate);
    gate_beam(walk->gates, gate, &frame->beam);
    frame->source = frame->beam.pass;
    frame->row = walk->peers.settled_row(walk->peers.context, to);
    frame->aims.count = frame->known_goals = 0;
    for (frame = enter(walk, frame, to); frame; frame = step(walk, frame))
        if (++walk->steps % STEPS_BETWEEN_REPORTS == 0)
            walk->peers.on_steps(walk->peers.context, walk->steps, false);
}

void flow_from_cluster(const Gates *gates, uint32_t home, FlowPeers peers, Arena *scratch,
                       uint64_t *seen)
{
    size_t words = gates->words;
    Walk walk = {.gates = gates,
                 .kernels = gates->kernels,
                 .arena = scratch,
                 .peers = peers,
                 .home = home,
                 .seen = seen,
                 .hidden = NEW(scratch, uint64_t, words),
                 .on_path = NEW(scratch, uint64_t, words),
                 .doubts = NEW(scratch, uint8_t, gates->cluster_count)};
    bits_add(walk.on_path, home);
    for (size_t cluster = 0; (cluster = bits_next(seen, words, cluster)) < 64 * words; cluster++)
        LIST_PUSH(scratch, &walk.newly_seen, (uint32_t)cluster);
    find_goals(&walk);
    Frame *root = NEW(scratch, Frame, 1);
    for (uint32_t i = gates->first_block[home]; i < gates->first_block[home + 1]; i++)
        for (unsigned lanes = gates->blocks[i].used; lanes;)
            walk_from_gate(&walk, root, i * LANES + lanes_take(&lanes));
    peers.on_steps(peers.context, walk.steps, true);
}
