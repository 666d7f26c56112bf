/* Filters over one face's grid of luxels. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* The indirect light of that style for each placed luxel of the face; NULL if none has any. It is
 * blurred, but no luxel moves by more than its estimated error along either axis, so real edges of
 * indirect light stay. */
const Vec3f *denoised_light(Arena *scratch, const Bake *bake, const Lightmap *lightmap,
                            uint8_t style);

/* The direct light of that style for each placed luxel of the face, as a mean over a box of
 * `luxel_width`; NULL if the settings have none. As in SDHLT, a sample that had to move counts only
 * where the box holds no other. So a luxel past an edge has the light of the last one before it. */
const Vec3f *averaged_light(Arena *scratch, const Bake *bake, const Lightmap *lightmap,
                            uint8_t style);

size_t placed_count(const Bake *bake, const Lightmap *lightmap);

/* Gives each luxel of the face that is not placed the mean of its nearest placed ones. With an
 * `interior` colour, those that no placed luxel is filtered with take that. */
void fill_gaps(Arena *scratch, const Bake *bake, const Lightmap *lightmap, const Vec3 *interior,
               Vec3f *colours);
