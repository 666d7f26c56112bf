/* Kerosene's compiled level, .kbsp, version 2: a directory of lumps, and the level in them.
 *
 * A stage's output is a .kbsp that holds only the stage's own lumps, so one versioned container
 * serves for task files and finished levels alike. */
#pragma once
#include "compilers/formats/level_file.h"

extern const LevelCodec KBSP_CODEC;
extern const FormatRules KBSP_RULES;
#define FORMAT_KBSP (&KBSP_RULES)

enum { KBSP_MOST_COORDINATE = 16384 };

typedef enum {
    LUMP_ENTITIES,
    LUMP_PLANES,
    LUMP_VERTICES,
    LUMP_EDGES,
    LUMP_SURFEDGES,
    LUMP_FACES,
    LUMP_NODES,
    LUMP_LEAVES,
    LUMP_LEAF_FACES,
    LUMP_LEAF_BRUSHES,
    LUMP_MODELS,
    LUMP_BRUSHES,
    LUMP_BRUSH_SIDES,
    LUMP_TEXINFO,
    LUMP_TEXDATA,
    LUMP_TEXDATA_STRINGS,
    LUMP_VISIBILITY,
    LUMP_LIGHTING,
    LUMP_ACOUSTICS,
    LUMP_ACOUSTIC_LEAVES,
    LUMP_SECTIONS,
    LUMP_FACE_SECTIONS,
    LUMP_BRUSH_SECTIONS,
    LUMP_CUBEMAPS,
    LUMP_COUNT,
} Lump;

/* The lumps that each later stage writes, as bit sets. */
enum {
    LUMPS_OF_UMBRA = 1 << LUMP_VISIBILITY,
    LUMPS_OF_RESONANCE = 1 << LUMP_ACOUSTICS | 1 << LUMP_ACOUSTIC_LEAVES,
    LUMPS_OF_RADIANCE = 1 << LUMP_FACES | 1 << LUMP_LIGHTING | 1 << LUMP_CUBEMAPS,
};

/* Limits of the format and of the engine that loads it. */
enum {
    KBSP_MOST_CLUSTERS = 32767,
    KBSP_MOST_IN_LEAF = 65535, /* faces, and brushes */
    KBSP_MOST_SECTIONS = 65535,
    KBSP_MOST_ROOMS = 65535,
    KBSP_MOST_MOVING_MODELS = 512,
    KBSP_MOST_PROBES = 42,
    KBSP_ATLAS_SIDE = 2048,
};

/* As level_file_open, but any other format is refused. */
bool kbsp_open(Bytes file, LevelFile *out, Error *err);

/* Gives default surfaces: the Kerosene dialect, group 0, and materials that know only what the
 * file holds. ksurf_apply adds the rest. */
bool kbsp_read_level(Arena *arena, const LevelFile *kbsp, Level *out, Error *err);

/* Only the planes, nodes, leaves and models, which is much quicker. Their ranges of faces and
 * brushes lead nowhere. */
bool kbsp_read_tree(Arena *arena, const LevelFile *kbsp, Level *out, Error *err);

/* Fills the lumps of geometry and sections. Fails as ERROR_LIMIT past a limit of the format. */
bool kbsp_store_level(Arena *arena, const Level *level, LevelFile *out, Error *err);

/* A copy of a faces lump, with each face's `lightmap_offset` taken from the level. */
Bytes kbsp_faces_with_lightmaps(Arena *arena, Bytes faces, const Level *level);

/* An empty lump gives no clusters; any other must have the level's `cluster_count`. */
bool kbsp_read_visibility(Arena *arena, Bytes lump, uint32_t cluster_count, Visibility *out,
                          Error *err);
Bytes kbsp_write_visibility(Arena *arena, const Visibility *visibility);
