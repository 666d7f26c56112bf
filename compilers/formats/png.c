#include "compilers/formats/png.h"

#include <png.h>

bool png_encode(Arena *arena, Image image, Bytes *out, Error *err)
{
    size_t count = (size_t)image.width * image.height;
    uint8_t *pixels = arena_take(arena, count, 3);
    for (size_t i = 0; i < count; i++)
        memcpy(&pixels[3 * i], &image.texels[i], 3);

    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *file = arena_take(arena, size, 1);
    if (!png_image_write_to_memory(&png, file, &size, 0, pixels, 0, NULL))
        return error_set(err, ERROR_SERVER, "system", "cannot write a PNG: %s", png.message);
    *out = (Bytes){file, size};
    return true;
}
