/* What holds for a whole bake. An option that was given beats worldspawn's keys, which beat the
 * quality level. */
#pragma once
#include "compilers/core/model/material.h"
#include "compilers/formats/lightmap.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/radiance/lights/dialect.h"
#include "compilers/radiance/lights/light.h"
#include "contract/options.h"

/* What the bake must know of how its light will be stored. */
typedef struct {

    bool has_layers;     /* if not, every style that starts on is lit as style 0 */
    double blur;         /* in luxels, as for pattern_of */
    bool is_square_root; /* a byte is the root of linear light, as in Half-Life */
    bool may_be_unlit;   /* engines draw a level without lightmaps at full brightness */
    bool holds_emission; /* the engine knows no glow, so that goes into the lightmap */
} Storage;

/* A byte is 256 * (scale * light / 256) ^ power, within the last two. */
typedef struct {
    Vec3 scale, power;
    double least, most;
} ByteCurve;

struct Settings {
    const Options *options; /* only while the dialect reads the world */
    const LightDialect *dialect;
    Storage storage;
    Keys world;
    bool exhaustive; /* every light, sample and luxel is traced in full */
    uint32_t samples, bounces;
    double asked_bounces; /* which may be more than MOST_BOUNCES */
    double blur;          /* the storage's, and more for soft light */

    double lift;      /* of a sample off its face */
    double clearance; /* between a sample and any wall beside it */

    double unseen_light;  /* a lamp that brings less is left out */
    double direct_scale;  /* by which lamps are stronger than what they bounce */
    double luxel_width;   /* unless 0, of the box over which direct light is averaged */
    uint32_t patch_rays;  /* unless 0, light bounces between patches: see bake/patches.h */
    double rays_per_byte; /* see choose_direction_set in indirect.c */
    bool styles_bounce;
    double bounce_scale;
    double bounce_colour;  /* from 0, where every surface is grey, to 1 */
    double bounce_nearest; /* surfaces nearer than this give as much as they would from there */

    double ao_depth, ao_angle;
    AoStrength ao; /* for whatever has ambient occlusion and none of its own */
    bool ao_everywhere, ao_on_minlight, ao_forbidden;
    bool is_draft;    /* dirt takes a quarter of its rays, and late bounces are inferred */
    bool ao_scatters; /* its rays differ from luxel to luxel, which trades bands for grain */

    bool keeps_directions; /* of the lamps: see ROLE_DIRECTION */
    bool adds_minlight;    /* it is added to the light, and is no floor */
    double most_light;     /* 0 for no limit */
    double range, gamma, scale;
    ByteCurve curve; /* for a dialect that has `stored_bytes` */
};

Settings settings_of(const Options *options, const LightDialect *dialect, Keys world,
                     Storage storage);

/* The share of what it receives that a surface gives back. */
Vec3 settings_reflectance(const Settings *settings, const Material *material);

/* From a sum of light in the dialect's units to a .kbsp's linear ones. */
Vec3 settings_tone(const Settings *settings, Vec3 sum);

/* The same to bytes that multiply a texture's stored colours, of which Quake shows 128 unchanged.
 * They are not yet limited to 255. */
Vec3 settings_bytes(const Settings *settings, Vec3 sum);

/* A bake ends sooner, once the light has settled. */
enum { MOST_BOUNCES = 100 };

void settings_ask_bounces(Settings *settings, double bounces);
