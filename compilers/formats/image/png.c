#include "compilers/formats/image/png.h"

#include <png.h>

bool png_encode(Arena *arena, Image image, Bytes *out, Error *err)
{
    size_t count = (size_t)image.width * image.height;
    bool is_opaque = !image_has_holes(image);
    uint8_t *pixels = is_opaque ? arena_take(arena, count, 3) : (uint8_t *)image.texels;
    for (size_t i = 0; is_opaque && i < count; i++)
        memcpy(&pixels[3 * i], &image.texels[i], 3);

    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format = is_opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *file = arena_take(arena, size, 1);
    if (!png_image_write_to_memory(&png, file, &size, 0, pixels, 0, NULL))
        return error_set(err, ERROR_SERVER, "system", "cannot write a PNG: %s", png.message);
    *out = (Bytes){file, size};
    return true;
}

bool png_size(Bytes file, Image *out)
{
    Reader reader = {file};
    Bytes start = reader_bytes(&reader, 16);
    out->width = __builtin_bswap32(reader_u32(&reader));
    out->height = __builtin_bswap32(reader_u32(&reader));
    return !reader.overrun && png_sig_cmp(start.data, 0, 8) == 0;
}

static void take(png_structp png, png_bytep into, size_t size)
{
    Reader *reader = png_get_io_ptr(png);
    Bytes piece = reader_bytes(reader, size);
    if (reader->overrun)
        png_error(png, "it is cut short");
    if (piece.size)
        memcpy(into, piece.data, piece.size);
}

static void refuse(png_structp png, png_const_charp message)
{
    error_set(png_get_error_ptr(png), ERROR_INPUT, "bad_asset", "it is no whole PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static bool read_rows(png_structp png, png_infop info, Image out)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    /* Each chunk's CRC already vouches for the pixels, and text or a profile only costs memory. */
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (png_get_image_width(png, info) != out.width
        || png_get_image_height(png, info) != out.height)
        png_error(png, "its header is not first");
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (size_t row = 0; row < (size_t)passes * out.height; row++)
        png_read_row(png, (png_bytep)(out.texels + row % out.height * out.width), NULL);
    png_read_end(png, NULL);
    return true;
}

bool png_decode(Bytes file, Image out, Error *err)
{
    Reader reader = {file};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, refuse, ignore);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &reader, take);
    bool ok = info ? read_rows(png, info, out)
                   : error_set(err, ERROR_SERVER, "system", "cannot start libpng");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
