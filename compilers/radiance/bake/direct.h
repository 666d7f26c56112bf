/* Light that comes straight from its source. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* Replaces all light of the selected blocks, indirect light too, by their direct light. False if
 * cancelled; each batch then has either its old light or its new. */
bool direct_run(Bake *bake, const Selection *selection);

/* For `bake->index`. */
LightIndex direct_index_of(Arena *arena, const Bake *bake, LightList lights);

/* Appends boxes that hold every place whose direct light differs between the bake's lighting and
 * this other. False if that may be anywhere. */
bool direct_bound_changes(Arena *arena, const Bake *bake, const Lighting *lighting,
                          const LightIndex *index, BoxList *boxes);
