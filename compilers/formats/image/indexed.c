#include "compilers/formats/image/indexed.h"

#include "compilers/formats/image/picture.h"

enum { PCX_TAG = 10, PCX_HEADER_BYTES = 128, PCX_RUN = 0xC0, PCX_LONGEST_RUN = 63 };

static bool refuse(Error *err, const char *why)
{
    return error_set(err, ERROR_INPUT, "bad_asset", "%s", why);
}

static bool is_bmp(Bytes file)
{
    return bytes_start_with(file, "BM");
}

/* A TGA may start with that tag too, but then has no run-length flag of 1 after a version. */
bool is_indexed_image(Bytes file)
{
    return is_bmp(file)
           || (file.size >= 3 && file.data[0] == PCX_TAG && file.data[1] >= 2 && file.data[2] == 1);
}

/* `room` is how many texels the rest of the file can hold. */
static bool make_room(Arena *arena, IndexedImage *out, size_t room, Error *err)
{
    if (out->width - 1 >= PICTURE_MOST_SIDE || out->height - 1 >= PICTURE_MOST_SIDE)
        return error_set(err, ERROR_INPUT, "bad_asset", "a side must be from 1 to %d",
                         PICTURE_MOST_SIDE);
    if ((size_t)out->width * out->height > room)
        return refuse(err, "it is cut short");
    out->indices = NEW(arena, uint8_t, (size_t)out->width * out->height);
    return true;
}

static bool decode_pcx(Arena *arena, Bytes file, IndexedImage *out, Error *err)
{
    Reader reader = {file}, header = {reader_bytes(&reader, PCX_HEADER_BYTES)};
    if (reader.overrun)
        return refuse(err, "it is cut short");
    reader_bytes(&header, 4);
    uint32_t left = reader_u16(&header), top = reader_u16(&header);
    out->width = reader_u16(&header) - left + 1;
    out->height = reader_u16(&header) - top + 1;
    size_t stride = file.data[66] | (size_t)file.data[67] << 8;
    if (file.data[3] != 8 || file.data[65] != 1 || stride < out->width)
        return refuse(err, "a PCX must have 256 colours");
    if (!make_room(arena, out, reader_left(&reader) * PCX_LONGEST_RUN, err))
        return false;
    for (size_t at = 0, end = stride * out->height; at < end && !reader.overrun;) {
        uint8_t code = reader_u8(&reader), value = code < PCX_RUN ? code : reader_u8(&reader);
        for (int run = code < PCX_RUN ? 1 : code - PCX_RUN; run && at < end; run--, at++)
            if (at % stride < out->width)
                out->indices[at / stride * out->width + at % stride] = value;
    }
    return !reader.overrun || refuse(err, "it is cut short");
}

static bool decode_bmp(Arena *arena, Bytes file, IndexedImage *out, Error *err)
{
    Reader header = {file}, rows = {file};
    reader_bytes(&header, 10);
    reader_bytes(&rows, reader_u32(&header));
    reader_u32(&header);
    out->width = reader_u32(&header);
    uint32_t height = reader_u32(&header);
    bool is_from_top = height > INT32_MAX;
    out->height = is_from_top ? -height : height;
    reader_u16(&header);
    if (reader_u16(&header) != 8 || reader_u32(&header))
        return refuse(err, "a BMP must have 256 colours, and no compression");
    if (!make_room(arena, out, reader_left(&rows), err))
        return false;
    for (size_t y = 0; y < out->height; y++) {
        Bytes row = reader_bytes(&rows, (out->width + 3) & ~3U);
        if (rows.overrun)
            return refuse(err, "it is cut short");
        memcpy(out->indices + (is_from_top ? y : out->height - 1 - y) * out->width, row.data,
               out->width);
    }
    return true;
}

bool indexed_image_decode(Arena *arena, Bytes file, IndexedImage *out, Error *err)
{
    return is_bmp(file) ? decode_bmp(arena, file, out, err) : decode_pcx(arena, file, out, err);
}
