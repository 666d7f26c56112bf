/* The lightmap of each face, brought from its format's own terms to one kind of byte. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/formats/image/image.h"
#include "compilers/input/content/content.h"
#include "compilers/tools/inspect/compiled.h"

enum { TILE_MOST_SIDE = 4096 };

LightCurve light_curve_of(const Compiled *compiled);

typedef struct {
    uint32_t width, height, layers; /* all 0 if the face has no lightmap */
    uint8_t styles[MOST_STYLES];
    Texel *texels; /* layer after layer */

    /* To a column and row, where whole numbers are the middles of luxels. In Quake 3's formats
     * these take a vertex's first light_uv as x and y, and in the others its position. */
    Projection to_luxel[2];

    uint32_t page, x, y; /* where the atlas put its first luxel */
} Tile;

/* One for each face, in `arena`; NULL if the level has no light at all. Faces past a budget of
 * luxels, which only a file that shares its samples can spend, have none. */
Tile *tiles_of_level(Arena *arena, Job *job, Content *content, const Compiled *compiled);

/* A colour that one of Quake 3's formats stores, in the same bytes as the tiles. */
Texel tile_byte_of_quake3(const LightCurve *curve, const uint8_t stored[3]);
