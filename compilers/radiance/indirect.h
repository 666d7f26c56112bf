/* Light from the sky's glow and from other surfaces. Each pass gathers it at the sites, from what
 * the pass before left, and blends it out to the luxels. */
#pragma once
#include "compilers/radiance/bake.h"

uint32_t indirect_step_count(const Bake *bake);

/* Fills each luxel's `indirect`. */
void indirect_run(Bake *bake);
