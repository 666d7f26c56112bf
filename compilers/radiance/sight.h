/* What the level's visibility says of where light can go. Without any, it can go everywhere. */
#pragma once
#include "compilers/model/visibility.h"
#include "compilers/radiance/occluders.h"

typedef struct {
    const Level *level;
    Visibility visibility;
    bool stops_at_liquids; /* as in 1996, though light does not */
    Box *seen_bounds;      /* of all that each cluster may see */
    Box *seen_sky;         /* and of the sky among that; empty if there is none */
} Sight;

Sight sight_of(Job *job, const Occluders *occluders, Visibility visibility);

/* NO_CLUSTER wherever visibility says nothing of light. */
static inline int32_t sight_cluster(const Sight *sight, uint32_t leaf_index)
{
    const Leaf *leaf = &sight->level->leaves.items[leaf_index];
    bool is_blind = sight->stops_at_liquids && (leaf->contents & MASK_LIQUID);
    return is_blind || !sight->visibility.cluster_count ? NO_CLUSTER : leaf->cluster;
}
