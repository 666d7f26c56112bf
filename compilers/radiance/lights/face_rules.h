/* How the faces of one group take and stop light, from the keys of the entity they came from. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/radiance/lights/settings.h"

/* Whose light a face stops, as a bit set. */
enum {
    SHADOWS_WORLD = 1,
    SHADOWS_ITSELF = 2,
    SHADOWS_OTHER_MODELS = 4,
    SHADOWS_ALL = 7,
};

/* Which luxels of a model take the light at its centre. */
typedef enum {
    CENTRE_LIGHTS_BURIED,
    CENTRE_LIGHTS_ALL, /* as a minimum */
    CENTRE_LIGHTS_NONE,
} CentreLight;

typedef struct FaceRules {
    unsigned shadows;
    uint32_t channels;
    bool is_on_first_channel_too; /* for bounced light and dirt */
    Vec3 minlight;
    const PairList *without_minlight; /* keys that name textures; NULL if none does */
    bool is_mottled;                  /* its minimum light is */
    double most_light, colourfulness; /* the first is 0 for no limit */
    double alpha;                     /* below 1 it is glass */
    Vec3 tint;                        /* unless black, it is glass that lets this much pass */
    int sides;                        /* that take light: 1, 2, or 0 to leave that to the texture */
    CentreLight centre_light;
    bool ignores_lights, takes_ao, reflects;
    bool lets_samples_in; /* though it casts shadows */
    bool has_no_layers;
    /* Faces blend where the cosine between them is at least this; above 1 for flat shading. */
    double phong_convex, phong_concave;
    double phong_across; /* the same for a face of another `phong_group` */
    int32_t phong_group, surface_light_group;
} FaceRules;

/* One for each of the level's groups. */
const FaceRules *face_rules_of_groups(Arena *arena, const Level *level, const Settings *settings);

/* The least light of a face with that texture. */
Vec3 face_rules_minlight(const FaceRules *rules, const char *texture);
