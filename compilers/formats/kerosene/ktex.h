/* Kerosene's compiled texture, .ktex, in its container or bare. */
#pragma once
#include "compilers/formats/image/image.h"

enum { KTEX_MOST_SIDE = 8192, KTEX_HEADER_BYTES = 48 };

enum {
    KTEX_CLAMP = 1,
    KTEX_POINT = 2,
    KTEX_NORMAL = 4,
    KTEX_ALPHA = 8,
    KTEX_INTERFACE = 16,
    KTEX_LINEAR = 32
};

typedef struct {
    uint32_t width, height;
    uint32_t channels; /* 4, 3, or 1 for grey */
    Vec3 reflectivity; /* mean linear colour, 0 to 1 */
    Bytes pixels;      /* of the largest level; borrowed from the file */
} Ktex;

/* Reads no pixel. Fails with the code "corrupt_resource". */
bool ktex_open(Bytes file, Ktex *out, Error *err);
Image ktex_decode(Arena *arena, const Ktex *texture);

/* The count of levels down to one texel, and the bytes of the first `levels`. */
uint32_t ktex_full_chain(const Ktex *texture);
size_t ktex_chain_bytes(const Ktex *texture, uint32_t levels);

/* For 3 or 4 channels. The levels follow it, largest first. */
void ktex_write_header(const Ktex *texture, uint32_t flags, uint32_t levels,
                       uint8_t out[KTEX_HEADER_BYTES]);
