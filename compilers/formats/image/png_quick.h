/* The usual PNG, of 8-bit RGB or RGBA and not interlaced, decoded by libdeflate in half of
 * libpng's time. */
#pragma once
#include "compilers/formats/image/image.h"

/* `out` has the size that png_size gave, and gets its texels. False for any other PNG and for a
 * damaged one, which are for png_decode. */
bool png_quick_decode(Arena *arena, Bytes file, Image *out);
