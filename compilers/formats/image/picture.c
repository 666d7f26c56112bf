#include "compilers/formats/image/picture.h"

#include "compilers/formats/image/dds.h"
#include "compilers/formats/image/jpeg.h"
#include "compilers/formats/image/png.h"

/* Built in, so that it holds one decoder only, and no task pays for loading it. */
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#include <stb/stb_image.h>
#include <webp/decode.h>

static bool is_webp(Bytes file)
{
    return bytes_start_with(file, "RIFF");
}

/* Deflate shrinks by at most 1,032, and a PNG's byte may be eight texels. A JPEG spends a bit on
 * each block of 64, and a TGA two bytes on a run of 128. A plain WebP takes no bits at all. */
static size_t most_texels_per_byte(Bytes file)
{
    if (is_webp(file))
        return SIZE_MAX;
    return png_size(file, &(Image){0}) ? 8 * 1032 : is_jpeg(file) ? 8 * 64 : 64;
}

/* stb_image asks for this much when it needs a byte. */
enum { READ_AHEAD_BYTES = 128 };

/* stb_image makes up what a file lacks, so it is watched for asking too much. */
static int take(void *file, char *into, int size)
{
    Reader *reader = file;
    bool reads_ahead =
        size == READ_AHEAD_BYTES && reader_left(reader) && reader_left(reader) < READ_AHEAD_BYTES;
    Bytes piece = reader_bytes(reader, reads_ahead ? reader_left(reader) : (size_t)size);
    memset(into, 0, (size_t)size);
    if (piece.size)
        memcpy(into, piece.data, piece.size);
    return (int)piece.size;
}

static void skip(void *file, int size)
{
    reader_bytes(file, (size_t)size);
}

static int is_at_end(void *file)
{
    return ((Reader *)file)->overrun || !reader_left(file);
}

bool picture_size(Bytes file, Image *out, Error *err)
{
    int width = 0, height = 0, channels;
    *out = (Image){0};
    if (is_jpeg(file) && !jpeg_decode(file, out, err))
        return false;
    if (is_dds(file) && !dds_decode(file, out, err))
        return false;
    if (!is_jpeg(file) && !is_dds(file) && !png_size(file, out)) {
        if (is_webp(file) ? !WebPGetInfo(file.data, file.size, &width, &height)
                          : !stbi_info_from_memory(
                              file.data, file.size < INT32_MAX ? (int)file.size : INT32_MAX, &width,
                              &height, &channels))
            return error_set(err, ERROR_INPUT, "bad_asset",
                             file.size
                                 ? "it is no PNG, JPEG, TGA, WebP or DDS, or its header is damaged"
                                 : "the file is empty");
        *out = (Image){(uint32_t)width, (uint32_t)height};
    }
    if (out->width - 1 >= PICTURE_MOST_SIDE || out->height - 1 >= PICTURE_MOST_SIDE)
        return error_set(err, ERROR_INPUT, "bad_asset",
                         "it is %u by %u, and a side must be from 1 to %d", out->width, out->height,
                         PICTURE_MOST_SIDE);
    return (size_t)out->width * out->height / most_texels_per_byte(file) <= file.size
           || error_set(err, ERROR_INPUT, "bad_asset",
                        "its header promises %u by %u, which its %zu bytes cannot hold", out->width,
                        out->height, file.size);
}

bool picture_decode(Arena *arena, Bytes file, Image *out, Error *err)
{
    if (!picture_size(file, out, err))
        return false;
    size_t count = (size_t)out->width * out->height;
    out->texels = arena_take(arena, count, sizeof(Texel));
    if (png_size(file, &(Image){0}))
        return png_decode(file, *out, err);
    if (is_jpeg(file))
        return jpeg_decode(file, out, err);
    if (is_dds(file))
        return dds_decode(file, out, err);
    if (is_webp(file))
        return WebPDecodeRGBAInto(file.data, file.size, (uint8_t *)out->texels,
                                  count * sizeof(Texel), (int)(out->width * sizeof(Texel)))
               || error_set(err, ERROR_INPUT, "bad_asset", "it is damaged, cut short or animated");
    Reader reader = {file};
    int width = 0, height = 0, channels;
    stbi_uc *texels = stbi_load_from_callbacks(&(stbi_io_callbacks){take, skip, is_at_end}, &reader,
                                               &width, &height, &channels, 4);
    bool ok = texels && !reader.overrun && width == (int)out->width && height == (int)out->height;
    if (ok)
        memcpy(out->texels, texels, count * sizeof(Texel));
    stbi_image_free(texels);
    return ok
           || error_set(err, ERROR_INPUT, "bad_asset", "it is %s",
                        reader.overrun ? "cut short"
                                       : "damaged, or a kind of TGA that kiln does not read");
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
