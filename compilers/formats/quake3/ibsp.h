/* Quake 3's IBSP 46 and Qfusion's FBSP 1, which adds light styles and has larger pages.
 *
 * In their Level, material i and mapping i are the file's shader record i, and each face is a
 * surface, with a Drawing. The leaves of the file come first, and then one for each brush model. */
#pragma once
#include "compilers/formats/level_file.h"

/* In the roomier of the two. */
enum { IBSP_MOST_FOGS = 255 };

extern const LevelCodec IBSP_CODEC;
extern const FormatRules IBSP_RULES, FBSP_RULES;
#define FORMAT_IBSP (&IBSP_RULES)
#define FORMAT_FBSP (&FBSP_RULES)

typedef enum {
    IBSP_ENTITIES,
    IBSP_SHADERS,
    IBSP_PLANES,
    IBSP_NODES,
    IBSP_LEAVES,
    IBSP_LEAF_SURFACES,
    IBSP_LEAF_BRUSHES,
    IBSP_MODELS,
    IBSP_BRUSHES,
    IBSP_BRUSH_SIDES,
    IBSP_VERTICES,
    IBSP_INDICES,
    IBSP_FOGS,
    IBSP_SURFACES,
    IBSP_LIGHTMAPS,
    IBSP_LIGHT_GRID,
    IBSP_VISIBILITY,
    IBSP_LUMP_COUNT,
    FBSP_LIGHT_ARRAY = IBSP_LUMP_COUNT,
    FBSP_LUMP_COUNT,
} IbspLump;

/* The lumps that Radiance writes, as a bit set. */
enum {
    IBSP_LUMPS_OF_RADIANCE = 1 << IBSP_VERTICES | 1 << IBSP_SURFACES | 1 << IBSP_LIGHTMAPS
                             | 1 << IBSP_LIGHT_GRID | 1 << FBSP_LIGHT_ARRAY,
};

enum { IBSP_NAME_BYTES = 64, IBSP_MOST_PLANAR_VERTICES = 64 };

/* The name of a page that is an image in the folder maps/NAME, without its extension. */
#define IBSP_OUTSIDE_PAGE "lm_%04d"

/* 1 for a lump that has no records. */
size_t ibsp_record_size(LevelFormat format, unsigned lump);

static inline uint32_t ibsp_page_side(LevelFormat format)
{
    return format == FORMAT_FBSP ? 512 : 128;
}

/* How many layers of light a surface, a vertex or a point of the light grid has room for. */
static inline int ibsp_layer_count(LevelFormat format)
{
    return format == FORMAT_FBSP ? MOST_STYLES : 1;
}

/* Every failure is "corrupt_level", and names the lump. The pages borrow from the file. */
bool ibsp_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err);

/* An empty lump gives no clusters. There is no table of hearing, so all is heard. */
bool ibsp_read_visibility(Arena *arena, const LevelFile *file, const Level *level, Visibility *out,
                          Error *err);
void ibsp_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                           const Visibility *visibility);

/* The reverse of ibsp_read_level. */
void ibsp_store_level(Arena *arena, LevelFile *file, const Level *level);

/* Of those lumps, only what light changes: vertices, surfaces and pages. */
void ibsp_store_drawings(Arena *arena, LevelFile *file, const Level *level);
