/* The BSPX lumps with which newer engines draw a Quake level's light. All but the grid have an
 * entry for each sample of the lighting lump, or for each face. docs/lighting.md lists them. */
#pragma once
#include "compilers/formats/lightmap.h"

enum { HDR_SAMPLE_BYTES = 4 };

/* Padded, as the directory stores them. */
static const char BSPX_COLOUR[EXTENSION_NAME_BYTES] = "RGBLIGHTING",
                  BSPX_HDR[EXTENSION_NAME_BYTES] = "LIGHTING_E5BGR9",
                  BSPX_DIRECTION[EXTENSION_NAME_BYTES] = "LIGHTINGDIR",
                  BSPX_DECOUPLED[EXTENSION_NAME_BYTES] = "DECOUPLED_LM",
                  BSPX_GRID[EXTENSION_NAME_BYTES] = "LIGHTGRID_OCTREE";

/* `bytes` is the light as the lighting lump would hold it, but for its limit of 255. */
void hdr_sample_encode(Vec3 bytes, uint8_t out[HDR_SAMPLE_BYTES]);

/* A .lit of such samples. */
Bytes hdr_lit_of(Arena *arena, Bytes samples);

/* An ordinary .lit of the level's HDR light, which `lit` or its own lump holds; or else `lit`. */
Bytes hdr_as_lit(Arena *arena, const LevelFile *file, Bytes lit);

/* A face's record of DECOUPLED_LM. `origin` is where the grid's model has been moved to. */
void decoupled_write(Buffer *out, const LuxelGrid *grid, Vec3 origin, int32_t offset);

/* If the file has that lump, gives each face of its level the lightmap that the lump describes. */
void decoupled_apply(Arena *arena, const LevelFile *file, Level *level);

typedef struct {
    uint8_t count; /* of styles, or GRID_BURIED */
    struct {
        uint8_t style, colour[3];
    } layers[MOST_STYLES];
} GridPoint;

enum { GRID_BURIED = 255, GRID_MOST_POINTS = 1 << 22 };

typedef struct {
    Vec3 first, step;
    uint32_t size[3];
    GridPoint *points; /* X runs fastest, then Y */
} PointGrid;

/* The lump LIGHTGRID_OCTREE. */
Bytes grid_octree_write(Arena *arena, const PointGrid *grid);

/* False if the lump is absent or damaged, or has over GRID_MOST_POINTS. */
bool grid_octree_read(Arena *arena, Bytes lump, PointGrid *out);
