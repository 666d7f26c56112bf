/* Ambient occlusion, which mappers call dirt: the mean share of a set depth by which the rays from
 * a luxel fall short. It dims the lights that ask for it. */
#pragma once
#include "compilers/radiance/bake/receivers.h"

enum { AO_TILTS = 3, AO_TURNS = 16, AO_RAYS = AO_TILTS * AO_TURNS };

typedef struct {
    uint32_t count;
    double depth;
    Vec3 directions[AO_RAYS]; /* about +Z */
} AoRays;

bool ao_is_wanted(const Settings *settings, const Lighting *lighting);

/* None unless it is wanted. */
AoRays ao_rays_of(const Bake *bake);

/* Those by which the flood light finds open space; none if there is no such light. */
AoRays ao_rays_of_flood(const Bake *bake);

/* From 0 in the open, which it must be at first, to 1. Faces on any of `channels` count. */
void ao_measure(const AoRays *rays, Receivers *receivers, uint32_t channels,
                float occlusion[PACKET_LANES]);

/* The share of light that ambient occlusion leaves. */
static inline double ao_factor(AoStrength ao, double occlusion)
{
    if (ao.scale <= 0 || occlusion <= 0)
        return 1;
    return 1 - smaller(ao.scale * (ao.gain == 1 ? occlusion : pow(occlusion, ao.gain)), 1);
}
