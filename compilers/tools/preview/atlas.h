/* Packs tiles of light onto pages. A tile's styles lie side by side, and each has a border that
 * repeats its outer luxels, so that no filter reaches a neighbour. */
#pragma once
#include "compilers/tools/preview/tiles.h"

typedef LIST(Image) PageList;

/* Tells each tile where it lies. */
PageList atlas_pack(Arena *arena, Tile *tiles, size_t count);

/* From one style's luxel to the same luxel of the next. */
static inline uint32_t atlas_style_step(const Tile *tile)
{
    return tile->width + 2;
}
