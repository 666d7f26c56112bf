/* Each face has a grid of its own, stretched to fit it. So even where two faces sample one field
 * of light, the engine filters it differently on either side of their edge, and a seam shows
 * wherever the light changes quickly. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* Adjusts the encoded luxels beside each edge between coplanar faces until both sides agree, in
 * each plane that has a selected face. It writes only those luxels, which are the same ones every
 * time. False if cancelled. */
bool seams_mend(Bake *bake, const Selection *selection, const uint8_t *baked, uint8_t *mended);
