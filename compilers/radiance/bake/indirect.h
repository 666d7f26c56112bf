/* Light from the sky's glow and from other surfaces. Each pass gathers it at every luxel, from
 * what the pass before left. */
#pragma once
#include "compilers/radiance/bake/bake.h"

uint32_t indirect_pass_count(const Bake *bake);

/* Replaces the indirect light of the selected blocks, and `bake->indirect`. False if cancelled,
 * which leaves the blocks with the light of fewer passes, and `bake->indirect` as it was. */
bool indirect_run(Bake *bake, const Selection *selection);

/* Frees `bake->indirect`. */
void indirect_forget(Bake *bake);
