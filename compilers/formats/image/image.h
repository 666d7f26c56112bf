/* A decoded picture, and what the compilers measure in one. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

typedef struct {
    uint8_t red, green, blue, alpha;
} Texel;

/* Rows run from the top. Colours are sRGB, and alpha is not premultiplied. */
typedef struct {
    uint32_t width, height;
    Texel *texels;
} Image;

/* Both sides run from 0 to 1. */
double srgb_to_linear(double stored);
double linear_to_srgb(double linear);

/* Means over the texels whose alpha is at least `least_alpha`: the stored colour, 0 to 255, and
 * the linear one, 0 to 1. Both are black if no texel counts. */
void image_mean_colours(Image image, uint8_t least_alpha, Vec3 *stored, Vec3 *linear);

/* Whether any texel is less than opaque. */
bool image_has_holes(Image image);

/* A bit a texel, low bit first, set where alpha is at least `least_alpha`. */
const uint8_t *image_mask(Arena *arena, Image image, uint8_t least_alpha);

/* Each texel is the mean of those that it covers. */
Image image_resized(Arena *arena, Image image, uint32_t width, uint32_t height);

/* The index of the texel at (u, v) in a picture that repeats for ever. */
static inline size_t texel_index(uint32_t width, uint32_t height, double u, double v)
{
    double x = clamp(u - floor(u / width) * width, 0, width - 1);
    double y = clamp(v - floor(v / height) * height, 0, height - 1);
    return (size_t)y * width + (size_t)x;
}
