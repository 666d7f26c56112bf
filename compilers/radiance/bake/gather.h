/* Final gathering: the indirect light at a batch is the mean of the light that rays from it meet,
 * plus that of the virtual point lights (VPLs, see reflected.h) that it sees.
 *
 * All lanes look the same way at once, which makes a narrow shaft. Neighbouring batches use the
 * same directions too, so their errors agree and make no seams. */
#pragma once
#include "compilers/radiance/bake/receivers.h"
#include "compilers/radiance/bake/reflected.h"

/* Sets of directions. Each has about half as many again as the one before, from 24. */
enum { PILOT_SET = 0, ROUGH_SET = 1, FINEST_SET = 11, EXHAUSTIVE_SET = 13, SET_COUNT };

typedef struct {
    uint32_t count;
    Vec3f *by_cosine; /* about +Z, for a flat batch */
    Vec3f *all_round; /* twice as many, for any other */
} DirectionSet;

typedef struct Reflector Reflector;

struct Indirect {
    Vec3 sky_glow;
    Reflected reflected; /* none while only the sky is gathered */
    LightIndex vpls;
    DirectionSet sets[SET_COUNT];
    const Reflector *reflectors; /* one a surface */
    float per_nearest;           /* how many times `bounce_nearest` goes into a ray */
};

/* Sets the last three. False if cancelled. */
bool gather_prepare(Arena *arena, Bake *bake, Indirect *indirect);

/* The VPLs that may bring something to the region. */
CandidateList gather_candidates(const Indirect *indirect, Tracer *tracer, const Region *region);

/* `candidates` are those of any region that holds the receivers. */
Vec3Lanes gather_vpls(const Indirect *indirect, Receivers *receivers, CandidateList candidates);

/* Adds to `light` the mean of what the set's rays meet. `deviations`, if given, gets the standard
 * deviation of their brightness. */
void gather_clamped(const Indirect *indirect, Receivers *receivers, int set, Vec3Lanes *light,
                    float deviations[PACKET_LANES]);
