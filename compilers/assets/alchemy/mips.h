/* The smaller levels of a texture. */
#pragma once
#include "compilers/formats/kerosene/ktex.h"

/* Fills in `levels` - 1 levels after the first, which `pixels` holds. Colours are averaged as light
 * and by their alpha, so that far walls keep their brightness and holes do not bleed. Normals come
 * out as unit vectors again. */
void mips_fill(const Ktex *texture, uint32_t flags, uint32_t levels, uint8_t *pixels);
