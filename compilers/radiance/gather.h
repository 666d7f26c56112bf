/* Indirect light at a bundle: the mean of what rays from it meet, and the hot spots that it sees.
 *
 * All lanes look the same way at once, which makes a tight beam. And since neighbouring bundles use
 * the same directions, what error there is makes no seams.
 */
#pragma once
#include "compilers/radiance/receivers.h"
#include "compilers/radiance/reflected.h"

/* Sets of directions. Each has about half as many again as the one before, from 24. */
enum { PILOT_FAN = 0, ROUGH_FAN = 1, FINEST_FAN = 11, EXHAUSTIVE_FAN = 13, FAN_COUNT };

typedef struct {
    uint32_t count;
    Packed *by_cosine; /* about +Z, for a flat bundle */
    Packed *all_round; /* twice as many, for any other */
} Fan;

typedef struct Reflector Reflector;

struct Indirect {
    Vec3 sky_glow;
    Reflected reflected; /* none while only the sky is gathered */
    LightIndex hot_spots;
    Fan fans[FAN_COUNT];
    const Reflector *reflectors; /* one a surface */
    float per_nearest;           /* how many times `bounce_nearest` goes into a ray */
};

/* Sets the last three. */
void gather_prepare(Arena *arena, Bake *bake, Indirect *indirect);

/* The hot spots that may bring something to the region. */
CandidateList gather_candidates(const Indirect *indirect, Tracer *tracer, const Region *region);

/* `candidates` are those of any region that holds the receivers. */
Vec3Lanes gather_hot_spots(const Indirect *indirect, Receivers *receivers,
                           CandidateList candidates);

/* Adds to `light` the mean of what the fan's rays meet. `deviations`, if given, gets the standard
 * deviation of their brightness. */
void gather_broad(const Indirect *indirect, Receivers *receivers, int fan, Vec3Lanes *light,
                  float deviations[BEAM_LANES]);
