/* The openings between clusters. */
#pragma once
#include "compilers/geometry/winding.h"

typedef struct {
    uint32_t clusters[2]; /* the winding's normal points into the first */
    Winding winding;
} Portal;

typedef struct {
    uint32_t cluster_count;
    LIST(Portal) portals;
} Portals;
