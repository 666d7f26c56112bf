#include "compilers/tools/preview/filter.h"

/* A floor seen at a slant is read this many times along its length, in place of being blurred. */
enum { MOST_TAPS = 4 };

Mips mips_of(Arena *arena, Image image)
{
    Mips mips = {{image}, 1};
    while (mips.count < MOST_MIPS && (image.width > 1 || image.height > 1)) {
        image = image_resized(arena, image, (image.width + 1) / 2, (image.height + 1) / 2);
        mips.levels[mips.count++] = image;
    }
    return mips;
}

static Colour colour_of(Texel texel)
{
    return (Colour){texel.red, texel.green, texel.blue, texel.alpha};
}

static Colour mix(Colour from, Colour to, float share)
{
    return from + (to - from) * share;
}

/* The two texels along one side that a place lies between. */
typedef struct {
    size_t first, second;
    float share;
} TexelPair;

static Colour blend(Image image, TexelPair across, TexelPair down)
{
    const Texel *upper = image.texels + down.first * image.width,
                *lower = image.texels + down.second * image.width;
    return mix(mix(colour_of(upper[across.first]), colour_of(upper[across.second]), across.share),
               mix(colour_of(lower[across.first]), colour_of(lower[across.second]), across.share),
               down.share);
}

static TexelPair repeating(double place, uint32_t count)
{
    place = fabs(place) < 1e9 ? place : 0;
    double part = place - (int32_t)place;
    double at = (part < 0 ? part + 1 : part) * count + 0.5;
    uint32_t next = (uint32_t)at;
    return (TexelPair){next ? next - 1 : count - 1, next < count ? next : 0, (float)(at - next)};
}

static TexelPair clamped(double place, uint32_t count)
{
    double at = place * count > 0.5 ? smaller(place * count - 0.5, count - 1) : 0;
    uint32_t first = (uint32_t)at;
    return (TexelPair){first, first + (first + 1 < count), (float)(at - first)};
}

Colour filter_repeating(Image image, double u, double v)
{
    return blend(image, repeating(u, image.width), repeating(v, image.height));
}

Colour filter_clamped(Image image, double u, double v)
{
    return blend(image, clamped(u, image.width), clamped(v, image.height));
}

static Colour filter_at_level(const Mips *mips, float level, double u, double v)
{
    int finer = (int)level;
    Colour colour = filter_repeating(mips->levels[finer], u, v);
    return level > (float)finer
               ? mix(colour, filter_repeating(mips->levels[finer + 1], u, v), level - (float)finer)
               : colour;
}

Colour filter_footprint(const Mips *mips, const Footprint *footprint)
{
    double squares[2];
    for (int i = 0; i < 2; i++) {
        double across = footprint->steps[i][0] * mips->levels->width,
               down = footprint->steps[i][1] * mips->levels->height;
        squares[i] = across * across + down * down;
    }
    double longer = larger(squares[0], squares[1]), shorter = smaller(squares[0], squares[1]);
    if (!(longer > 1 && longer < 1e30))
        return filter_repeating(*mips->levels, footprint->at[0], footprint->at[1]);
    const double *along = footprint->steps[squares[1] > squares[0]];
    int taps = (int)smaller(sqrt(longer / larger(shorter, 1)) + 0.5, MOST_TAPS);
    float level = (float)clamp(log2f((float)longer / (float)(taps * taps)) / 2, 0, mips->count - 1);
    Colour sum = {0};
    for (int tap = 0; tap < taps; tap++) {
        double shift = (tap + 0.5) / taps - 0.5;
        sum += filter_at_level(mips, level, footprint->at[0] + along[0] * shift,
                               footprint->at[1] + along[1] * shift);
    }
    return sum / (float)taps;
}
