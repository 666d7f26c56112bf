/* WAD2 (Quake) and WAD3 (GoldSrc) texture collections, and the miptex records in them. */
#pragma once
#include "compilers/formats/image/image.h"

enum { PALETTE_BYTES = 768, MIPTEX_MOST_SIDE = 8192, MIPTEX_LEVELS = 4, MIPTEX_HOLE = 255 };

typedef struct {
    const char *name;
    Bytes record; /* for miptex_open */
} WadTexture;

/* Borrows from its file. */
typedef struct {
    LIST(WadTexture) textures;
    bool textures_have_palettes; /* WAD3 */
    const uint8_t *palette;      /* a WAD2's own, or NULL */
} Wad;

typedef struct {
    uint32_t width, height;
    const uint8_t *indices;                    /* of the largest level */
    const uint8_t *palette;                    /* its own, or NULL */
    const uint8_t *smaller[MIPTEX_LEVELS - 1]; /* NULL where the record lacks one */
} Miptex;

/* Both fail with the code "corrupt_wad". */
bool wad_open(Arena *arena, Bytes file, Wad *out, Error *err);
bool miptex_open(Bytes record, bool has_palette, Miptex *out, Error *err);

/* Without a palette every texel is grey. In a `masked` texture, index 255 is a hole. */
Image miptex_decode(Arena *arena, const Miptex *miptex, const uint8_t *palette, bool masked);
