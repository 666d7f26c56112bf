/* Making the miptex records that Quake's and Half-Life's levels embed. */
#pragma once
#include "compilers/formats/quake/wad.h"

enum { MIPTEX_MOST_NAME_BYTES = 15, MIPTEX_SIDE_STEP = 16 };

typedef enum {
    MIPTEX_FOR_QUAKE,   /* indices into the game's palette */
    MIPTEX_FOR_GOLDSRC, /* with a palette of its own */
    MIPTEX_HEADER_ONLY, /* Half-Life finds the pixels in a WAD */
} MiptexForm;

/* A smaller level that `miptex` lacks is sampled from its largest. MIPTEX_FOR_GOLDSRC needs its
 * palette. The record's size is a multiple of 4. */
Bytes miptex_write(Arena *arena, const char *name, const Miptex *miptex, MiptexForm form);

/* The picture at this size, in the colours of Quake's `palette` that take light; or, if that is
 * NULL, in a palette chosen for it. With `masked`, what is less than half opaque is a hole. */
Miptex miptex_of_image(Arena *arena, Image image, uint32_t width, uint32_t height,
                       const uint8_t *palette, bool masked);

/* A checkerboard of two greys: in Quake's palette, and in its own. */
Miptex miptex_placeholder(Arena *arena, uint32_t width, uint32_t height);
