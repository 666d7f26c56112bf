/* The cheapest surface that parts some leaves from the void. */
#pragma once
#include "compilers/cleave/tree/space.h"

/* For each leaf, whether it is on the void's side. To cut a portal costs its entry in `areas`,
 * which is 0 if it is closed. To leave a leaf in the void costs its entry in `pulls`, which is
 * negative for one that would rather be there, and INFINITY for one that must be inside. */
const bool *leak_cut_find(Arena *arena, const Space *space, const double *areas,
                          const double *pulls);
