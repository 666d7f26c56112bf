/* The traversal of the BVH by a shaft (see rays.h), written once for vectors of any width. A
 * kernel's file defines these, and then includes this:
 *
 *   KERNEL         the attributes of every function
 *   Floats, WIDTH  a vector, and how many floats it has
 *   least(a, b)    a < b ? a : b in each lane, and most(a, b) likewise
 *   at_most(a, b)  a bit for each lane in which a <= b
 *   pick(bits, a, b)  a in the lanes of `bits`, and b in the others
 *   largest(a)     the largest of its lanes */
#pragma once
#include "compilers/core/rays/bvh_node.h"

#include <string.h>

#define EACH_PART(part) \
    _Pragma("GCC unroll 4") for (int part = 0; (part) < PACKET_LANES; (part) += WIDTH)

/* Stands in for no movement along an axis, so that slab tests can divide by it. */
static const float LEAST_MOVE = 1e-12F;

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

/* The shaft's cross-section at a fraction t of its length is a box: the linear blend of the box
 * around the starts and the box around the ends. Each of its six sides moves linearly with t, and
 * crosses the opposite side of a child's box at one t. That is an entry or an exit, as in the slab
 * test of a single ray. */
typedef struct {
    float start, per_unit;
    float if_entry; /* +infinity if the crossing is an entry, and -infinity if an exit */
} Slab;

typedef struct {
    PacketGroup *group;
    float reach_once_stopped; /* at most: below 0 if any hit will do */
    float furthest;           /* that any ray still reaches; below 0 when all are done */
    Slab slabs[6];
    float centres[2][3], radii[2][3]; /* of the boxes round the starts and the ends */
} Traversal;

KERNEL static inline uint32_t boxes_met(const Traversal *traversal, const BvhNode *node,
                                        float *entered)
{
    uint32_t met = 0;
    EACH_PART (part) {
        Floats enters = all(0), leaves = all(traversal->furthest);
        _Pragma("GCC unroll 6") for (int i = 0; i < 6; i++)
        {
            Slab slab = traversal->slabs[i];
            Floats at = (load(&node->sides[i][part]) - slab.start) * slab.per_unit;
            enters = most(least(at, all(slab.if_entry)), enters);
            leaves = least(most(at, all(slab.if_entry)), leaves);
        }
        store(&entered[part], enters);
        met |= at_most(enters, leaves) << part;
    }
    return met;
}

/* Those that have the whole shaft on one side, as the face that it starts from does. */
KERNEL static inline uint32_t planes_missed(const Traversal *traversal, const BvhNode *node)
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
                heights[end] += normal * traversal->centres[end][axis];
                slacks[end] += size * traversal->radii[end][axis];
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

KERNEL static inline Floats past(const BvhEdge *edge, Floats u, Floats v)
{
    return u * edge->a + (v * edge->b - edge->limit);
}

/* The rays that meet the polygon within their reach, and where. */
KERNEL static inline uint32_t rays_meeting(const BvhNode *node, int child, const RayPacket *packet,
                                           float *shares)
{
    const BvhPolygon *polygon = node->children[child];
    float x = node->planes[0][child], y = node->planes[1][child], z = node->planes[2][child];
    uint32_t met = 0;
    EACH_PART (part) {
        const Vec3Lanes *start = &packet->start, *delta = &packet->delta;
        Floats depth =
            node->planes[3][child]
            - (load(&start->x[part]) * x + load(&start->y[part]) * y + load(&start->z[part]) * z);
        Floats share =
            depth
            / (load(&delta->x[part]) * x + load(&delta->y[part]) * y + load(&delta->z[part]) * z);
        Floats u = coordinate(start, polygon->u_axis, part)
                   + coordinate(delta, polygon->u_axis, part) * share;
        Floats v = coordinate(start, polygon->v_axis, part)
                   + coordinate(delta, polygon->v_axis, part) * share;
        Floats outside = -share;
        const BvhEdge *edge = polygon->edges;
        do {
            Floats one = most(past(&edge[0], u, v), past(&edge[1], u, v));
            Floats other = most(past(&edge[2], u, v), past(&edge[3], u, v));
            outside = most(most(one, other), outside);
        } while ((edge += EDGE_RUN) < polygon->edges + polygon->edge_count);
        store(&shares[part], share);
        met |= (at_most(outside, all(0)) & at_most(share, load(&packet->fraction[part]))) << part;
    }
    return met;
}

