/* A batch while it takes light, and how much of a light each of its lanes gets. */
#pragma once
#include "compilers/radiance/bake/bake.h"

typedef struct {
    Tracer *tracer;
    const LuxelBatch *batch;
    Region region;
    Facing facing;
    uint32_t model;
    bool is_smooth;            /* as for ShadingPoints */
    uint32_t switched_shadows; /* how many of the level's are closed */
    uint32_t panes;            /* likewise */
    RayPacket centres;         /* starts at the batch's positions */

    /* A packet starts at one sample of each luxel. The initial samples' packets come first, and the
     * rest are placed only once they are needed. */
    const LuxelId *luxels; /* NULL until receivers_spread */
    RayPacket *samples;
    uint32_t placed;
} Receivers;

void receivers_start(Receivers *receivers, Tracer *tracer, const LuxelBatch *batch, uint32_t model,
                     Facing facing);

/* Gives the batch's luxels their samples, in the tracer's scratch. */
void receivers_spread(Receivers *receivers, const LuxelId *luxels);

/* The packets of samples, of which at least `count` are placed. */
RayPacket *receivers_samples(Receivers *receivers, uint32_t count);

/* How many samples a light is worth: `least` in any case, and up to `most` if an edge of the light
 * crosses the batch. Which samples those are rotates with `turn`, through the first `among` of the
 * pattern, so that many faint lights cover the luxel between them. The three counts are powers of
 * two, in rising order. */
typedef struct {
    uint32_t least, most, among, turn;
} SampleBudget;

/* The share of the light that each of the `lanes` gets, and 0 in the others. Returns those that get
 * any. */
uint32_t receivers_shares(Receivers *receivers, const Light *light, uint32_t lanes,
                          SampleBudget budget, float shares[PACKET_LANES]);

void lanes_add_light(Vec3Lanes *sums, Vec3 strength, const float shares[PACKET_LANES]);
