#include "compilers/cleave/targets/kerosene.h"

#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/lightmap.h"
#include "compilers/radiance/targets/target.h"

const TargetRules KEROSENE_TARGET = {
    .name = "kerosene",
    .format = FORMAT_KBSP,
    .dialect = DIALECT_KEROSENE,
    .codec = &KBSP_CODEC,
    .cleave = &KEROSENE_CLEAVE_TARGET,
    .light = &KEROSENE_LIGHT_TARGET,

    .level_extension = ".kbsp",
    .leak_extensions = {".kleak"},
    .has_walkmap = true,
    .package = PACKAGE_VAULT,

    .most_coordinate = KBSP_MOST_COORDINATE,
    .player = {{{-16, -16, 0}}, {{16, 16, 72}}},
    .unknown_contents = MASK_CURRENT | CONTENTS_LAVA,
    .has_lit_water = true,

    .has_builtin_classes = true,
    .names_world_model = true,
    .reads_only_angles = true,
    .spawns_only_at_start = true,
    .most_moving_models = KBSP_MOST_MOVING_MODELS,

    .eye_height = 64,
    /* It draws nothing darker than 6% of full light. */
    .light_curve = {QUAKE_NEUTRAL_BYTE, DISPLAY_GAMMA, 0.06, 2},
};
