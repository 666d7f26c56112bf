/* The walk of a beam through its tree, written once for vectors of any width. A kernel's file
 * defines these, and then includes this:
 *
 *   KERNEL         the attributes of every function
 *   Floats, WIDTH  a vector, and how many floats it has
 *   least(a, b)    a < b ? a : b in each lane, and most(a, b) likewise
 *   at_most(a, b)  a bit for each lane in which a <= b
 *   pick(bits, a, b)  a in the lanes of `bits`, and b in the others
 *   largest(a)     the largest of its lanes */
#pragma once
#include "compilers/rays/beam_tree.h"

#include <string.h>

#define EACH_PART(part) \
    _Pragma("GCC unroll 4") for (int part = 0; (part) < BEAM_LANES; (part) += WIDTH)

KERNEL static inline Floats load(const void *from)
{
    Floats value;
    memcpy(&value, from, sizeof value);
    return value;
}

KERNEL static inline void store(void *to, Floats value)
{
    memcpy(to, &value, sizeof value);
}

KERNEL static inline Floats all(float value)
{
    return value - (Floats){0};
}

/* At a share t of its way, the beam lies in the box that is so far from the one round its starts
 * toward the one round its ends. Each side of that box reaches the opposite side of a child's at
 * one t, and is past it only before or only after. */
typedef struct {
    float start, per_unit;
    float if_entry; /* +infinity if it is past after, and -infinity if before */
} Crossing;

typedef struct {
    Beam *beam;
    float reach_once_stopped; /* at most: below 0 if any hit will do */
    float furthest;           /* that any ray still reaches; below 0 when all are done */
    Crossing crossings[6];
    float centres[2][3], radii[2][3]; /* of the boxes round the starts and the ends */
} Walk;

KERNEL static inline uint32_t boxes_met(const Walk *walk, const BeamNode *node, float *entered)
{
    uint32_t met = 0;
    EACH_PART (part) {
        Floats enters = all(0), leaves = all(walk->furthest);
        _Pragma("GCC unroll 6") for (int i = 0; i < 6; i++)
        {
            Crossing crossing = walk->crossings[i];
            Floats at = (load(&node->sides[i][part]) - crossing.start) * crossing.per_unit;
            enters = most(least(at, all(crossing.if_entry)), enters);
            leaves = least(most(at, all(crossing.if_entry)), leaves);
        }
        store(&entered[part], enters);
        met |= at_most(enters, leaves) << part;
    }
    return met;
}

/* Those that have the whole beam on one side, as the face that it starts from does. */
KERNEL static inline uint32_t planes_missed(const Walk *walk, const BeamNode *node)
{
    uint32_t missed = 0;
    EACH_PART (part) {
        Floats heights[2], slacks[2] = {all(0), all(0)};
        heights[0] = heights[1] = -load(&node->planes[3][part]);
        _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++)
        {
            Floats normal = load(&node->planes[axis][part]), size = most(normal, -normal);
            _Pragma("GCC unroll 2") for (int end = 0; end < 2; end++)
            {
                heights[end] += normal * walk->centres[end][axis];
                slacks[end] += size * walk->radii[end][axis];
            }
        }
        missed |= ((at_most(slacks[0], heights[0]) & at_most(slacks[1], heights[1]))
                   | (at_most(heights[0], -slacks[0]) & at_most(heights[1], -slacks[1])))
                  << part;
    }
    return missed;
}

KERNEL static inline Floats coordinate(const Vec3Lanes *lanes, int axis, int part)
{
    return load((const char *)lanes + (size_t)axis * sizeof lanes->x
                + (size_t)part * sizeof(float));
}

KERNEL static inline Floats past(const BeamEdge *edge, Floats u, Floats v)
{
    return u * edge->a + (v * edge->b - edge->limit);
}

/* The rays that meet the polygon within their reach, and where. */
KERNEL static inline uint32_t rays_meeting(const BeamNode *node, int child, const BeamLayer *layer,
                                           float *shares)
{
    const BeamPolygon *polygon = node->children[child];
    float x = node->planes[0][child], y = node->planes[1][child], z = node->planes[2][child];
    uint32_t met = 0;
    EACH_PART (part) {
        const Vec3Lanes *start = &layer->start, *way = &layer->way;
        Floats depth =
            node->planes[3][child]
            - (load(&start->x[part]) * x + load(&start->y[part]) * y + load(&start->z[part]) * z);
        Floats share =
            depth / (load(&way->x[part]) * x + load(&way->y[part]) * y + load(&way->z[part]) * z);
        Floats u = coordinate(start, polygon->u_axis, part)
                   + coordinate(way, polygon->u_axis, part) * share;
        Floats v = coordinate(start, polygon->v_axis, part)
                   + coordinate(way, polygon->v_axis, part) * share;
        Floats outside = -share;
        const BeamEdge *edge = polygon->edges;
        do {
            Floats one = most(past(&edge[0], u, v), past(&edge[1], u, v));
            Floats other = most(past(&edge[2], u, v), past(&edge[3], u, v));
            outside = most(most(one, other), outside);
        } while ((edge += EDGE_RUN) < polygon->edges + polygon->edge_count);
        store(&shares[part], share);
        met |= (at_most(outside, all(0)) & at_most(share, load(&layer->reach[part]))) << part;
    }
    return met;
}

KERNEL __attribute__((noinline)) static uint32_t
rays_kept_by_rule(const RayRule *rule, uint32_t polygon, const BeamLayer *layer,
                  const float *shares, uint32_t met)
{
    EACH_SLOT (lane, rule->stops ? met : 0) {
        Vec3 point =
            vec3_along(lanes_get(&layer->start, lane), lanes_get(&layer->way, lane), shares[lane]);
        met &= ~((uint32_t)!rule->stops(rule->context, polygon, point) << lane);
    }
    return met;
}

