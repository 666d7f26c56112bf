/* A batch of points near each other that take light together, and how much of a light they get. */
#pragma once
#include "compilers/radiance/bake.h"

typedef enum {
    FACING_FRONT,
    FACING_BOTH_SIDES,
    FACING_THE_LIGHT, /* a point in the air, which has no normal */
} Facing;

typedef struct {
    Tracer *tracer;
    uint64_t slots; /* which of the following are there */
    Vec3 positions[RAY_BATCH], normals[RAY_BATCH];
    Region region;
    Facing facing;
    uint32_t model;
    uint32_t shutters; /* how many of the level's are closed */

    /* A layer holds one sample of each luxel of a tile. The scouts' layers come first, and the
     * rest are placed only for the luxels that need them. */
    const Tile *tile; /* NULL until receivers_spread */
    Vec3 (*layers)[RAY_BATCH];
    uint64_t refined;
} Receivers;

/* Empty, for receivers_add. */
void receivers_start(Receivers *receivers, Tracer *tracer);
void receivers_add(Receivers *receivers, uint64_t slot, const Luxel *luxel);

/* The tile's placed luxels. */
void receivers_of_tile(Receivers *receivers, Tracer *tracer, const Tile *tile);

/* Gives a tile's receivers their samples. */
void receivers_spread(Receivers *receivers, const Tile *tile);

/* The samples of a layer, placed for at least these slots. Any number names a layer. */
const Vec3 *receivers_layer(Receivers *receivers, uint32_t layer, uint64_t slots);

/* How many samples a light is worth: `least` for every receiver, and up to `most` where an edge of
 * the light passes. Both are powers of two. Lights with another `turn` start at other scouts. */
typedef struct {
    uint32_t least, most, turn;
} Effort;

/* The share of the light that each of the `slots` gets. Returns those that get any. */
uint64_t receivers_shares(Receivers *receivers, const Light *light, uint64_t slots, Effort effort,
                          double shares[RAY_BATCH]);
