/* The hole through which a level leaks. */
#pragma once
#include "compilers/cleave/tree/flood.h"

typedef struct {
    Space space; /* a tree of the level whose portals span the hole */
    Flood flood;
    WindingList cut;     /* all portals that part the level from the void */
    WindingList portals; /* the gap, and the others of those that join it */
    Winding gap;         /* the widest */
    uint32_t leaf;       /* on either side of the gap */
} LeakHole;

/* `facets` are those that `space` was built from, and its flood must have a leaking seed. */
LeakHole leak_hole_find(const Scene *scene, Arena *arena, FacetList facets, const Space *space,
                        const Flood *flood);
