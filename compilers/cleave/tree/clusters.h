/* Open leaves gathered into clusters, and the portals between those. Leaves join only where their
 * union is convex, which gives visibility less to do and loses it no precision in kind. */
#pragma once
#include "compilers/cleave/tree/space.h"
#include "compilers/core/model/portals.h"

typedef struct {
    int32_t *of_leaf; /* NO_CLUSTER for a solid leaf */
    Portals portals;
} Clusters;

Clusters clusters_build(Arena *arena, const Space *space);
