#include "compilers/formats/quake/quake_bsp.h"

static const PortalForm PRT = {".prt", "PRT1",
                               "a Quake portal file, whose first line is PRT1 or PRT2",
                               .has_leaf_lists = true};

#define OF_ALL \
    0, QUAKE_LUMP_COUNT, &PRT, .has_faces_on_nodes = true, .has_clip_hulls = true, \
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
                                 .has_resource_list = true,
                                 .sample_bytes = 3};

size_t quake_record_size(LevelFormat format, QuakeLump lump)
{
    static const uint8_t SIZES[QUAKE_LUMP_COUNT][3] = {
        /* BSP29 and BSP30, 2PSB, BSP2 */
        [QUAKE_PLANES] = {20, 20, 20}, [QUAKE_VERTICES] = {12, 12, 12},
        [QUAKE_NODES] = {24, 32, 44},  [QUAKE_TEXINFO] = {40, 40, 40},
        [QUAKE_FACES] = {20, 28, 28},  [QUAKE_CLIP_NODES] = {8, 12, 12},
        [QUAKE_LEAVES] = {28, 32, 44}, [QUAKE_MARKS] = {2, 4, 4},
        [QUAKE_EDGES] = {4, 8, 8},     [QUAKE_SURFEDGES] = {4, 4, 4},
        [QUAKE_MODELS] = {64, 64, 64},
    };
    size_t size = SIZES[lump][quake_is_wide(format) + (format == FORMAT_BSP2)];
    return size ? size : 1;
}
