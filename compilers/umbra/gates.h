/* The portal graph as sight passes through it: each portal is two one-way gates. They lie in blocks
 * for the kernels, and gate g is lane `g % LANES` of block `g / LANES`. */
#pragma once
#include "compilers/geometry/kernels.h"
#include "compilers/geometry/pool.h"
#include "compilers/model/portals.h"

/* Some of the gates that leave one cluster. Each pane looks the way its gate leads. */
typedef struct {
    Panes panes;
    uint32_t to[LANES];
    uint32_t sides[LANES];   /* twice the portal's number; plus 1 if it looks the other way */
    uint8_t used, irregular; /* bit sets of lanes; the second, those that do not fill their box */
} GateBlock;

typedef struct {
    GateBlock *blocks;
    uint32_t *first_block; /* for each cluster and one more */
    Polygon *outlines;     /* of each portal, about the centre of its panes */
    uint32_t *of_side;     /* the gate for each value of `sides` */
    uint32_t portal_count, cluster_count;
    size_t words; /* in a set of clusters */
    const Kernels *kernels;
} Gates;

/* Keeps no pointer into `portals`. One with too many corners for the kernels is replaced by a
 * simpler one around it. */
Gates gates_build(Arena *arena, Pool *pool, const Kernels *kernels, const Portals *portals);

static inline uint32_t gate_target(const Gates *gates, uint32_t gate)
{
    return gates->blocks[gate / LANES].to[gate % LANES];
}

static inline uint32_t gate_side(const Gates *gates, uint32_t gate)
{
    return gates->blocks[gate / LANES].sides[gate % LANES];
}

static inline uint32_t gate_reverse(const Gates *gates, uint32_t gate)
{
    return gates->of_side[gate_side(gates, gate) ^ 1];
}

/* A float holds the difference of two centres exactly. */
static inline Float3 gate_centre(const Gates *gates, uint32_t gate)
{
    const Panes *panes = &gates->blocks[gate / LANES].panes;
    return float3_of_lane(panes->centre, gate % LANES);
}

/* The part of the gate that is inside the fence, counted from `origin`. False if none is. */
static inline bool gate_within(const Gates *gates, uint32_t gate, Float3 origin, const Fence *fence,
                               Polygon *out)
{
    const Panes *panes = &gates->blocks[gate / LANES].panes;
    uint32_t side = gate_side(gates, gate);
    Float3 shift = float3_sub(gate_centre(gates, gate), origin),
           normal = float3_of_lane(panes->normal, gate % LANES);
    out->plane = (FloatPlane){normal, float3_dot(normal, shift) + panes->offset[gate % LANES]};
    out->turn = 1 - 2 * (float)(side & 1);
    return gates->kernels->keep_within(out, &gates->outlines[side / 2], &shift, fence);
}

/* All the lines through the gate, counted from its centre. */
static inline void gate_beam(const Gates *gates, uint32_t gate, Beam *out)
{
    out->fence.count = 0;
    gate_within(gates, gate, gate_centre(gates, gate), &out->fence, &out->pass);
}

/* Takes the lowest lane out of a bit set that is not empty. */
static inline uint32_t lanes_take(unsigned *lanes)
{
    uint32_t lane = (uint32_t)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}
