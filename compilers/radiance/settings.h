/* What holds for a whole bake. An option that was given beats worldspawn's keys, which beat the
 * quality level. */
#pragma once
#include "base/options.h"
#include "compilers/model/entity.h"
#include "compilers/model/material.h"
#include "compilers/radiance/light.h"

static const double DISPLAY_GAMMA = 2.2;

typedef struct {
    Dialect dialect;
    const PairList *world; /* worldspawn's keys */
    uint32_t samples;      /* a luxel takes about this many, and their square at an edge */
    uint32_t bounces;
    double lift; /* of a sample off its face */

    double site_spacing; /* between the points at which indirect light is gathered */
    uint32_t site_rays;  /* a multiple of RAY_BATCH */
    double bounce_scale;
    double bounce_colour;  /* from 0, where every surface is grey, to 1 */
    double bounce_nearest; /* surfaces nearer than this give as much as they would from there */

    double dirt_depth, dirt_angle;
    Dirt dirt; /* for whatever has dirt and none of its own */
    bool dirt_everywhere, dirt_on_minlight;
    bool dirt_scatters; /* its rays differ from luxel to luxel, which trades bands for grain */

    double most_light; /* 0 for no limit */
    double range, gamma, scale;
} Settings;

Settings settings_of(const Options *options, Dialect dialect, const PairList *world);

/* The share of what it receives that a surface gives back. */
Vec3 settings_reflectance(const Settings *settings, const Material *material);

/* From a sum of light in the dialect's units to the level's linear ones. */
Vec3 settings_tone(const Settings *settings, Vec3 sum);