KERNEL __attribute__((noinline)) static uint32_t
rays_kept_by_rule(const RayRule *rule, uint32_t polygon, const RayPacket *packet,
                  const float *shares, uint32_t met)
{
    EACH_SLOT (lane, rule->stops ? met : 0) {
        Vec3 point = vec3_along(lanes_get(&packet->start, lane), lanes_get(&packet->delta, lane),
                                shares[lane]);
        met &= ~((uint32_t)!rule->stops(rule->context, polygon, point) << lane);
    }
    return met;
}

KERNEL static inline void meet_polygon(const Traversal *traversal, const BvhNode *node, int child,
                                       RayPacket *packet)
{
    const uint32_t *index = &((const BvhPolygon *)node->children[child])->index;
    float shares[PACKET_LANES], index_bits;
    memcpy(&index_bits, index, sizeof index_bits);
    uint32_t met = rays_meeting(node, child, packet, shares);
    if (__builtin_expect(node->filtered >> child & 1, 0))
        met = rays_kept_by_rule(&traversal->group->rule, *index, packet, shares, met);
    packet->stopped |= met;
    EACH_PART (part) {
        Floats reach = least(load(&shares[part]), all(traversal->reach_once_stopped));
        store(&packet->fraction[part], pick(met >> part, reach, load(&packet->fraction[part])));
        store(&packet->polygon[part],
              pick(met >> part, all(index_bits), load(&packet->polygon[part])));
    }
}

