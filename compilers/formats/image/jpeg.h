/* JPEG files, through libjpeg-turbo. Debian 12's stb_image writes out of bounds on a damaged one.
 */
#pragma once
#include "compilers/formats/image/image.h"

static inline bool is_jpeg(Bytes file)
{
    return bytes_start_with(file, "\xFF\xD8");
}

/* Sets the image's size, and if it has texels, which must be of that size, those too. Fails with
 * the code "bad_asset". */
bool jpeg_decode(Bytes file, Image *image, Error *err);
