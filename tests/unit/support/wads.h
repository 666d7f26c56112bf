/* Small WADs and palettes, written by hand so that they test our reader. */
#pragma once
#include "base/bytes.h"

/* Index i is the colour (i, 0, 255 - i). */
void add_palette(Buffer *out);

/* One texture 16 high, whose upper half is index 200 and whose lower half is index 255. */
Bytes small_wad(Arena *arena, const char *magic, const char *name, uint32_t width);

/* A Half-Life model with one flat triangle, 40 units along X and Y. In body 1 it is half as large.
 * In skin 0 half of its texture is a hole, and in skin 1 none is. */
Bytes small_studio_model(Arena *arena);
