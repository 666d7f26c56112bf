/* Portal flow: a depth-first search of portal chains, from each portal of one cluster in turn.
 * umbra.h has the method and a sketch. The search keeps its own stack of frames, one for each
 * portal of the current chain, because a chain may be as long as the level has clusters.
 *
 * The chains through an open room are countless, so the search is pruned. To show anything new, a
 * line must pass from a cluster that is known to be visible into one that is still undecided. The
 * portals between those two sets are the frontier. Each frame keeps as its candidates only the
 * frontier portals that lie in its frustum, and a branch ends when it has none.
 *
 * On open ground that is not enough, since every frustum has some near miss in it. So each time a
 * flow's steps have doubled, it looks at the pockets of undecided clusters, and concedes as visible
 * those that are not worth deciding. */
#include "compilers/umbra/flow.h"

#include <assert.h>

/* Near misses are common in open space, and each costs a backward check. After this many chains
 * into a cluster have failed it, the next is accepted unchecked, which errs toward visible. */
enum { MOST_REJECTIONS = 16 };

enum { STEPS_BETWEEN_REPORTS = 256 };

/* In a shorter flow, testing candidates by their outlines costs more than it saves. */
enum { STEPS_BEFORE_OUTLINES = 1024 };

/* Where a cluster usually sees WIDE_VIEW others, a flow takes up to this many steps to hide a
 * pocket that has one entrance for each of its clusters. Real levels have a third of that view or
 * less, and so allow at least 27 times as many, which they seldom take. */
static const double POCKET_STEPS = 30000, WIDE_VIEW = 256;

typedef struct {
    PortalBoxes boxes;
    uint32_t to[LANES], portals[LANES];
} FrontierBlock;

/* The portals of one frontier block that a frustum may reach. */
typedef struct {
    uint32_t block;
    unsigned lanes;
} Candidates;

typedef struct Frame Frame;
struct Frame {
    Polygon source; /* the part that may look through the pass */
    Frustum frustum;
    uint32_t cluster, next_block;
    unsigned lanes;      /* the portals of the block before `next_block` that are still to try */
    const uint64_t *row; /* what its cluster sees, if that is finished */
    LIST(Candidates) candidates;
    size_t known_frontier; /* how much of the frontier `candidates` has been tested against */
    Candidates sure;       /* one whose outline, and not only its box, is in the frustum */
    Frame *outer, *inner;  /* inner frames are kept for reuse */
};

typedef struct {
    const PortalGraph *graph;
    const Kernels *kernels;
    Arena *arena;
    OtherFlows others;
    uint64_t steps;
    uint32_t viewer;
    uint64_t *seen, *hidden, *on_path;
    LIST(FrontierBlock) frontier;
    LIST(uint8_t) open; /* for each frontier block, the lanes whose cluster is still unseen */
    size_t frontier_count;
    IndexList newly_seen; /* whose portals have not been looked at */
    Float3 origin;        /* the source's centre: floats are finest where errors would grow most */
    uint8_t *rejections;  /* for each cluster */
} Flow;

static void add_to_frontier(Flow *flow, const PortalBlock *block, size_t lane)
{
    size_t into = flow->frontier_count++ % LANES;
    if (!into) {
        LIST_PUSH(flow->arena, &flow->frontier, (FrontierBlock){0});
        LIST_PUSH(flow->arena, &flow->open, 0);
    }
    FrontierBlock *frontier = &flow->frontier.items[flow->frontier.count - 1];
    for (int axis = 0; axis < 3; axis++) {
        frontier->boxes.centre[axis][into] = block->boxes.centre[axis][lane];
        frontier->boxes.half[axis][into] = block->boxes.half[axis][lane];
        frontier->boxes.normal[axis][into] = block->boxes.normal[axis][lane];
    }
    frontier->boxes.offset[into] = block->boxes.offset[lane];
    frontier->to[into] = block->to[lane];
    frontier->portals[into] = (uint32_t)((size_t)(block - flow->graph->blocks) * LANES + lane);
    flow->open.items[flow->open.count - 1] |= (uint8_t)(1 << into);
}

static void mark_seen(Flow *flow, uint32_t cluster)
{
    bits_add(flow->seen, cluster);
    LIST_PUSH(flow->arena, &flow->newly_seen, cluster);
}

