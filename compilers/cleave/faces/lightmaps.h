/* How many light samples each face gets. */
#pragma once
#include "compilers/core/model/findings.h"
#include "compilers/core/model/target.h"

/* Appends the polygon to `out`, cut so that no part needs more samples a side than the format's
 * engines take: 64 in Kerosene, and 17 in Quake. */
void lightmaps_cut_to_size(Arena *arena, LevelFormat format, const Mapping *mapping,
                           Winding winding, WindingList *out);

/* Gives every lit face its size. Where a section would overflow the engine's atlas, coarsens its
 * largest faces and warns; if even that cannot help, that is an error. */
void lightmaps_measure(Arena *arena, Level *level, Findings *findings);
