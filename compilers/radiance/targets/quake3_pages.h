/* Packs lightmaps into the pages of Quake 3's formats. */
#pragma once
#include "compilers/radiance/targets/quake3_faces.h"
#include "compilers/radiance/targets/target.h"

/* The stored light of one chart. */
typedef struct {
    uint32_t size[2]; /* the chart's, or less; 0 without a lightmap */
    int layer_count;  /* one for each style; with directions, each is followed by one of those */
    KeptBytes texels; /* RGB, layer after layer */
} Rect;

/* Leaves the rectangle as few texels as still give each luxel to within a byte. */
void rect_shrink(Arena *scratch, Rect *rect);

/* `rects` has one item for each chart. It stores the pages, and the surfaces and vertices that
 * point into them; in `level`, each vertex's first `light_uv` counts its chart's luxels. Fails as
 * ERROR_LIMIT if the engine would refuse the combinations of styles. */
bool quake3_pages_store(Arena *arena, const Quake3Level *level, const Rect *rects,
                        bool has_directions, LevelFile *file, Error *err);
