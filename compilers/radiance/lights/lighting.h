/* Everything that lights a level, read from its entities and materials by its dialect's rules. */
#pragma once
#include "compilers/input/dialects/named_entities.h"
#include "compilers/radiance/lights/occluders.h"

/* Far above any real level's count. */
enum { MOST_LIGHTS = 1 << 18 };

/* Of one kind, about single entities. */
enum { MOST_WARNINGS = 10 };

typedef struct {
    uint8_t style;
    Vec3 light;
} StyleLight;

typedef LIST(StyleLight) StyleLightList;

/* A sky whose colour goes from one to the other with the cosine to its sun. Each is what a floor
 * would get from a whole sky of that colour. */
typedef struct {
    uint8_t style;
    Vec3 aim; /* of the sun */
    Vec3 near_sun, far_from_sun;
} Sky;

struct Lighting {
    LightList lights;
    bool has_style[NO_STYLE];
    StyleLightList *glows; /* the least light of each face that emits; NULL if none does */
    bool is_dark;          /* nothing gives any light */

    /* For each model, the style into which it reflects; NO_STYLE where that is not switched. NULL
     * if none is. Only bake/patches.h heeds it. */
    const uint8_t *bounce_styles;

    Vec3 ambient; /* added everywhere */
    AoStrength ambient_ao;
    Vec3 flood;          /* added as far as the space before a point is open, */
    double flood_depth;  /* to this depth */
    Vec3 sky_glow;       /* what a floor receives from a wholly open sky, beside the suns */
    LIST(Sky) skies;     /* the parts of that glow, for bake/patches.h */
    bool sky_only_fills; /* the glow raises what lamps leave darker, and adds to nothing */
    Vec3 sky_in_probes;  /* the sky's colour in a cubemap */
};

struct LightingInput {
    Job *job; /* the lights live in its arena */
    const NamedEntities *entities;
    const Settings *settings;
    const FaceRules *rules;
    const Occluders *occluders;
    bool is_cut_by_cleave; /* and not by another compiler */
};

/* Fails as ERROR_LIMIT, with the code "too_many_lights". */
bool lighting_read(const LightingInput *input, Lighting *out, Error *err);

/* Gives the light the `style` of its entity. False if it is to be left out: where the level has one
 * layer, that holds every light that starts on. */
bool lighting_apply_style(const Settings *settings, Keys keys, Light *light);

/* Clear of its own face, and still below most samples of the faces round it. */
static const double USUAL_PATCH_LIFT = 0.125;

/* Adds copies of a LIGHT_PATCH that cover the surface. They are the fewer, the more area glows in
 * the whole level. They shine from `lift` in front of it. */
void lighting_add_patches(Arena *arena, const Surface *surface, Light patch, double whole_area,
                          double lift, Lighting *out);

/* The nearest open spot for a light that stands in or against a wall, if there is one. */
Vec3 lighting_nudged(const Level *level, Vec3 position);
