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

Bytes picture_as_tga(Arena *arena, Image image)
{
    enum { TRUE_COLOUR = 2, ALPHA_BITS = 8 };
    Buffer out = {.arena = arena};
    buffer_append(&out, (uint8_t[12]){[2] = TRUE_COLOUR}, 12);
    buffer_u16(&out, (uint16_t)image.width);
    buffer_u16(&out, (uint16_t)image.height);
    buffer_append(&out, (uint8_t[]){32, ALPHA_BITS}, 2);
    for (size_t row = image.height; row--;) {
        for (size_t column = 0; column < image.width; column++) {
            Texel texel = image.texels[row * image.width + column];
            buffer_append(&out, (uint8_t[]){texel.blue, texel.green, texel.red, texel.alpha}, 4);
        }
    }
    return buffer_bytes(&out);
}
