/* A depth-first walk of portal chains. A line through the source and the last gate passed stays
 * within the planes that separate those two, so the next gate is cut down to that fence, and the
 * source to the fence of the next and the last.
 *
 * The chains through an open room are countless, so the walk is steered. To show anything new, a
 * line must pass a gate from a seen cluster into an unseen one. Those gates are the goals. Each
 * step keeps only the goals within its fence, and a branch ends when it has none. */
#include "compilers/umbra/flow.h"

#include "compilers/umbra/polygon.h"

#include <string.h>

typedef struct Frame Frame;
struct Frame {
    Polygon source, pass;
    FloatPlane pass_plane;
    Fence fence;
    uint32_t cluster, next_gate;
    uint64_t *might; /* what every gate of the chain might see */
    IndexList goals;
    size_t known;         /* how many of the discovered clusters its goals allow for */
    Frame *outer, *inner; /* inner frames are kept for reuse */
};

typedef struct {
    const Flow *flow;
    const Kernels *kernels;
    Arena *arena;
    Vec3 origin; /* the source's centre: floats are finest where errors would grow most */
    FloatPlane source_plane;
    uint64_t *seen, *on_path;
    IndexList discovered; /* the seen clusters, in order */
    uint32_t home;        /* the cluster that the source leaves */
    Polygon **polygons;   /* for each gate, once it is needed */
} Walk;

static FloatPlane plane_of(const Walk *walk, const Gate *gate)
{
    Vec3 normal = gate->plane.normal;
    return (FloatPlane){(float)normal.x, (float)normal.y, (float)normal.z,
                        (float)-plane_height(gate->plane, walk->origin)};
}

static const Polygon *polygon_of(const Walk *walk, uint32_t gate)
{
    if (!walk->polygons[gate]) {
        walk->polygons[gate] = NEW(walk->arena, Polygon, 1);
        polygon_load(walk->polygons[gate], walk->flow->gates->gates[gate].winding, walk->origin);
    }
    return walk->polygons[gate];
}

static FloatPlane flipped(FloatPlane plane)
{
    return (FloatPlane){-plane.x, -plane.y, -plane.z, -plane.distance};
}

static bool agree(FloatPlane a, FloatPlane b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z > 0;
}

/* Narrows `inner`'s polygons to the lines that pass them and the frame's. False if none does. */
static bool passes(const Walk *walk, Frame *frame, const Gate *gate, Frame *inner)
{
    inner->pass_plane = plane_of(walk, gate);
    polygon_load(&inner->pass, gate->winding, walk->origin);
    if (!polygon_keep_within(walk->kernels, &inner->pass, &frame->fence))
        return false;
    /* A polygon within the other's plane has a sliver of a cluster before it, which sight crosses
     * if both lead the same way. */
    bool same_way = agree(walk->source_plane, inner->pass_plane);
    Side ahead = polygon_keep_front(walk->kernels, &inner->pass, walk->source_plane);
    if (ahead == SIDE_BACK || (ahead == SIDE_ON && !same_way))
        return false;
    inner->source = frame->source;
    Side behind = polygon_keep_front(walk->kernels, &inner->source, flipped(inner->pass_plane));
    return behind & SIDE_FRONT || (behind == SIDE_ON && same_way);
}

static bool narrow_source(const Walk *walk, const Frame *frame, Frame *inner)
{
    if (!frame->outer)
        return true;
    Fence *fence = &inner->fence; /* not yet needed for its own purpose */
    fence_between(walk->kernels, fence, &frame->pass, frame->pass_plane, &inner->pass,
                  inner->pass_plane);
    fence_turn_around(fence);
    return polygon_keep_within(walk->kernels, &inner->source, fence);
}

/* Sight is mutual: a gate whose reverse cannot see the source's cluster is out of the question. */
static bool may_look_back(const Walk *walk, uint32_t gate)
{
    const Flow *flow = walk->flow;
    return bits_has(flow->bound(flow->context, flow->gates->gates[gate].reverse), walk->home);
}

static void add_goal_if_in_reach(const Walk *walk, Frame *frame, uint32_t gate)
{
    uint32_t to = walk->flow->gates->gates[gate].to;
    if (bits_has(frame->might, to) && !bits_has(walk->seen, to)
        && walk->kernels->fence_cuts(&frame->fence, polygon_of(walk, gate), SIGHT_EPSILON)
               != FENCE_EXCLUDES)
        LIST_PUSH(walk->arena, &frame->goals, gate);
}

