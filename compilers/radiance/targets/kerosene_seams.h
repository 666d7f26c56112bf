/* Each face has a grid of its own, stretched to fit it. So even where two faces sample one field
 * of light, the engine filters it differently on either side of their edge, and a seam shows
 * wherever the light changes quickly. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* Nudges the encoded luxels beside each edge between coplanar faces until both sides agree. */
void seams_mend(const Bake *bake, uint8_t *samples);
