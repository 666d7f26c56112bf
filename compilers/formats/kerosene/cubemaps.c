#include "compilers/formats/kerosene/cubemaps.h"

enum { CUBEMAPS_VERSION = 1, MANTISSA_BITS = 9, EXPONENT_BIAS = 15, RGB9E5_MOST = 65408 };

Vec3 cubemap_direction(uint32_t size, uint32_t face, uint32_t column, uint32_t row)
{
    double s = (2.0 * column + 1) / size - 1, t = (2.0 * row + 1) / size - 1;
    Vec3 directions[CUBE_FACES] = {vec3(1, s, t),  vec3(-1, -s, t), vec3(-s, 1, t),
                                   vec3(s, -1, t), vec3(s, t, 1),   vec3(s, -t, -1)};
    return directions[face];
}

uint32_t rgb9e5_encode(Vec3 colour)
{
    double most = 0;
    for (int channel = 0; channel < 3; channel++) {
        colour.at[channel] = colour.at[channel] > 0 ? smaller(colour.at[channel], RGB9E5_MOST) : 0;
        most = larger(most, colour.at[channel]);
    }
    if (most == 0)
        return 0;
    int exponent;
    frexp(most, &exponent);
    exponent = exponent < -EXPONENT_BIAS ? -EXPONENT_BIAS : exponent;
    if (ldexp(most, MANTISSA_BITS - exponent) + 0.5 >= 1 << MANTISSA_BITS)
        exponent++;
    uint32_t packed = (uint32_t)(exponent + EXPONENT_BIAS) << 3 * MANTISSA_BITS;
    for (int channel = 0; channel < 3; channel++)
        packed |= (uint32_t)(ldexp(colour.at[channel], MANTISSA_BITS - exponent) + 0.5)
                  << channel * MANTISSA_BITS;
    return packed;
}

Bytes cubemaps_write(Arena *arena, const Cubemaps *cubemaps)
{
    size_t count = cubemaps->origins.count;
    if (!count)
        return (Bytes){0};
    Buffer out = {.arena = arena};
    buffer_text(&out, "KCUB");
    buffer_u32(&out, CUBEMAPS_VERSION);
    buffer_u32(&out, cubemaps->size);
    buffer_u32(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            buffer_f32(&out, cubemaps->origins.items[i].at[axis]);
    for (size_t i = 0; i < count * CUBE_FACES * cubemaps->size * cubemaps->size; i++)
        buffer_u32(&out, cubemaps->texels[i]);
    return buffer_bytes(&out);
}
