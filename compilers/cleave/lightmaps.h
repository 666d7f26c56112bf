/* How many light samples each face gets. */
#pragma once
#include "compilers/model/findings.h"
#include "compilers/model/level.h"

/* Appends the polygon to `out`, cut so that no part needs more than 64 samples a side. */
void lightmaps_cut_to_size(Arena *arena, const Mapping *mapping, Winding winding, WindingList *out);

/* Gives every lit face its size. Where a section would overflow the engine's atlas, coarsens its
 * largest faces and warns; if even that cannot help, that is an error. */
void lightmaps_measure(Arena *arena, Level *level, Findings *findings);
