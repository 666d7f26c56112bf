/* Quake in its two formats, and Half-Life. */
#include "compilers/cleave/targets/quake.h"

#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/radiance/targets/target.h"

/* Bounds are 16 bits in the narrow formats. In BSP2, floats far out grow too coarse. */
enum { NARROW_COORDINATE = 32760, WIDE_COORDINATE = 65536 };

#define HULL(width, bottom, top) \
    { \
        {{-(width), -(width), bottom}}, \
        { \
            { \
                width, width, top \
            } \
        } \
    }

#define OF_ALL_THREE \
    .codec = &QUAKE_CODEC, .cleave = &QUAKE_CLEAVE_TARGET, .level_extension = ".bsp", \
    .leak_extensions = {".pts"}, .draws_leaks_as_points = true, .serves_portals = true, \
    .package = PACKAGE_ZIP

#define OF_QUAKE \
    OF_ALL_THREE, .dialect = DIALECT_QUAKE, .light = &QUAKE_LIGHT_TARGET, \
                  .player = HULL(16, -24, 32), .hull_count = 2, \
                  .hulls = {HULL(16, -24, 32), HULL(32, -24, 64)}, \
                  .unknown_contents = MASK_CURRENT, .has_lit_water = true, .cuts_triggers = true, \
                  .eye_height = 22, .light_curve = {QUAKE_NEUTRAL_BYTE, DISPLAY_GAMMA, 0, 2}, \
                  .has_entity_alpha = true

const TargetRules BSP2_TARGET = {
    .name = "bsp2",
    .format = FORMAT_BSP2,
    .older_format = FORMAT_2PSB,
    .most_coordinate = WIDE_COORDINATE,
    OF_QUAKE,
};

const TargetRules QUAKE_TARGET = {
    .name = "quake",
    .format = FORMAT_BSP29,
    .roomier = &BSP2_TARGET,
    .most_coordinate = NARROW_COORDINATE,
    OF_QUAKE,
};

const TargetRules GOLDSRC_TARGET = {
    .name = "goldsrc",
    .format = FORMAT_BSP30,
    .dialect = DIALECT_GOLDSRC,
    .light = &GOLDSRC_LIGHT_TARGET,
    OF_ALL_THREE,
    .may_leave_textures_out = true,

    .most_coordinate = NARROW_COORDINATE,
    .player = HULL(16, -36, 36),
    .hull_count = 3,
    .hulls = {HULL(16, -36, 36), HULL(32, -32, 32), HULL(16, -18, 18)},
    .models_hold_liquid = true,

    .eye_height = 28,
    .light_curve = {GOLDSRC_NEUTRAL_BYTE, GOLDSRC_GAMMA},
    .has_render_modes = true,
};
