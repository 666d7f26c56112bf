/* Evens out the error of gathered light between neighbouring luxels. No luxel moves by more than
 * its own likely error, so the true edges of indirect light stay. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* The indirect light of that style for each placed luxel of the face; NULL if none has any. */
const Vec3f *denoised_light(Arena *scratch, const Bake *bake, const Lightmap *lightmap,
                            uint8_t style);
