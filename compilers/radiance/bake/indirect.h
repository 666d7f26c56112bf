/* Light from the sky's glow and from other surfaces. Each pass gathers it at every luxel, from
 * what the pass before left. */
#pragma once
#include "compilers/radiance/bake/bake.h"

uint32_t indirect_step_count(const Bake *bake);

/* Gives the batches their indirect terms, and sets `bake->indirect`, which lives in `arena`. */
void indirect_run(Arena *arena, Bake *bake);
