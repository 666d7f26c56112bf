#include "compilers/formats/image.h"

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

const uint8_t *image_mask(Arena *arena, Image image, uint8_t least_alpha)
{
    size_t count = (size_t)image.width * image.height;
    uint8_t *mask = NEW(arena, uint8_t, (count + 7) / 8);
    for (size_t i = 0; i < count; i++)
        mask[i / 8] |= (uint8_t)((image.texels[i].alpha >= least_alpha) << i % 8);
    return mask;
}
