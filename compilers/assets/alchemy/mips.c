#include "compilers/assets/alchemy/mips.h"

/* Enough that the darkest stored colours, which are 1/3300 apart, each keep a step of their own. */
enum { LIGHT_STEPS = 1 << 14 };

typedef struct {
    uint16_t light[256];
    uint8_t stored[LIGHT_STEPS];
} Curve;

static void fill_curve(Curve *curve, bool is_srgb)
{
    for (int value = 0; value < 256; value++)
        curve->light[value] = (uint16_t)lround(
            (LIGHT_STEPS - 1) * (is_srgb ? (float)srgb_to_linear(value / 255.0) : value / 255.0));
    for (int value = 0, start = 0; value < 256; value++) {
        int end =
            value < 255 ? (curve->light[value] + curve->light[value + 1] + 1) / 2 : LIGHT_STEPS;
        memset(curve->stored + start, value, (size_t)(end - start));
        start = end;
    }
}

typedef const uint8_t *Quad[4];

static inline __attribute__((always_inline)) void mix_opaque(const Curve *curve, const Quad from,
                                                             uint8_t *to)
{
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++)
        to[channel] =
            curve->stored[(curve->light[from[0][channel]] + curve->light[from[1][channel]]
                           + curve->light[from[2][channel]] + curve->light[from[3][channel]] + 2)
                          / 4];
}

static void mix_by_alpha(const Curve *curve, const Quad from, uint8_t *to)
{
    uint32_t alpha = (uint32_t)from[0][3] + from[1][3] + from[2][3] + from[3][3];
    to[3] = (uint8_t)((alpha + 2) / 4);
    if (alpha == 0 || alpha == 4 * 255) {
        mix_opaque(curve, from, to);
        return;
    }
    for (int channel = 0; channel < 3; channel++) {
        uint32_t sum = alpha / 2;
        for (int i = 0; i < 4; i++)
            sum += (uint32_t)curve->light[from[i][channel]] * from[i][3];
        to[channel] = curve->stored[sum / alpha];
    }
}

static void mix_normals(const Quad from, uint8_t *to)
{
    Vec3 sum;
    for (int axis = 0; axis < 3; axis++)
        sum.at[axis] = from[0][axis] + from[1][axis] + from[2][axis] + from[3][axis] - 4 * 127.5;
    double length = vec3_length(sum);
    Vec3 normal = length > 4 ? vec3_scale(sum, 1 / length) : vec3(0, 0, 1);
    for (int axis = 0; axis < 3; axis++)
        to[axis] = (uint8_t)(127.5 * normal.at[axis] + 128);
}

/* The usual case, with constant strides. */
static void mix_opaque_row(const Curve *curve, const uint8_t *at, size_t down, size_t count,
                           uint8_t *to)
{
    for (const uint8_t *end = to + 3 * count; to < end; at += 6, to += 3)
        mix_opaque(curve, (Quad){at, at + 3, at + down, at + down + 3}, to);
}

void mips_fill(const Ktex *texture, uint32_t flags, uint32_t levels, uint8_t *pixels)
{
    Curve curve;
    fill_curve(&curve, !(flags & KTEX_LINEAR));
    size_t width = texture->width, height = texture->height, channels = texture->channels;
    uint8_t *to = pixels + width * height * channels;
    while (--levels) {
        size_t right = width > 1 ? channels : 0, down = height > 1 ? width * channels : 0;
        size_t new_width = width > 1 ? width / 2 : 1, new_height = height > 1 ? height / 2 : 1;
        uint8_t *level = to;
        for (size_t y = 0; y < new_height; y++) {
            const uint8_t *at = pixels + 2 * y * down;
            if (right == 3 && !(flags & KTEX_NORMAL)) {
                mix_opaque_row(&curve, at, down, new_width, to);
                to += 3 * new_width;
                continue;
            }
            for (size_t x = 0; x < new_width; x++, at += 2 * right, to += channels) {
                Quad from = {at, at + right, at + down, at + down + right};
                if (flags & KTEX_NORMAL)
                    mix_normals(from, to);
                else if (channels == 4)
                    mix_by_alpha(&curve, from, to);
                else
                    mix_opaque(&curve, from, to);
            }
        }
        pixels = level;
        width = new_width;
        height = new_height;
    }
}