KERNEL static inline void meet_polygons(Traversal *traversal, const BvhNode *node,
                                        uint32_t polygons)
{
    const PacketGroup *group = traversal->group;
    Floats furthest = all(-1);
    for (RayPacket *packet = group->packets; packet < group->packets + group->packet_count;
         packet++) {
        EACH_SLOT (child, polygons)
            meet_polygon(traversal, node, (int)child, packet);
        EACH_PART (part)
            furthest = most(load(&packet->fraction[part]), furthest);
    }
    traversal->furthest = largest(furthest);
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

KERNEL static inline uint32_t entered_before(const float *entered, float limit)
{
    uint32_t children = 0;
    EACH_PART (part)
        children |= at_most(load(&entered[part]), all(limit)) << part;
    return children;
}

KERNEL static void visit_node(Traversal *traversal, const BvhNode *node)
{
    _Alignas(64) float entered[NODE_CHILDREN];
    uint32_t children =
        boxes_met(traversal, node, entered)
        & (traversal->group->rule.only_filtered ? node->filtered : node->nodes | node->polygons);
    if (children & node->polygons)
        children &= node->nodes | ~planes_missed(traversal, node);
    if (children & node->polygons)
        meet_polygons(traversal, node, children & node->polygons);
    children &= node->nodes;
    while ((children &= entered_before(entered, traversal->furthest))) {
        int child = nearest_child(entered, children);
        children &= ~(1U << child);
        visit_node(traversal, node->children[child]);
    }
}

KERNEL static inline void add_slab(Traversal *traversal, int side, float from, float to)
{
    float move = to == from ? LEAST_MOVE : to - from;
    bool is_entry = (side < 3) == (move > 0);
    traversal->slabs[side] = (Slab){from, 1 / move, is_entry ? INFINITY : -INFINITY};
}

KERNEL static inline void fit_axis(Traversal *traversal, int axis)
{
    /* For the rounding of heights over planes. */
    static const float SLACK = 0.005F;
    const PacketGroup *group = traversal->group;
    Floats lows[2] = {all(INFINITY), all(INFINITY)}, highs[2] = {all(-INFINITY), all(-INFINITY)};
    for (const RayPacket *packet = group->packets; packet < group->packets + group->packet_count;
         packet++) {
        EACH_PART (part) {
            Floats start = coordinate(&packet->start, axis, part);
            Floats ends[2] = {start, start + coordinate(&packet->delta, axis, part)};
            _Pragma("GCC unroll 2") for (int end = 0; end < 2; end++)
            {
                lows[end] = pick(packet->lanes >> part, least(ends[end], lows[end]), lows[end]);
                highs[end] = pick(packet->lanes >> part, most(ends[end], highs[end]), highs[end]);
            }
        }
    }
    float low[2] = {-largest(-lows[0]), -largest(-lows[1])},
          high[2] = {largest(highs[0]), largest(highs[1])};
    add_slab(traversal, axis, high[0], high[1]);
    add_slab(traversal, 3 + axis, low[0], low[1]);
    for (int end = 0; end < 2; end++) {
        traversal->centres[end][axis] = (low[end] + high[end]) / 2;
        traversal->radii[end][axis] = (high[end] - low[end]) / 2 + SLACK;
    }
}

KERNEL static void trace(const BvhNode *root, PacketGroup *group, bool any)
{
    uint32_t lanes = 0;
    for (RayPacket *packet = group->packets; packet < group->packets + group->packet_count;
         packet++) {
        lanes |= packet->lanes;
        packet->stopped = 0;
        EACH_PART (part)
            store(&packet->fraction[part], pick(packet->lanes >> part, all(1), all(-1)));
    }
    if (!lanes)
        return;
    Traversal traversal;
    traversal.group = group;
    traversal.reach_once_stopped = any ? -1 : 1;
    traversal.furthest = 1;
    for (int axis = 0; axis < 3; axis++)
        fit_axis(&traversal, axis);
    visit_node(&traversal, root);
}

typedef struct {
    float start[3], direction[3], per_unit[3];
    int near[3], far[3]; /* the rows of a node's `sides` by which it enters and leaves a box */
    RayHit hit;          /* the nearest so far */
} SingleRay;

KERNEL static inline void meet_single_ray(SingleRay *ray, const BvhNode *node, uint64_t child)
{
    float depth = node->planes[3][child], speed = 0;
    for (int axis = 0; axis < 3; axis++) {
        depth -= node->planes[axis][child] * ray->start[axis];
        speed += node->planes[axis][child] * ray->direction[axis];
    }
    float distance = depth / speed;
    if (!(distance >= 0 && distance <= ray->hit.distance))
        return;
    const BvhPolygon *polygon = node->children[child];
    float u = ray->start[polygon->u_axis] + ray->direction[polygon->u_axis] * distance;
    float v = ray->start[polygon->v_axis] + ray->direction[polygon->v_axis] * distance;
    bool is_inside = true;
    for (const BvhEdge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count; edge++)
        is_inside &= u * edge->a + v * edge->b <= edge->limit;
    if (is_inside)
        ray->hit = (RayHit){(int32_t)polygon->index, distance};
}

KERNEL static void visit_with_single_ray(SingleRay *ray, const BvhNode *node)
{
    _Alignas(64) float entered[NODE_CHILDREN];
    uint32_t children = 0;
    EACH_PART (part) {
        Floats enters = all(0), leaves = all(ray->hit.distance);
        _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++)
        {
            Floats near = load(&node->sides[ray->near[axis]][part]) - ray->start[axis];
            Floats far = load(&node->sides[ray->far[axis]][part]) - ray->start[axis];
            enters = most(near * ray->per_unit[axis], enters);
            leaves = least(far * ray->per_unit[axis], leaves);
        }
        store(&entered[part], enters);
        children |= at_most(enters, leaves) << part;
    }
    EACH_SLOT (child, children & node->polygons)
        meet_single_ray(ray, node, child);
    children &= node->nodes;
    while ((children &= entered_before(entered, ray->hit.distance))) {
        int child = nearest_child(entered, children);
        children &= ~(1U << child);
        visit_with_single_ray(ray, node->children[child]);
    }
}

KERNEL static RayHit trace_one(const BvhNode *root, Vec3 start, Vec3 direction, double length)
{
    SingleRay ray = {.hit = {NO_POLYGON, (float)length}};
    for (int axis = 0; axis < 3; axis++) {
        float move = ray.direction[axis] = (float)direction.at[axis];
        ray.start[axis] = (float)start.at[axis];
        ray.per_unit[axis] = 1 / (fabsf(move) < LEAST_MOVE ? LEAST_MOVE : move);
        ray.near[axis] = ray.per_unit[axis] > 0 ? axis : 3 + axis;
        ray.far[axis] = ray.per_unit[axis] > 0 ? 3 + axis : axis;
    }
    visit_with_single_ray(&ray, root);
    return ray.hit;
}
