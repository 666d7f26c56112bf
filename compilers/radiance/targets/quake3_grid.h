/* The light grid's samples, which light whatever moves. */
#pragma once
#include "compilers/radiance/targets/quake3_tone.h"
#include "compilers/radiance/targets/target.h"

typedef struct GridSamples GridSamples;

/* In the arena of the bake's job. */
GridSamples *quake3_grid_open(const Bake *bake, Box world_bounds);

/* Lights the points in the selection's boxes, and replaces the grid's lump and FBSP's array of
 * indices into it. False if cancelled. */
bool quake3_grid_encode(Bake *bake, GridSamples *work, Encoding *encoding);
