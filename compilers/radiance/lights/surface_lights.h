/* Quake's lights with `_surface`, which are templates for the faces with that texture. A classic
 * one is copied over them. An emissive one makes them shine by their area. */
#pragma once
#include "compilers/radiance/lights/lighting.h"

bool surface_light_is_emissive(Keys template, Keys world);

/* `light` is what the template would give where it stands. They live in `scratch`. */
LightList surface_light_copies(Arena *scratch, const LightingInput *input, Keys template,
                               Light light);

/* `level` and `style` are the template's. */
void surface_light_emit(const LightingInput *input, Keys template, double level, Light styled,
                        Lighting *out);
