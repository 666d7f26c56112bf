/* Dirt: how much short of a set depth the rays from a luxel fall, in the mean. It dims the lights
 * that ask for it. */
#pragma once
#include "compilers/radiance/receivers.h"

enum { DIRT_TILTS = 3, DIRT_TURNS = 16, DIRT_RAYS = DIRT_TILTS * DIRT_TURNS };

typedef struct {
    uint32_t count;
    Vec3 directions[DIRT_RAYS]; /* about +Z */
} DirtRays;

/* None if nothing in the bake takes dirt. */
DirtRays dirt_rays_of(const Bake *bake);

/* From 0 in the open, which it must be at first, to 1. Faces on any of `channels` count. */
void dirt_measure(const DirtRays *rays, Receivers *receivers, uint32_t channels,
                  float occlusion[BEAM_LANES]);

/* The share of light that dirt leaves. */
static inline double dirt_factor(Dirt dirt, double occlusion)
{
    if (dirt.scale <= 0 || occlusion <= 0)
        return 1;
    return 1 - smaller(dirt.scale * (dirt.gain == 1 ? occlusion : pow(occlusion, dirt.gain)), 1);
}
