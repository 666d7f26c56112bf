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

typedef struct {
    unsigned shadows;
    uint32_t channels;
    Vec3 minlight;
    const char *without_minlight[3]; /* names of textures, or NULL */
    bool ignores_lights, takes_ao, reflects;
    /* Faces blend where the cosine between them is at least this; above 1 for flat shading. */
    double phong_convex, phong_concave;
    int32_t phong_group, surface_light_group;
} FaceRules;

/* One for each of the level's groups. */
const FaceRules *face_rules_of_groups(Arena *arena, const Level *level, const Settings *settings);

/* The least light of a face with that texture. */
Vec3 face_rules_minlight(const FaceRules *rules, const char *texture);