KERNEL static inline void meet_polygon(const Walk *walk, const BeamNode *node, int child,
                                       BeamLayer *layer)
{
    const uint32_t *index = &((const BeamPolygon *)node->children[child])->index;
    float shares[BEAM_LANES], index_bits;
    memcpy(&index_bits, index, sizeof index_bits);
    uint32_t met = rays_meeting(node, child, layer, shares);
    if (__builtin_expect(node->filtered >> child & 1, 0))
        met = rays_kept_by_rule(&walk->beam->rule, *index, layer, shares, met);
    layer->stopped |= met;
    EACH_PART (part) {
        Floats reach = least(load(&shares[part]), all(walk->reach_once_stopped));
        store(&layer->reach[part], pick(met >> part, reach, load(&layer->reach[part])));
        store(&layer->polygon[part],
              pick(met >> part, all(index_bits), load(&layer->polygon[part])));
    }
}

KERNEL static inline void meet_polygons(Walk *walk, const BeamNode *node, uint32_t polygons)
{
    const Beam *beam = walk->beam;
    Floats furthest = all(-1);
    for (BeamLayer *layer = beam->layers; layer < beam->layers + beam->layer_count; layer++) {
        EACH_SLOT (child, polygons)
            meet_polygon(walk, node, (int)child, layer);
        EACH_PART (part)
            furthest = most(load(&layer->reach[part]), furthest);
    }
    walk->furthest = largest(furthest);
}

KERNEL static inline int nearest_child(const float *entered, uint32_t children)
{
    Floats nearest = all(-INFINITY);
    EACH_PART (part)
        nearest = most(pick(children >> part, -load(&entered[part]), nearest), nearest);
    Floats bound = all(-largest(nearest));
    uint32_t at_bound = 0;
    EACH_PART (part)
        at_bound |= at_most(load(&entered[part]), bound) << part;
    return __builtin_ctz(at_bound & children);
}

KERNEL static inline uint32_t still_in_reach(const Walk *walk, const float *entered)
{
    uint32_t children = 0;
    EACH_PART (part)
        children |= at_most(load(&entered[part]), all(walk->furthest)) << part;
    return children;
}

KERNEL static void walk_node(Walk *walk, const BeamNode *node)
{
    _Alignas(64) float entered[NODE_CHILDREN];
    uint32_t children =
        boxes_met(walk, node, entered)
        & (walk->beam->rule.only_filtered ? node->filtered : node->nodes | node->polygons);
    if (children & node->polygons)
        children &= node->nodes | ~planes_missed(walk, node);
    if (children & node->polygons)
        meet_polygons(walk, node, children & node->polygons);
    children &= node->nodes;
    while ((children &= still_in_reach(walk, entered))) {
        int child = nearest_child(entered, children);
        children &= ~(1U << child);
        walk_node(walk, node->children[child]);
    }
}

KERNEL static inline void add_crossing(Walk *walk, int side, float from, float to)
{
    /* A side that does not move is as good as one that hardly does. */
    static const float LEAST_MOVE = 1e-12F;
    float move = to == from ? LEAST_MOVE : to - from;
    bool is_entry = (side < 3) == (move > 0);
    walk->crossings[side] = (Crossing){from, 1 / move, is_entry ? INFINITY : -INFINITY};
}

KERNEL static inline void fit_axis(Walk *walk, int axis)
{
    /* For the rounding of heights over planes. */
    static const float SLACK = 0.005F;
    const Beam *beam = walk->beam;
    Floats lows[2] = {all(INFINITY), all(INFINITY)}, highs[2] = {all(-INFINITY), all(-INFINITY)};
    for (const BeamLayer *layer = beam->layers; layer < beam->layers + beam->layer_count; layer++) {
        EACH_PART (part) {
            Floats start = coordinate(&layer->start, axis, part);
            Floats ends[2] = {start, start + coordinate(&layer->way, axis, part)};
            _Pragma("GCC unroll 2") for (int end = 0; end < 2; end++)
            {
                lows[end] = pick(layer->lanes >> part, least(ends[end], lows[end]), lows[end]);
                highs[end] = pick(layer->lanes >> part, most(ends[end], highs[end]), highs[end]);
            }
        }
    }
    float low[2] = {-largest(-lows[0]), -largest(-lows[1])},
          high[2] = {largest(highs[0]), largest(highs[1])};
    add_crossing(walk, axis, high[0], high[1]);
    add_crossing(walk, 3 + axis, low[0], low[1]);
    for (int end = 0; end < 2; end++) {
        walk->centres[end][axis] = (low[end] + high[end]) / 2;
        walk->radii[end][axis] = (high[end] - low[end]) / 2 + SLACK;
    }
}

KERNEL static void trace(const BeamNode *root, Beam *beam, bool any)
{
    uint32_t lanes = 0;
    for (BeamLayer *layer = beam->layers; layer < beam->layers + beam->layer_count; layer++) {
        lanes |= layer->lanes;
        layer->stopped = 0;
        EACH_PART (part)
            store(&layer->reach[part], pick(layer->lanes >> part, all(1), all(-1)));
    }
    if (!lanes)
        return;
    Walk walk;
    walk.beam = beam;
    walk.reach_once_stopped = any ? -1 : 1;
    walk.furthest = 1;
    for (int axis = 0; axis < 3; axis++)
        fit_axis(&walk, axis);
    walk_node(&walk, root);
}
