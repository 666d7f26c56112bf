/* The portals, laid out for the vector kernels. Each winding of the portal file becomes two one-way
 * portals, one out of each of its clusters. Those that leave a cluster are stored in blocks of
 * LANES, and portal p is lane `p % LANES` of block `p / LANES`. */
#pragma once
#include "compilers/core/geometry/pool.h"
#include "compilers/core/model/portals.h"
#include "compilers/umbra/kernels.h"

/* Some of the portals that leave one cluster. Each normal points the way its portal leads. */
typedef struct {
    PortalBoxes boxes;
    uint32_t to[LANES];
    uint32_t sides[LANES];   /* twice the winding's number; plus 1 if it looks the other way */
    uint8_t used, irregular; /* bit sets of lanes; the second, those that do not fill their box */
} PortalBlock;

typedef struct {
    PortalBlock *blocks;
    uint32_t *first_block; /* for each cluster and one more */
    Polygon *outlines;     /* of each winding, relative to the centre of its box */
    uint32_t *of_side;     /* the portal for each value of `sides` */
    uint32_t winding_count, cluster_count;
    size_t words; /* in a set of clusters */
    const Kernels *kernels;
} PortalGraph;

/* Keeps no pointer into `portals`. One with too many corners for the kernels is replaced by a
 * simpler one around it. */
PortalGraph portal_graph_build(Arena *arena, Pool *pool, const Kernels *kernels,
                               const Portals *portals);

static inline uint32_t portal_target(const PortalGraph *graph, uint32_t portal)
{
    return graph->blocks[portal / LANES].to[portal % LANES];
}

static inline uint32_t portal_side(const PortalGraph *graph, uint32_t portal)
{
    return graph->blocks[portal / LANES].sides[portal % LANES];
}

static inline uint32_t portal_reverse(const PortalGraph *graph, uint32_t portal)
{
    return graph->of_side[portal_side(graph, portal) ^ 1];
}

/* A float holds the difference of two centres exactly. */
static inline Float3 portal_centre(const PortalGraph *graph, uint32_t portal)
{
    const PortalBoxes *boxes = &graph->blocks[portal / LANES].boxes;
    return float3_of_lane(boxes->centre, portal % LANES);
}

/* The part of the portal that is inside the separating planes, counted from `origin`. False if none
 * is. */
static inline bool portal_clip(const PortalGraph *graph, uint32_t portal, Float3 origin,
                               const Separators *separators, Polygon *out)
{
    const PortalBoxes *boxes = &graph->blocks[portal / LANES].boxes;
    uint32_t side = portal_side(graph, portal);
    Float3 shift = float3_sub(portal_centre(graph, portal), origin),
           normal = float3_of_lane(boxes->normal, portal % LANES);
    out->plane = (FloatPlane){normal, float3_dot(normal, shift) + boxes->offset[portal % LANES]};
    out->turn = 1 - 2 * (float)(side & 1);
    return graph->kernels->keep_within(out, &graph->outlines[side / 2], &shift, separators);
}

/* All the lines through the portal, counted from its centre. */
static inline void portal_frustum(const PortalGraph *graph, uint32_t portal, Frustum *out)
{
    out->separators.count = 0;
    portal_clip(graph, portal, portal_centre(graph, portal), &out->separators, &out->pass);
}

/* Takes the lowest lane out of a bit set that is not empty. */
static inline uint32_t lanes_take(unsigned *lanes)
{
    uint32_t lane = (uint32_t)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}
