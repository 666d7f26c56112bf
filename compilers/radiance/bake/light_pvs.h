/* What the level's visibility says of where light can go. Without any, it can go everywhere. */
#pragma once
#include "compilers/core/model/visibility.h"
#include "compilers/radiance/lights/occluders.h"

typedef struct {
    const Level *level;
    Visibility visibility;
    bool stops_at_liquids; /* as in 1996, though light does not */
    Box *seen_bounds;      /* of all that each cluster may see */
    Box *seen_sky;         /* and of the sky among that; empty if there is none */
} LightPvs;

LightPvs light_pvs_of(Job *job, const Occluders *occluders, Visibility visibility);

/* NO_CLUSTER wherever visibility says nothing of light. */
static inline int32_t light_pvs_cluster(const LightPvs *pvs, uint32_t leaf_index)
{
    const Leaf *leaf = &pvs->level->leaves.items[leaf_index];
    bool is_blind = pvs->stops_at_liquids && (leaf->contents & MASK_LIQUID);
    return is_blind || !pvs->visibility.cluster_count ? NO_CLUSTER : leaf->cluster;
}
