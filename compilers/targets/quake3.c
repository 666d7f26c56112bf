/* Quake 3 and Qfusion. */
#include "compilers/cleave/targets/quake3.h"

#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/radiance/targets/target.h"

/* "light" stands for every class that starts so. */
static const char *const DROPPED_CLASSES[] = {"light", "misc_model", "_decal", "_skybox", NULL};

/* Radiant knows a leak file by the second name. The engine doubles its light as it loads it,
 * keeping the hue, and once more on the screen. */
#define OF_BOTH \
    .dialect = DIALECT_QUAKE3, .codec = &IBSP_CODEC, .cleave = &QUAKE3_CLEAVE_TARGET, \
    .level_extension = ".bsp", .leak_extensions = {".pts", ".lin"}, .draws_leaks_as_points = true, \
    .serves_portals = true, .package = PACKAGE_PK3, .most_coordinate = 65536, \
    .unknown_contents = MASK_CURRENT, .has_lit_water = true, .dropped_classes = DROPPED_CLASSES, \
    .eye_height = 26, .light_curve = {QUAKE_NEUTRAL_BYTE, DISPLAY_GAMMA, 0, 2}

const TargetRules QUAKE3_TARGET = {
    .name = "quake3",
    .format = FORMAT_IBSP,
    .light = &QUAKE3_LIGHT_TARGET,
    .player = {{{-15, -15, -24}}, {{15, 15, 32}}},
    OF_BOTH,
};

const TargetRules QFUSION_TARGET = {
    .name = "qfusion",
    .format = FORMAT_FBSP,
    .light = &QFUSION_LIGHT_TARGET,
    .player = {{{-16, -16, -24}}, {{16, 16, 40}}},
    .light_intensity_key = "_lightingIntensity",
    OF_BOTH,
};
