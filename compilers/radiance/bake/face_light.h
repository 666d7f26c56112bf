/* What a finished bake has found for each face, for a target to encode. Light is in the dialect's
 * units: settings_tone and settings_bytes turn it into a target's. */
#pragma once
#include "compilers/radiance/bake/bake.h"

typedef struct {
    uint8_t style;
    Vec3f *colours; /* one for each of the face's luxels, placed or not */
} Layer;

typedef LIST(Layer) LayerList;

/* The direct and indirect light of a luxel, after ambient occlusion. This is what it reflects. */
Vec3 light_received(const Settings *settings, const Vec3 of_role[ROLE_COUNT], double occlusion);

/* What a luxel shows of its roles: max(direct + indirect, minimum light) + additive. */
Vec3f light_shown(const Settings *settings, const Vec3 of_role[ROLE_COUNT], Vec3 minlight,
                  double occlusion);

/* Fills `bake->model_means`, which face_light needs, for the selected faces. They live in `arena`
 * and the bake's temporary memory. False if cancelled. */
bool face_light_prepare(Arena *arena, Bake *bake, const Selection *selection);

/* Style 0, and then every other that reaches the face, however faintly. */
LayerList face_light(Arena *scratch, const Bake *bake, uint32_t face);

/* Keeps those of the layers that show, at most `most`, brightest first. */
void layers_keep_brightest(const Bake *bake, uint32_t face, LayerList *layers, size_t most);
