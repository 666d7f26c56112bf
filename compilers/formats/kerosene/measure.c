#include "compilers/formats/kerosene/measure.h"

enum { VERSION = 1 };

Bytes measure_write(Arena *arena, const Ktex *texture)
{
    Buffer out = {.arena = arena};
    buffer_u32(&out, VERSION);
    buffer_u32(&out, texture->width);
    buffer_u32(&out, texture->height);
    for (int channel = 0; channel < 3; channel++)
        buffer_f32(&out, texture->reflectivity.at[channel]);
    size_t count = texture->channels == 4 ? (size_t)texture->width * texture->height : 0;
    uint8_t *alpha = buffer_extend(&out, count);
    for (size_t i = 0; i < count; i++)
        alpha[i] = texture->pixels.data[4 * i + 3];
    return buffer_bytes(&out);
}

bool measure_open(Bytes file, Ktex *out)
{
    Reader reader = {.bytes = file};
    uint32_t version = reader_u32(&reader);
    out->width = reader_u32(&reader);
    out->height = reader_u32(&reader);
    for (int channel = 0; channel < 3; channel++) {
        double mean = reader_f32(&reader);
        out->reflectivity.at[channel] = isfinite(mean) ? clamp(mean, 0, 1) : 0;
    }
    out->pixels = reader_bytes(&reader, reader_left(&reader));
    out->channels = out->pixels.size ? MEASURED_ALPHA : MEASURED_OPAQUE;
    return !reader.overrun && version == VERSION && out->width - 1 < KTEX_MOST_SIDE
           && out->height - 1 < KTEX_MOST_SIDE
           && (!out->pixels.size || out->pixels.size == (size_t)out->width * out->height);
}

Image measure_decode(Arena *arena, const Ktex *texture)
{
    if (texture->channels != MEASURED_ALPHA && texture->channels != MEASURED_OPAQUE)
        return ktex_decode(arena, texture);
    size_t count = (size_t)texture->width * texture->height;
    Texel *texels = arena_take(arena, count, sizeof *texels);
    for (size_t i = 0; i < count; i++)
        texels[i] = (Texel){.alpha = texture->pixels.size ? texture->pixels.data[i] : 255};
    return (Image){texture->width, texture->height, texels};
}
