/* Which open leaves the entities can reach, and which the void can. */
#pragma once
#include "compilers/cleave/tree/space.h"

#define NO_LEAF UINT32_MAX

typedef struct {
    bool *outside;         /* for each leaf: it is joined to the void */
    bool *inside;          /* for each leaf: it is joined to an entity */
    uint32_t *seed_leaves; /* for each of the scene's seeds; NO_LEAF if it floods nothing */
    uint32_t sealed_seeds, leaking_seeds;
} Flood;

Flood flood_space(const Scene *scene, Arena *arena, const Space *space);

/* Cracks between brushes that all but touch let nothing through. */
bool flood_passes(const Space *space, const LeafPortal *portal);
