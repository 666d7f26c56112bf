/* The ray tracer: packets of rays against a bounding volume hierarchy (BVH) of convex polygons.
 *
 * The BVH is 16 wide and is built by the surface area heuristic (bvh.c). Each child of a node is
 * another node or one polygon, so a vector tests all the children of a node at once. Polygons are
 * not cut into triangles; a hit test is one plane and a 2D test for each edge.
 *
 * A ray packet is 16 rays, one in each lane. A lightmap's rays are coherent: they start close
 * together, and run parallel or toward one lamp. So the traversal (traversal.h) never tests a ray
 * against a box. It bounds all the rays of a group of packets by one shaft, the volume that is
 * swept from the box around their starts to the box around their ends, and takes that shaft down
 * the tree:
 *
 *       starts                                      ends
 *       +----+ - - - - - - - - - - - - - - - - - +--------+
 *       | .. |          [node]   /polygon/       | .  .   |
 *       +----+ - - - - - - - - - - - - - - - - - +--------+
 *                  [node]  outside the shaft: skipped for all rays by one test
 *
 * Only a polygon that the shaft touches meets the rays themselves, 16 at a time. Nodes are visited
 * nearest first, and the shaft is cut short at the furthest point that any ray can still reach.
 * Rays that diverge make a wide shaft that culls nothing, so trace those one by one, with
 * bvh_first_hit, which does an ordinary slab test on the 16 boxes of each node.
 *
 * A polygon stops rays from either side, and is grown by 0.01 units so that no ray slips between
 * two that meet. Any thread may trace. The tree does not depend on the thread count, and every
 * kernel does the same arithmetic, so all give the same bits. */
#pragma once
#include "compilers/core/geometry/pool.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/core/rays/lanes.h"

enum { NO_POLYGON = -1 };

/* Longer than any level is wide. */
static const double RAY_ENDLESS = 1 << 22;

typedef struct {
    Winding winding;
    bool filtered; /* stops only the rays whose filter says so, which costs a call */
} RayPolygon;

/* `polygon` is an index into the scene's polygons, and `point` is where the ray meets it. */
typedef bool RayFilter(const void *context, uint32_t polygon, Vec3 point);

/* All zeros is a rule under which every polygon stops every ray. */
typedef struct {
    RayFilter *stops;
    const void *context;
    bool only_filtered; /* pass through all other polygons */
} RayRule;

typedef struct {
    /* A ray runs from its start to its start plus its delta. Idle lanes hold any finite numbers. */
    Vec3Lanes start, delta;
    /* Set by bvh_first_hits for the rays that were stopped: at what share of delta, and by what. */
    float fraction[PACKET_LANES];
    int32_t polygon[PACKET_LANES];
    uint32_t lanes;   /* those that hold a ray */
    uint32_t stopped; /* the answer */
} RayPacket;

/* Packets that share one shaft. */
typedef struct {
    RayPacket *packets;
    uint32_t packet_count;
    RayRule rule;
} PacketGroup;

typedef struct {
    int32_t polygon; /* or NO_POLYGON */
    float distance;  /* the ray's length if it hit nothing */
} RayHit;

typedef struct BvhNode BvhNode;

typedef struct {
    const char *name;
    /* With `any`, a ray is done once something stops it, which need not be the first thing. */
    void (*trace)(const BvhNode *root, PacketGroup *group, bool any);
    RayHit (*trace_one)(const BvhNode *root, Vec3 start, Vec3 direction, double length);
} BvhKernel;

/* The first two are NULL where the CPU or the compiler lacks the instructions. */
const BvhKernel *bvh_kernel_avx512(void);
const BvhKernel *bvh_kernel_avx2(void);
const BvhKernel *bvh_kernel_portable(void);

typedef struct {
    const BvhNode *root;
    const BvhKernel *kernel;
} Bvh;

/* Lives in `memory`, and keeps no pointer into `polygons`. */
Bvh bvh_build(WorkerArenas *memory, Pool *pool, const RayPolygon *polygons, size_t count);

/* Shadow rays: sets each packet's `stopped`. */
static inline void bvh_any_hits(const Bvh *bvh, PacketGroup *group)
{
    bvh->kernel->trace(bvh->root, group, true);
}

/* Also finds the first thing that stops each ray. */
static inline void bvh_first_hits(const Bvh *bvh, PacketGroup *group)
{
    bvh->kernel->trace(bvh->root, group, false);
}

/* One ray, which every polygon stops. Its length and the distance count in multiples of
 * `direction`. */
static inline RayHit bvh_first_hit(const Bvh *bvh, Vec3 start, Vec3 direction, double length)
{
    return bvh->kernel->trace_one(bvh->root, start, direction, length);
}

/* Without the corners along its edges, which would slow every ray that comes near. */
Winding polygon_true_corners(Arena *arena, Winding winding);
