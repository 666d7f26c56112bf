#include "compilers/formats/kerosene/ktex.h"

#include "compilers/formats/kerosene/kres.h"

bool ktex_open(Bytes file, Ktex *out, Error *err)
{
    static const uint32_t CHANNELS_OF_FORMAT[] = {4, 3, 1};
    Reader reader = {.bytes = file};
    if (!bytes_start_with(file, "KRTX") && !kres_payload(file, "KTEX", &reader.bytes, err))
        return false;
    if (!bytes_start_with(reader_bytes(&reader, 4), "KRTX") || reader_u32(&reader) != 1)
        return error_set(err, ERROR_INPUT, "corrupt_resource", "it is not a version 1 texture");

    out->width = reader_u32(&reader);
    out->height = reader_u32(&reader);
    uint32_t format = reader_u32(&reader);
    reader_u64(&reader); /* flags, and the number of levels */
    for (int channel = 0; channel < 3; channel++) {
        double mean = reader_f32(&reader);
        out->reflectivity.at[channel] = isfinite(mean) ? clamp(mean, 0, 1) : 0;
    }
    reader_u64(&reader);
    if (!out->width || !out->height || out->width > KTEX_MOST_SIDE || out->height > KTEX_MOST_SIDE)
        return error_set(err, ERROR_INPUT, "corrupt_resource",
                         "it is %u by %u, but a side must be from 1 to %d", out->width, out->height,
                         KTEX_MOST_SIDE);
    if (format >= COUNT_OF(CHANNELS_OF_FORMAT))
        return error_set(err, ERROR_INPUT, "corrupt_resource", "its pixel format, %u, is unknown",
                         format);

    out->channels = CHANNELS_OF_FORMAT[format];
    out->pixels = reader_bytes(&reader, (size_t)out->width * out->height * out->channels);
    return !reader.overrun
           || error_set(err, ERROR_INPUT, "corrupt_resource", "its pixels are cut short");
}

Image ktex_decode(Arena *arena, const Ktex *texture)
{
    size_t count = (size_t)texture->width * texture->height;
    Texel *texels = arena_take(arena, count, sizeof *texels);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *in = texture->pixels.data + i * texture->channels;
        texels[i] = texture->channels == 1
                        ? (Texel){in[0], in[0], in[0], 255}
                        : (Texel){in[0], in[1], in[2], texture->channels == 4 ? in[3] : 255};
    }
    return (Image){texture->width, texture->height, texels};
}

uint32_t ktex_full_chain(const Ktex *texture)
{
    return 32 - (uint32_t)__builtin_clz(texture->width | texture->height);
}

size_t ktex_chain_bytes(const Ktex *texture, uint32_t levels)
{
    size_t texels = 0;
    for (uint32_t level = 0; level < levels; level++) {
        size_t width = texture->width >> level, height = texture->height >> level;
        texels += (width ? width : 1) * (height ? height : 1);
    }
    return texels * texture->channels;
}

void ktex_write_header(const Ktex *texture, uint32_t flags, uint32_t levels,
                       uint8_t out[KTEX_HEADER_BYTES])
{
    Buffer header = {.data = memset(out, 0, KTEX_HEADER_BYTES), .capacity = KTEX_HEADER_BYTES};
    buffer_text(&header, "KRTX");
    buffer_u32(&header, 1);
    buffer_u32(&header, texture->width);
    buffer_u32(&header, texture->height);
    buffer_u32(&header, texture->channels == 3);
    buffer_u32(&header, flags);
    buffer_u32(&header, levels);
    for (int channel = 0; channel < 3; channel++)
        buffer_f32(&header, texture->reflectivity.at[channel]);
}
