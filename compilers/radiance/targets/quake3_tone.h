/* From light to the bytes of Quake 3's formats, of which 64 shows a texture unchanged. */
#pragma once
#include "compilers/radiance/lights/settings.h"

/* What q3map2's flags ask for. */
typedef struct {
    const Settings *settings;
    double brightness, gamma, exposure, compensation, contrast;
    bool is_srgb;
} Tone;

Tone quake3_tone(const Settings *settings);

/* `light` is in the dialect's units, and `scale` multiplies it first. */
void quake3_bytes(const Tone *tone, Vec3 light, double scale, uint8_t out[3]);
