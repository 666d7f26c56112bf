/* Quake's compiled levels, BSP29, BSP2 and 2PSB, and Half-Life's BSP30. They share their lumps,
 * and differ in the width of indices and bounds, and in BSP30's palettes and coloured light. */
#pragma once
#include "compilers/formats/level_file.h"

extern const LevelCodec QUAKE_CODEC;
extern const FormatRules BSP29_RULES, BSP2_RULES, PSB2_RULES, BSP30_RULES;
#define FORMAT_BSP29 (&BSP29_RULES)
#define FORMAT_BSP2 (&BSP2_RULES)
#define FORMAT_2PSB (&PSB2_RULES)
#define FORMAT_BSP30 (&BSP30_RULES)

typedef enum {
    QUAKE_ENTITIES,
    QUAKE_PLANES,
    QUAKE_TEXTURES,
    QUAKE_VERTICES,
    QUAKE_VISIBILITY,
    QUAKE_NODES,
    QUAKE_TEXINFO,
    QUAKE_FACES,
    QUAKE_LIGHTING,
    QUAKE_CLIP_NODES,
    QUAKE_LEAVES,
    QUAKE_MARKS,
    QUAKE_EDGES,
    QUAKE_SURFEDGES,
    QUAKE_MODELS,
    QUAKE_LUMP_COUNT,
} QuakeLump;

/* A leaf's contents in the file. Half-Life's currents run from -9 to -14. */
enum {
    QUAKE_EMPTY = -1,
    QUAKE_SOLID = -2,
    QUAKE_WATER = -3,
    QUAKE_SLIME = -4,
    QUAKE_LAVA = -5,
    QUAKE_SKY = -6,
    QUAKE_FIRST_CURRENT = -9,
    QUAKE_TRANSLUCENT = -15,
};

enum {
    QUAKE_SPECIAL = 1,        /* a texinfo's flag: no lightmap */
    QUAKE_SILENT = 0x1000000, /* ours, which engines ignore: Umbra takes no ambient sound from it */
    QUAKE_LUXEL_TEXELS = 16,
    QUAKE_MIPTEX_HEADER_BYTES = 40,
    QUAKE_FACE_LIGHT_BYTES = 8, /* a face ends with its four styles and its light's byte offset */
};

/* Whether indices have 32 bits, not 16. */
static inline bool quake_is_wide(LevelFormat format)
{
    return format == FORMAT_BSP2 || format == FORMAT_2PSB;
}

/* 1 for a lump that has no fixed records. */
size_t quake_record_size(LevelFormat format, QuakeLump lump);

/* Sets the face's `lightmap_mins` and `lightmap_size` as QuakeSpasm works them out from the 32-bit
 * floats of the file: sample (i, j) lies at luxel `lightmap_mins + (i, j)`, with no stretch. */
void quake_face_extents(const Level *level, Face *face);

/* File plane i becomes planes 2i and 2i + 1. Models have their bounds grown by 1, as in engines.
 * A face with SURFACE_NOLIGHT has no lightmap size; any other has one, lit or not. Materials have
 * the default colours. Without visibility, leaf k + 1 of the world is cluster k; with it, leaves
 * that share a row share a cluster. */
bool quake_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err);

bool quake_read_tree(Arena *arena, const LevelFile *file, Level *out, Error *err);

/* Gives the leaves of a level that has been read this far their clusters. */
bool quake_read_clusters(Arena *arena, const LevelFile *file, Level *level, Error *err);

/* How many leaves, from leaf 1 on, have a bit in each row. */
uint32_t quake_row_leaves(const LevelFile *file);

/* There is no table of what is audible: it is the visible one. */
bool quake_read_visibility(Arena *arena, const LevelFile *file, const Level *level, Visibility *out,
                           Error *err);

/* Also gives each leaf its row's offset and its ambient sounds. Each of the row's leaves must have
 * a cluster. */
void quake_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                            const Visibility *visibility);
