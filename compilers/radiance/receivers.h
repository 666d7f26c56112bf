/* A bundle while it takes light, and how much of a light each of its lanes gets. */
#pragma once
#include "compilers/radiance/bake.h"

typedef struct {
    Tracer *tracer;
    const Bundle *bundle;
    Region region;
    Facing facing;
    uint32_t model;
    uint32_t shutters; /* how many of the level's are closed */
    BeamLayer centres; /* starts at the bundle's positions */

    /* A layer starts at one sample of each luxel. The scouts' layers come first, and the rest are
     * placed only once they are needed. */
    const Luxel *luxels; /* NULL until receivers_spread */
    BeamLayer *samples;
    uint32_t placed;
} Receivers;

void receivers_start(Receivers *receivers, Tracer *tracer, const Bundle *bundle, uint32_t model,
                     Facing facing);

/* Gives the bundle's luxels their samples, in the tracer's scratch. */
void receivers_spread(Receivers *receivers, const Luxel *luxels);

/* The layers of samples, of which at least `count` are placed. */
BeamLayer *receivers_samples(Receivers *receivers, uint32_t count);

/* How many samples a light is worth: `least` in any case, and up to `most` if an edge of the light
 * crosses the bundle. Lights take turns at the first `among` of the pattern. All three are powers
 * of two, in rising order. */
typedef struct {
    uint32_t least, most, among, turn;
} Effort;

/* The share of the light that each of the `lanes` gets, and 0 in the others. Returns those that get
 * any. */
uint32_t receivers_shares(Receivers *receivers, const Light *light, uint32_t lanes, Effort effort,
                          float shares[BEAM_LANES]);

void lanes_add_light(Vec3Lanes *sums, Vec3 strength, const float shares[BEAM_LANES]);
