/* Indirect light at a point: the mean of what rays from it meet, and the hot spots that it sees. */
#pragma once
#include "compilers/radiance/receivers.h"
#include "compilers/radiance/reflected.h"

struct Indirect {
    Vec3 sky_glow;
    Reflected reflected; /* none while only the sky is gathered */
    LightIndex hot_spots;
    uint32_t ray_count;
    Vec3 *directions; /* that many, about +Z */
};

/* The count is a power of two. */
void gather_choose_rays(Arena *arena, Indirect *indirect, uint32_t count);

/* Sets the light of each receiver from `rounds` sets of rays. */
void gather(const Indirect *indirect, Receivers *receivers, uint32_t rounds, Vec3 light[RAY_BATCH]);