/* Visibility is symmetric, so a finished cluster has the answer already. */
static void consider_portal(Flow *flow, const PortalBlock *block, size_t lane)
{
    uint32_t to = block->to[lane];
    const uint64_t *row = flow->others.finished_row(flow->others.context, to);
    if (!row)
        add_to_frontier(flow, block, lane);
    else if (bits_has(row, flow->viewer))
        mark_seen(flow, to);
    else
        bits_add(flow->hidden, to);
}

static void extend_frontier(Flow *flow)
{
    const PortalGraph *graph = flow->graph;
    for (size_t i = 0; i < flow->newly_seen.count; i++) {
        uint32_t cluster = flow->newly_seen.items[i];
        for (uint32_t k = graph->first_block[cluster]; k < graph->first_block[cluster + 1]; k++) {
            for (unsigned lanes = graph->blocks[k].used; lanes;) {
                uint32_t lane = lanes_take(&lanes);
                if (!bits_has(flow->seen, graph->blocks[k].to[lane]))
                    consider_portal(flow, &graph->blocks[k], lane);
            }
        }
    }
    flow->newly_seen.count = 0;
}

static void discover(Flow *flow, uint32_t cluster)
{
    assert(!bits_has(flow->hidden, cluster));
    for (size_t i = 0; i < flow->frontier.count; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            flow->open.items[i] &=
                (uint8_t) ~((flow->frontier.items[i].to[lane] == cluster) << lane);
    mark_seen(flow, cluster);
    extend_frontier(flow);
}

/* Those of the lanes that are open, and that `row` sees if there is one. */
static inline unsigned lanes_undecided(const Flow *flow, Candidates some, const uint64_t *row)
{
    unsigned lanes = some.lanes & flow->open.items[some.block], kept = 0;
    if (!row)
        return lanes;
    while (lanes) {
        uint32_t lane = lanes_take(&lanes);
        kept |= (unsigned)bits_has(row, flow->frontier.items[some.block].to[lane]) << lane;
    }
    return kept;
}

static inline unsigned lanes_in_frustum(const Flow *flow, const Frame *frame, Candidates some)
{
    return some.lanes
           & flow->kernels->in_frustum(&flow->frontier.items[some.block].boxes, &frame->frustum,
                                       &flow->origin);
}

static FloatPlane flipped(FloatPlane plane)
{
    return (FloatPlane){float3_scale(plane.normal, -1), -plane.distance};
}

/* Clips `second` to the front of `first`, and `first` to the back of `second`. False if no line can
 * pass them in that order. Coplanar portals have only a sliver of a cluster between them, so a line
 * passes both if they face the same way. */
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

static bool outline_is_in_frustum(const Flow *flow, const Frame *frame, uint32_t portal)
{
    Polygon source = frame->source, outline;
    return portal_clip(flow->graph, portal, flow->origin, &frame->frustum.separators, &outline)
           && face_each_other(flow->kernels, &source, &outline);
}

/* Drops candidates until it meets one whose outline is in the frustum. The box of a long and
 * slanted portal is in nearly every frustum. */
static bool find_sure_candidate(const Flow *flow, Frame *frame)
{
    if (frame->sure.lanes && lanes_undecided(flow, frame->sure, NULL))
        return true;
    for (size_t i = 0; i < frame->candidates.count; i++) {
        Candidates *some = &frame->candidates.items[i];
        for (unsigned lanes = lanes_undecided(flow, *some, NULL); lanes;) {
            uint32_t lane = lanes_take(&lanes);
            frame->sure = (Candidates){some->block, 1U << lane};
            if (outline_is_in_frustum(flow, frame, flow->frontier.items[some->block].portals[lane]))
                return true;
            some->lanes &= ~frame->sure.lanes;
        }
    }
    return false;
}

/* Brings the frame's candidates up to date, and tells whether it has any. */
static bool has_candidates(const Flow *flow, Frame *frame)
{
    for (size_t at = frame->known_frontier; at < flow->frontier_count; at += LANES - at % LANES) {
        Candidates some = {(uint32_t)(at / LANES), 0xFFU << at % LANES};
        some.lanes = lanes_in_frustum(flow, frame, some);
        if ((some.lanes = lanes_undecided(flow, some, frame->row)))
            LIST_PUSH(flow->arena, &frame->candidates, some);
    }
    frame->known_frontier = flow->frontier_count;
    if (flow->steps >= STEPS_BEFORE_OUTLINES)
        return find_sure_candidate(flow, frame);
    for (size_t i = 0; i < frame->candidates.count; i++)
        if (lanes_undecided(flow, frame->candidates.items[i], NULL))
            return true;
    return false;
}

/* A line that goes on through a finished cluster shows nothing that that one does not see. */
static void inherit_candidates(const Flow *flow, const Frame *frame, Frame *inner)
{
    size_t kept = inner->candidates.count = 0;
    LIST_RESERVE(flow->arena, &inner->candidates, frame->candidates.count);
    for (size_t i = 0; i < frame->candidates.count; i++) {
        Candidates some = frame->candidates.items[i];
        inner->candidates.items[kept] =
            (Candidates){some.block, lanes_undecided(flow, some, inner->row)};
        kept += inner->candidates.items[kept].lanes != 0;
    }
    inner->candidates.count = kept;
    inner->known_frontier = frame->known_frontier;
}

static void keep_candidates_in_frustum(const Flow *flow, Frame *frame)
{
    size_t kept = 0;
    for (size_t i = 0; i < frame->candidates.count; i++) {
        Candidates some = frame->candidates.items[i];
        frame->candidates.items[kept] =
            (Candidates){some.block, lanes_in_frustum(flow, frame, some)};
        kept += frame->candidates.items[kept].lanes != 0;
    }
    frame->candidates.count = kept;
}

static Polygon turned_around(Polygon polygon)
{
    polygon.plane = flipped(polygon.plane);
    polygon.turn = -polygon.turn;
    return polygon;
}

/* A frustum is bounded by the first and last portals of its chain only, so it holds some lines that
 * miss a portal in between. Before a chain marks a cluster visible, the same clipping is therefore
 * run backward from its far end. That also narrows the source. */
static bool holds_backward(const Flow *flow, Frame *last)
{
    Polygon end = turned_around(last->frustum.pass), pass;
    Separators separators = {.count = 0};
    for (const Frame *frame = last->outer; frame; frame = frame->outer) {
        pass = turned_around(frame->outer ? frame->frustum.pass : last->source);
        if (!flow->kernels->keep_within(&pass, &pass, &(Float3){0}, &separators)
            || !face_each_other(flow->kernels, &end, &pass))
            return false;
        if (frame->outer)
            flow->kernels->separators_between(&separators, &end, &pass);
    }
    last->source = turned_around(pass);
    return true;
}

static Frame *enter(Flow *flow, Frame *frame, uint32_t cluster)
{
    frame->cluster = cluster;
    frame->next_block = flow->graph->first_block[cluster];
    frame->lanes = frame->sure.lanes = 0;
    bits_add(flow->on_path, cluster);
    return frame;
}

/* Returns the frame to go on with. */
static Frame *try_portal(Flow *flow, Frame *frame, uint32_t portal)
{
    uint32_t to = portal_target(flow->graph, portal);
    if (bits_has(flow->hidden, to) || bits_has(flow->on_path, to)
        || (frame->row && !bits_has(frame->row, to)))
        return frame;
    if (!frame->inner) {
        frame->inner = NEW(flow->arena, Frame, 1);
        frame->inner->outer = frame;
    }
    Frame *inner = frame->inner;
    inner->row = flow->others.finished_row(flow->others.context, to);
    inherit_candidates(flow, frame, inner);
    if (!inner->candidates.count)
        return frame;
    inner->source = frame->source;
    if (!portal_clip(flow->graph, portal, flow->origin, &frame->frustum.separators,
                     &inner->frustum.pass)
        || !face_each_other(flow->kernels, &inner->source, &inner->frustum.pass))
        return frame;
    if (!bits_has(flow->seen, to)) {
        if (flow->rejections[to]++ < MOST_REJECTIONS && !holds_backward(flow, inner))
            return frame;
        discover(flow, to);
    }
    flow->kernels->separators_between(&inner->frustum.separators, &inner->source,
                                      &inner->frustum.pass);
    keep_candidates_in_frustum(flow, inner);
    return enter(flow, inner, to);
}

static Frame *step(Flow *flow, Frame *frame)
{
    const PortalGraph *graph = flow->graph;
    bool has_portals = frame->lanes || frame->next_block < graph->first_block[frame->cluster + 1];
    if (!has_portals || !has_candidates(flow, frame)) {
        bits_remove(flow->on_path, frame->cluster);
        return frame->outer;
    }
    if (!frame->lanes) {
        const PortalBlock *block = &graph->blocks[frame->next_block++];
        frame->lanes =
            block->used & flow->kernels->in_frustum(&block->boxes, &frame->frustum, &flow->origin);
    }
    return frame->lanes ? try_portal(flow, frame,
                                     (frame->next_block - 1) * LANES + lanes_take(&frame->lanes))
                        : frame;
}

/* Lists the undecided clusters that are joined to `first`. Returns how many portals lead into them
 * from what is seen. */
static size_t explore_pocket(Flow *flow, uint32_t first, uint64_t *met, IndexList *pocket)
{
    const PortalGraph *graph = flow->graph;
    size_t entrances = 0;
    pocket->count = 0;
    bits_add(met, first);
    LIST_PUSH(flow->arena, pocket, first);
    for (size_t i = 0; i < pocket->count; i++) {
        uint32_t cluster = pocket->items[i];
        for (uint32_t k = graph->first_block[cluster]; k < graph->first_block[cluster + 1]; k++) {
            for (unsigned lanes = graph->blocks[k].used; lanes;) {
                uint32_t to = graph->blocks[k].to[lanes_take(&lanes)];
                if (bits_has(flow->seen, to)) {
                    entrances++;
                } else if (!bits_has(met, to)) {
                    bits_add(met, to);
                    if (!flow->others.finished_row(flow->others.context, to))
                        LIST_PUSH(flow->arena, pocket, to);
                }
            }
        }
    }
    return entrances;
}

/* The work of hiding a pocket grows with its entrances, and the gain with its size. Where much is
 * in sight anyway, the gain is a smaller share, and each chain has more ways to go on. */
static void concede_pockets(Flow *flow)
{
    uint64_t *met = NEW(flow->arena, uint64_t, flow->graph->words);
    double view = (double)flow->others.usual_view / WIDE_VIEW;
    double spent = (double)flow->steps * view * view * view / POCKET_STEPS;
    IndexList pocket = {0};
    for (size_t i = 0; i < flow->frontier.count; i++) {
        for (unsigned lanes = flow->open.items[i]; lanes;) {
            uint32_t to = flow->frontier.items[i].to[lanes_take(&lanes)];
            if (bits_has(met, to)
                || spent * (double)explore_pocket(flow, to, met, &pocket) <= (double)pocket.count)
                continue;
            for (size_t k = 0; k < pocket.count; k++)
                mark_seen(flow, pocket.items[k]);
        }
    }
    for (size_t i = 0; i < flow->frontier.count; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            flow->open.items[i] &=
                (uint8_t) ~(bits_has(flow->seen, flow->frontier.items[i].to[lane]) << lane);
    extend_frontier(flow);
}

static void flow_from_portal(Flow *flow, Frame *frame, uint32_t portal)
{
    uint32_t to = portal_target(flow->graph, portal);
    flow->origin = portal_centre(flow->graph, portal);
    portal_frustum(flow->graph, portal, &frame->frustum);
    frame->source = frame->frustum.pass;
    frame->row = flow->others.finished_row(flow->others.context, to);
    frame->candidates.count = frame->known_frontier = 0;
    for (frame = enter(flow, frame, to); frame; frame = step(flow, frame)) {
        if (++flow->steps % STEPS_BETWEEN_REPORTS)
            continue;
        flow->others.on_steps(flow->others.context, flow->steps, false);
        if (!(flow->steps & (flow->steps - 1)))
            concede_pockets(flow);
    }
}

void flow_from_cluster(const PortalGraph *graph, uint32_t viewer, OtherFlows others, Arena *scratch,
                       uint64_t *seen)
{
    size_t words = graph->words;
    Flow flow = {.graph = graph,
                 .kernels = graph->kernels,
                 .arena = scratch,
                 .others = others,
                 .viewer = viewer,
                 .seen = seen,
                 .hidden = NEW(scratch, uint64_t, words),
                 .on_path = NEW(scratch, uint64_t, words),
                 .rejections = NEW(scratch, uint8_t, graph->cluster_count)};
    assert(bits_has(seen, viewer));
    bits_add(flow.on_path, viewer);
    for (size_t cluster = 0; (cluster = bits_next(seen, words, cluster)) < 64 * words; cluster++)
        LIST_PUSH(scratch, &flow.newly_seen, (uint32_t)cluster);
    extend_frontier(&flow);
    Frame *root = NEW(scratch, Frame, 1);
    for (uint32_t i = graph->first_block[viewer]; i < graph->first_block[viewer + 1]; i++)
        for (unsigned lanes = graph->blocks[i].used; lanes;)
            flow_from_portal(&flow, root, i * LANES + lanes_take(&lanes));
    others.on_steps(others.context, flow.steps, true);
}
