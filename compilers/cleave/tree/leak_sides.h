/* Which leaves of a leaking level its author meant to be inside. */
#pragma once
#include "compilers/cleave/tree/flood.h"

/* For each leaf, whether it is on the void's side. The flood must have a leaking seed, and no such
 * seed is on that side. */
const bool *leak_sides_find(const Scene *scene, Arena *arena, const Space *space,
                            const Flood *flood);
