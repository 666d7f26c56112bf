/* Quake's lights with `_surface`, which are templates for the faces with that texture. A classic
 * one is copied over them. An emissive one makes them shine by their area. */
#pragma once
#include "compilers/radiance/lights/lighting.h"

/* Warns of an `_emissivequality` or a `_surflight_targetname` that names nothing. */
void surface_lights_review(const LightingInput *input);

bool surface_light_is_emissive(Keys template, Keys world);

/* `light` is what the template would give where it stands. They live in `scratch`. */
LightList surface_light_copies(Arena *scratch, const LightingInput *input, Keys template,
                               Light light);

/* `level`, `colour` and the light's style are the template's. `colour` is NULL if it gives none. */
void surface_light_emit(const LightingInput *input, Keys template, double level, const Vec3 *colour,
                        Light styled, Lighting *out);
