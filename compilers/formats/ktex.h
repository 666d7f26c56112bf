/* Kerosene's compiled texture, .ktex, in its container or bare. */
#pragma once
#include "compilers/formats/image.h"

enum { KTEX_MOST_SIDE = 8192 };

typedef struct {
    uint32_t width, height;
    uint32_t channels; /* 4, 3, or 1 for grey */
    Vec3 reflectivity; /* mean linear colour, 0 to 1 */
    Bytes pixels;      /* of the largest level; borrowed from the file */
} Ktex;

/* Reads no pixel. Fails with the code "corrupt_resource". */
bool ktex_open(Bytes file, Ktex *out, Error *err);
Image ktex_decode(Arena *arena, const Ktex *texture);
