#include "compilers/formats/image/image.h"

double srgb_to_linear(double stored)
{
    return stored <= 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

void image_mean_colours(Image image, uint8_t least_alpha, Vec3 *stored, Vec3 *linear)
{
    uint32_t histogram[256][3] = {0};
    size_t counted = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        Texel texel = image.texels[i];
        if (texel.alpha < least_alpha)
            continue;
        histogram[texel.red][0]++;
        histogram[texel.green][1]++;
        histogram[texel.blue][2]++;
        counted++;
    }
    *stored = *linear = (Vec3){0};
    for (int value = 0; value < 256 && counted; value++) {
        const uint32_t *counts = histogram[value];
        Vec3 share = vec3_scale(vec3(counts[0], counts[1], counts[2]), 1.0 / (double)counted);
        *stored = vec3_along(*stored, share, value);
        /* Rounded to a float, so that the last bit of one libm's pow does not show. */
        *linear = vec3_along(*linear, share, (float)srgb_to_linear(value / 255.0));
    }
}

bool image_has_holes(Image image)
{
    uint8_t alpha = UINT8_MAX;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        alpha &= image.texels[i].alpha;
    return alpha != UINT8_MAX;
}

const uint8_t *image_mask(Arena *arena, Image image, uint8_t least_alpha)
{
    size_t count = (size_t)image.width * image.height;
    uint8_t *mask = NEW(arena, uint8_t, (count + 7) / 8);
    for (size_t i = 0; i < count; i++)
        mask[i / 8] |= (uint8_t)((image.texels[i].alpha >= least_alpha) << i % 8);
    return mask;
}

/* The texels that become number `at` of `count` along a side of `own`: at least one. */
static void source_run(uint32_t at, uint32_t count, uint32_t own, size_t *first, size_t *end)
{
    *first = (size_t)at * own / count;
    *end = ((size_t)(at + 1) * own + count - 1) / count;
}

static Texel mean_texel(Image image, size_t left, size_t right, size_t top, size_t bottom)
{
    uint64_t red = 0, green = 0, blue = 0, alpha = 0, weight = 0;
    for (size_t y = top; y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            Texel texel = image.texels[y * image.width + x];
            uint64_t share = 1U + 255U * texel.alpha; /* so that a hole's colour does not bleed */
            red += share * texel.red;
            green += share * texel.green;
            blue += share * texel.blue;
            alpha += texel.alpha;
            weight += share;
        }
    }
    size_t count = (right - left) * (bottom - top);
    return weight ? (Texel){(uint8_t)((red + weight / 2) / weight),
                            (uint8_t)((green + weight / 2) / weight),
                            (uint8_t)((blue + weight / 2) / weight),
                            (uint8_t)((alpha + count / 2) / count)}
                  : (Texel){0};
}

Image image_resized(Arena *arena, Image image, uint32_t width, uint32_t height)
{
    Image out = {width, height, arena_take(arena, (size_t)width * height, sizeof(Texel))};
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            size_t left, right, top, bottom;
            source_run(x, width, image.width, &left, &right);
            source_run(y, height, image.height, &top, &bottom);
            out.texels[(size_t)y * width + x] = mean_texel(image, left, right, top, bottom);
        }
    }
    return out;
}
