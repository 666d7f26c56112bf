/* Finds luxels and their samples a place to take light.
 *
 * Many lie on or past their face's outline. Such a point crosses to the face beyond the edge, if
 * that is in the same plane or is shaded as one with it, and otherwise stops at the edge. So light
 * never comes from behind a wall, while faces side by side sample one and the same field of light.
 */
#pragma once
#include "compilers/radiance/bake.h"

/* Gives each lightmap its outline. */
void placement_prepare(Bake *bake);

/* Fills the tile's luxels, and its set of placed ones. */
void placement_of_tile(Tracer *tracer, Tile *tile);

/* Samples of one face on their way to their places. */
typedef struct {
    uint32_t count;
    Vec3 points[RAY_BATCH]; /* on the face's plane */
    Vec3 homes[RAY_BATCH];  /* their luxels' positions, where those that find no place go */
} SampleBatch;

/* Replaces each point by its place. */
void placement_of_samples(Tracer *tracer, uint32_t face, SampleBatch *samples);
