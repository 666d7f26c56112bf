/* TGA, JPEG, PNG, WebP and DDS files. Only this module sees stb_image and libwebp. */
#pragma once
#include "compilers/formats/image/image.h"

enum { PICTURE_MOST_SIDE = 8192 };

/* The bytes decide the format. Both fail with the code "bad_asset", and are safe on any thread. */
bool picture_decode(Arena *arena, Bytes file, Image *out, Error *err);

/* From the header alone, so `texels` is not set. It refuses a size that the file cannot hold. */
bool picture_size(Bytes file, Image *out, Error *err);

/* The one form that all of Quake 3's engines read with alpha: not compressed, from the bottom up.
 */
Bytes picture_as_tga(Arena *arena, Image image);
