#include "compilers/formats/picture.h"

#include <limits.h>

/* Built in, so that it holds three decoders only, and no task pays for loading it. */
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MAX_DIMENSIONS PICTURE_MOST_SIDE
#include <stb/stb_image.h>

bool picture_decode(Arena *arena, Bytes file, Image *out, Error *err)
{
    int width = 0, height = 0, channels;
    stbi_uc *texels = stbi_load_from_memory(
        file.data, file.size < INT_MAX ? (int)file.size : INT_MAX, &width, &height, &channels, 4);
    bool ok = texels && width > 0 && height > 0;
    if (ok)
        *out = (Image){(uint32_t)width, (uint32_t)height,
                       arena_copy(arena, texels, (size_t)width * (size_t)height, sizeof(Texel))};
    stbi_image_free(texels);
    return ok
           || error_set(err, ERROR_INPUT, "broken_material",
                        "it is no whole TGA, JPEG or PNG of at most %d texels a side",
                        PICTURE_MOST_SIDE);
}
