/* The light grid's samples, which light whatever moves. */
#pragma once
#include "compilers/radiance/targets/target.h"

/* Light in the dialect's units as Quake 3's bytes, of which 64 shows a texture unchanged. */
static inline void quake3_bytes(const Settings *settings, Vec3 light, uint8_t out[3])
{
    colour_to_bytes(vec3_scale(settings_bytes(settings, light), 0.5), out);
}

typedef struct GridSamples GridSamples;

/* In the arena of the bake's job. */
GridSamples *quake3_grid_open(const Bake *bake, Box world_bounds);

/* Lights the points in the selection's boxes, and replaces the grid's lump and FBSP's array of
 * indices into it. False if cancelled. */
bool quake3_grid_encode(Bake *bake, GridSamples *work, Encoding *encoding);
