/* TGA, JPEG and PNG files. Only this module sees stb_image. */
#pragma once
#include "compilers/formats/image.h"

enum { PICTURE_MOST_SIDE = 8192 };

/* The bytes decide the format. Fails with the code "broken_material". Safe on any thread. */
bool picture_decode(Arena *arena, Bytes file, Image *out, Error *err);

/* The one form that all of Quake 3's engines read with alpha: not compressed, from the bottom up.
 */
Bytes picture_as_tga(Arena *arena, Image image);
