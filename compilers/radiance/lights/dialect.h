/* How a dialect's maps expect to be lit. Each dialect is one row, in a dialect_*.c file, and shared
 * code asks the row and never the dialect's name. */
#pragma once
#include "compilers/core/model/level.h"

typedef struct Settings Settings;
typedef struct LightingInput LightingInput;
typedef struct Lighting Lighting;
typedef struct FaceRules FaceRules;

typedef struct {
    /* Translates its entities and shaders into lights. It stops once it has passed MOST_LIGHTS. */
    void (*add_lights)(const LightingInput *input, Lighting *out);
    /* Reads worldspawn's keys that only this dialect has, over the defaults. May be NULL. */
    void (*read_world)(Settings *settings);

    /* Each of these five may be NULL. */

    /* Marks the entities that give no light, but that the dialect reads with their names. */
    const bool *(*needed_entities)(Arena *arena, const EntityList *entities);
    /* Says what it can of the entities in keys that shared code reads. Twice is as once. */
    void (*restate)(Arena *arena, EntityList *entities);
    /* Gives the rules of the level's groups anew, and may first divide those groups further. */
    const FaceRules *(*refine_rules)(Arena *arena, Level *level, const EntityList *entities,
                                     const Settings *settings, const FaceRules *of_groups);
    /* Its own compiler's tone curve, to whole bytes that Half-Life's format stores. */
    Vec3 (*stored_bytes)(const Settings *settings, Vec3 sum);
    Vec3 (*reflectance)(const Settings *settings, const Material *material);

    bool is_display_space; /* light adds up as bytes that multiply stored colours, not linearly */
    bool reflects_mean_colour; /* the texture's stored colour, and not its linear reflectivity */
    bool sky_occludes;         /* as a wall does, for dirt and floodlight */
    bool ao_dims_bounce;       /* even where worldspawn has no `_dirt` */

    /* If not, the undrawn sides of solid brushes cast shadows too. */
    bool only_faces_cast_shadows;
    bool void_is_sky;               /* a leak lets the sun in */
    bool contents_cast_shadows;     /* in the world any change of them does, and nothing else */
    bool centre_keeps_its_normal;   /* of a face that is smoothed */
    bool glow_adds;                 /* to an emitting face's light, and is no minimum */
    bool weighs_normals_by_area;    /* in smoothing, and not only by the angle at the vertex */
    bool buried_takes_centre_light; /* a door's hidden luxels: see face_light.c */
    bool dark_is_fullbright;        /* a level that nothing lights has no lightmaps at all */
    bool liquids_face_all_bounce;   /* as if they were turned to each surface that it comes from */
    bool has_texture_lights;        /* texture_lights.h */
    bool adds_glows_itself;         /* so the emission of materials is not made into lights again */
    bool needs_surfaces;            /* without its .ksurf, a level has lost keys that light needs */

    /* In a target with one layer, styled lights are baked into that. */
    bool merged_styles_bounce;
} LightDialect;

extern const LightDialect KEROSENE_LIGHT_DIALECT, SOURCE_LIGHT_DIALECT, GOLDSRC_LIGHT_DIALECT,
    QUAKE_LIGHT_DIALECT, QUAKE3_LIGHT_DIALECT;

const LightDialect *light_dialect(Dialect dialect);
