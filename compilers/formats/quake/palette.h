/* From a picture's colours to a palette's. */
#pragma once
#include "compilers/formats/image/image.h"

/* 256 RGB colours, of which the first `count` are chosen for the texels whose alpha is at least
 * `least_alpha`. The rest are pure blue, which Half-Life's tools show for a hole. */
const uint8_t *palette_choose(Arena *arena, Image image, uint32_t count, uint8_t least_alpha);

/* Remembers its answers, for colours that agree in their top six bits. */
typedef struct {
    const uint8_t *palette;
    uint32_t count;
    uint8_t *known; /* the index plus one */
} Matcher;

/* Matches to the first `count` colours, which must be fewer than 256. */
Matcher matcher_of(Arena *arena, const uint8_t *palette, uint32_t count);
uint8_t matcher_nearest(Matcher *matcher, Texel texel);
