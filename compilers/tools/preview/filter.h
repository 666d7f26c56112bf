/* Reading a texture as a graphics card does: between its texels, and between its smaller copies. */
#pragma once
#include "compilers/formats/image/image.h"

enum { MOST_MIPS = 14 };

/* Red, green, blue and alpha. The compiler makes one vector of it where the CPU has them. */
typedef float Colour __attribute__((vector_size(16)));

typedef struct {
    Image levels[MOST_MIPS];
    int count;
} Mips;

Mips mips_of(Arena *arena, Image image);

/* A place in repeats of a texture, and how it changes from one pixel to the next across and down.
 */
typedef struct {
    double at[2], steps[2][2];
} Footprint;

/* All three give stored values, from 0 to 255. */
Colour filter_footprint(const Mips *mips, const Footprint *footprint);
Colour filter_repeating(Image image, double u, double v);
Colour filter_clamped(Image image, double u, double v);
