/* Which lights may matter where: those within reach, in a cluster that may be seen from there. */
#pragma once
#include "compilers/core/geometry/box_tree.h"
#include "compilers/radiance/bake/light_pvs.h"

typedef struct {
    const LightPvs *pvs;
    LightList lights;
    double least; /* a light that brings less than this is left out */
    IndexList suns, lamps;
    int32_t *clusters;      /* of each light */
    Box *reach_of_light;    /* not set for a sun */
    const BoxTree *reaches; /* of the lamps */
} LightIndex;

LightIndex light_index_of(Arena *arena, Pool *pool, const LightPvs *pvs, LightList lights,
                          double least);

/* Somewhere that takes light. */
typedef struct {
    Box bounds;
    bool is_flat; /* it faces as `plane` does, and none of it lies behind that */
    Plane plane;
    uint32_t cluster_count;
    int32_t clusters[MOST_SLOTS];
} Region;

/* Past MOST_SLOTS clusters, it counts as seeing everything. */
void region_add(Region *region, Vec3 point, int32_t cluster);

bool region_may_see_sky(const Region *region, const LightPvs *pvs);

typedef struct {
    uint32_t light;
    float peak; /* as from light_peak */
} Candidate;

typedef LIST(Candidate) CandidateList;

/* The lights that may bring something to the region: lamps in order, then suns in order. */
CandidateList light_index_find(Arena *scratch, const LightIndex *index, const Region *region);

/* Those of a region's candidates that are also candidates for a `part` of it. Only this step leaves
 * out a light tree's representative where its own patches are used instead. */
CandidateList light_index_narrow(Arena *scratch, const LightIndex *index, CandidateList candidates,
                                 const Region *part);
