#include "compilers/formats/quake/palette.h"

enum { COLOURS = 256, KEPT_BITS = 6, LOST_BITS = 8 - KEPT_BITS };

typedef struct {
    Texel *texels;
    size_t count;
    Vec3 mean, variation; /* the sum of squared distances from the mean, by channel */
} Bin;

static Vec3 colour_of(Texel texel)
{
    return vec3(texel.red, texel.green, texel.blue);
}

static Bin bin_of(Texel *texels, size_t count)
{
    Vec3 sum = {0}, squares = {0};
    for (size_t i = 0; i < count; i++) {
        Vec3 colour = colour_of(texels[i]);
        sum = vec3_add(sum, colour);
        squares =
            vec3_add(squares, vec3(colour.x * colour.x, colour.y * colour.y, colour.z * colour.z));
    }
    Bin bin = {texels, count, vec3_scale(sum, count ? 1.0 / (double)count : 0)};
    for (int channel = 0; channel < 3; channel++)
        bin.variation.at[channel] = squares.at[channel] - sum.at[channel] * bin.mean.at[channel];
    return bin;
}

static double most_variation(const Bin *bin)
{
    return bin->variation.at[vec3_major_axis(bin->variation)];
}

/* Parts the bin at its mean, along the channel that varies most, and returns the upper part. */
static Bin split(Bin *bin)
{
    int channel = vec3_major_axis(bin->variation);
    size_t below = 0;
    for (size_t i = 0; i < bin->count; i++) {
        Texel texel = bin->texels[i];
        if (colour_of(texel).at[channel] < bin->mean.at[channel]) {
            bin->texels[i] = bin->texels[below];
            bin->texels[below++] = texel;
        }
    }
    Bin upper = bin_of(bin->texels + below, bin->count - below);
    *bin = bin_of(bin->texels, below);
    return upper;
}

const uint8_t *palette_choose(Arena *arena, Image image, uint32_t count, uint8_t least_alpha)
{
    Arena scratch = arena_like(arena);
    size_t all = (size_t)image.width * image.height, opaque = 0, used = 1;
    Texel *texels = arena_take(&scratch, all, sizeof *texels);
    for (size_t i = 0; i < all; i++)
        if (image.texels[i].alpha >= least_alpha)
            texels[opaque++] = image.texels[i];
    Bin bins[COLOURS] = {bin_of(texels, opaque)};
    while (used < count) {
        Bin *worst = bins;
        for (size_t i = 1; i < used; i++)
            worst = most_variation(&bins[i]) > most_variation(worst) ? &bins[i] : worst;
        if (most_variation(worst) < 0.25)
            break;
        bins[used++] = split(worst);
    }
    uint8_t *palette = arena_take(arena, COLOURS, 3);
    for (size_t i = 0; i < COLOURS; i++) {
        Vec3 colour = i >= count ? vec3(0, 0, 255) : bins[i < used ? i : 0].mean;
        for (int channel = 0; channel < 3; channel++)
            palette[3 * i + (size_t)channel] = (uint8_t)round(colour.at[channel]);
    }
    arena_destroy(&scratch);
    return palette;
}

Matcher matcher_of(Arena *arena, const uint8_t *palette, uint32_t count)
{
    return (Matcher){palette, count, NEW(arena, uint8_t, 1 << 3 * KEPT_BITS)};
}

uint8_t matcher_nearest(Matcher *matcher, Texel texel)
{
    uint8_t *known =
        &matcher->known[(texel.red >> LOST_BITS) << 2 * KEPT_BITS
                        | (texel.green >> LOST_BITS) << KEPT_BITS | texel.blue >> LOST_BITS];
    if (*known)
        return *known - 1;
    int least = INT32_MAX;
    for (size_t i = 0; i < matcher->count; i++) {
        const uint8_t *colour = matcher->palette + 3 * i;
        int red = colour[0] - texel.red, green = colour[1] - texel.green,
            blue = colour[2] - texel.blue;
        int distance = 3 * red * red + 4 * green * green + 2 * blue * blue; /* the eye's weights */
        *known = distance < least ? (uint8_t)(i + 1) : *known;
        least = distance < least ? distance : least;
    }
    return *known - 1;
}
