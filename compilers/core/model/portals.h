/* The openings between clusters. */
#pragma once
#include "compilers/core/geometry/winding.h"

typedef struct {
    uint32_t clusters[2]; /* the winding's normal points into the first */
    Winding winding;
} Portal;

typedef struct {
    uint32_t cluster_count;
    LIST(Portal) portals;
    /* In Quake's formats: the cluster of leaf k + 1. Empty if that is k. */
    IndexList leaf_clusters;
} Portals;