/* Brings the frame's goals up to date with the clusters seen since it last looked. */
static void update_goals(const Walk *walk, Frame *frame)
{
    const Gates *gates = walk->flow->gates;
    size_t kept = 0;
    for (size_t i = 0; i < frame->goals.count; i++)
        if (!bits_has(walk->seen, gates->gates[frame->goals.items[i]].to))
            frame->goals.items[kept++] = frame->goals.items[i];
    frame->goals.count = kept;
    for (; frame->known < walk->discovered.count; frame->known++) {
        uint32_t cluster = walk->discovered.items[frame->known];
        for (uint32_t gate = gates->first[cluster];
             gate < gates->first[cluster + 1] && bits_has(frame->might, cluster); gate++)
            if (may_look_back(walk, gate))
                add_goal_if_in_reach(walk, frame, gate);
    }
}

static void discover(Walk *walk, uint32_t cluster)
{
    if (!bits_has(walk->seen, cluster))
        LIST_PUSH(walk->arena, &walk->discovered, cluster);
    bits_add(walk->seen, cluster);
}

static Frame *new_frame(const Walk *walk, Frame *outer)
{
    Frame *frame = NEW(walk->arena, Frame, 1);
    frame->might = arena_take(walk->arena, walk->flow->gates->words, sizeof(uint64_t));
    frame->outer = outer;
    return frame;
}

static void enter(Walk *walk, Frame *frame, uint32_t cluster)
{
    frame->cluster = cluster;
    frame->next_gate = walk->flow->gates->first[cluster];
    bits_add(frame->might, cluster);
    bits_add(walk->on_path, cluster);
    discover(walk, cluster);
}

static void aim(const Walk *walk, const Frame *frame, Frame *inner)
{
    Fence *fence = &inner->fence;
    fence_between(walk->kernels, fence, &inner->source, walk->source_plane, &inner->pass,
                  inner->pass_plane);
    /* What lies behind the gate is out too, but not what is all but in its plane. */
    fence->x[fence->count] = inner->pass_plane.x;
    fence->y[fence->count] = inner->pass_plane.y;
    fence->z[fence->count] = inner->pass_plane.z;
    fence->distance[fence->count++] = inner->pass_plane.distance - 3 * SIGHT_EPSILON;
    inner->goals.count = 0;
    inner->known = frame->known;
    for (size_t i = 0; i < frame->goals.count; i++)
        add_goal_if_in_reach(walk, inner, frame->goals.items[i]);
}

/* Tries the frame's next gate, and returns the frame to go on with. */
static Frame *step(Walk *walk, Frame *frame)
{
    const Flow *flow = walk->flow;
    if (frame->known < walk->discovered.count)
        update_goals(walk, frame);
    if (!frame->goals.count || frame->next_gate == flow->gates->first[frame->cluster + 1]) {
        walk->on_path[frame->cluster / 64] &= ~((uint64_t)1 << frame->cluster % 64);
        return frame->outer;
    }
    uint32_t index = frame->next_gate++;
    const Gate *gate = &flow->gates->gates[index];
    if (!bits_has(frame->might, gate->to) || bits_has(walk->on_path, gate->to)
        || !may_look_back(walk, index))
        return frame;
    Frame *inner = frame->inner = frame->inner ? frame->inner : new_frame(walk, frame);
    if (!walk->kernels->intersect_has_new(inner->might, frame->might,
                                          flow->bound(flow->context, index), walk->seen,
                                          flow->gates->words)
        || !passes(walk, frame, gate, inner) || !narrow_source(walk, frame, inner))
        return frame;
    aim(walk, frame, inner);
    enter(walk, inner, gate->to);
    return inner;
}

bool flow_from_gate(const Flow *flow, uint32_t gate, size_t most_steps, Arena *scratch,
                    uint64_t *seen)
{
    const Gate *source = &flow->gates->gates[gate];
    size_t words = flow->gates->words;
    Walk walk = {.flow = flow,
                 .kernels = flow->kernels,
                 .arena = scratch,
                 .origin = source->centre,
                 .seen = seen,
                 .home = source->from,
                 .on_path = NEW(scratch, uint64_t, words),
                 .polygons = NEW(scratch, Polygon *, flow->gates->count)};
    walk.source_plane = plane_of(&walk, source);
    Frame *frame = new_frame(&walk, NULL);
    memcpy(frame->might, flow->bound(flow->context, gate), words * sizeof(uint64_t));
    polygon_load(&frame->source, source->winding, walk.origin);
    bits_add(walk.on_path, source->from);
    for (size_t cluster = 0; (cluster = bits_next(seen, words, cluster)) < 64 * words; cluster++)
        LIST_PUSH(scratch, &walk.discovered, (uint32_t)cluster);
    enter(&walk, frame, source->to);
    for (; frame && most_steps; most_steps--)
        frame = step(&walk, frame);
    return !frame;
}
