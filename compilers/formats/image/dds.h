/* DirectDraw surfaces as games use them: DXT1, DXT3, DXT5, or plain with 24 or 32 bits. */
#pragma once
#include "compilers/formats/image/image.h"

static inline bool is_dds(Bytes file)
{
    return bytes_start_with(file, "DDS ");
}

/* Sets the size of the largest level, and if the image has texels, which must be of that size,
 * those too. Fails with the code "bad_asset". */
bool dds_decode(Bytes file, Image *image, Error *err);
