#include "compilers/formats/quake/quake_bsp.h"

#include "compilers/formats/codec.h"
#include "compilers/formats/quake/quake_limits.h"
#include "compilers/formats/text/entity_text.h"

static const LevelCodec CODEC = {
    {"entities", "planes", "textures", "vertices", "visibility", "nodes", "texinfo", "faces",
     "lighting", "clipnodes", "leaves", "marksurfaces", "edges", "surfedges", "models"},
    {1, 1 << QUAKE_VISIBILITY | 1 << QUAKE_LEAVES, 0, 1 << QUAKE_FACES | 1 << QUAKE_LIGHTING},
    quake_read_level,
    quake_read_visibility,
    quake_store_visibility,
    entity_text_read,
    entity_text_write,
    quake_limits,
    quake_read_tree,
};

static const PortalForm PRT = {".prt", "PRT1",
                               "a Quake portal file, whose first line is PRT1 or PRT2",
                               .has_leaf_lists = true};

#define OF_ALL \
    0, QUAKE_LUMP_COUNT, &CODEC, &PRT, .has_faces_on_nodes = true, .has_clip_hulls = true, \
                                       .models_are_relative = true, .embeds_textures = true, \
                                       .has_light_styles = true

const FormatRules BSP29_RULES = {"BSP29", "\x1D\0\0", OF_ALL, .has_lit = true, .sample_bytes = 1};
const FormatRules BSP2_RULES = {"BSP2", "BSP2", OF_ALL, .has_lit = true, .sample_bytes = 1};
const FormatRules PSB2_RULES = {"2PSB", "2PSB", OF_ALL, .has_lit = true, .sample_bytes = 1};
const FormatRules BSP30_RULES = {"BSP30",
                                 "\x1E\0\0",
                                 OF_ALL,
                                 .may_swap_first_lumps = true,
                                 .textures_have_palettes = true,
                                 .sample_bytes = 3};
