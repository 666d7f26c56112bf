/* PNG files, through libpng. */
#pragma once
#include "compilers/formats/image/image.h"

/* Alpha is left out if every texel is opaque. */
bool png_encode(Arena *arena, Image image, Bytes *out, Error *err);

/* False if the file does not start as a PNG does. */
bool png_size(Bytes file, Image *out);

/* Into an image of that size. Stored values are kept, whatever gamma the file names, as games keep
 * them. Fails with the code "bad_asset". */
bool png_decode(Bytes file, Image out, Error *err);
