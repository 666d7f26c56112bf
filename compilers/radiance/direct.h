/* Light that comes straight from its source, the dirt that dims it, and the minimum light. */
#pragma once
#include "compilers/radiance/bake.h"

/* One step. Fills `bake->extra`, and all of `bake->light` but `indirect`. */
void direct_run(Bake *bake);

/* The share of light that dirt leaves. */
static inline double dirt_factor(Dirt dirt, double occlusion)
{
    if (dirt.scale <= 0 || occlusion <= 0)
        return 1;
    return 1 - smaller(dirt.scale * (dirt.gain == 1 ? occlusion : pow(occlusion, dirt.gain)), 1);
}
