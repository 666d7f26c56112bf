/* A batch of points near each other that take light together, and how much of a light they get. */
#pragma once
#include "compilers/radiance/bake.h"

typedef struct {
    uint32_t count;
    size_t luxels[RAY_BATCH];
    Vec3 positions[RAY_BATCH], normals[RAY_BATCH];
    Box bounds;
    uint32_t model;
    bool two_sided;
    bool flat; /* they lie in one plane, whose normal they all have */

    /* A layer holds one sample of each receiver. Layers come in pairs that lie opposite each other,
     * the outermost first. The first `scout_count` of them look for an edge of light. */
    uint32_t layer_count, scout_count;
    Vec3 (*layers)[RAY_BATCH]; /* NULL until receivers_spread */
} Receivers;

/* Empty, for receivers_add. */
void receivers_start(Receivers *receivers);
void receivers_add(Receivers *receivers, const Bake *bake, size_t luxel);

/* The tile's placed luxels. */
void receivers_of_tile(Receivers *receivers, const Bake *bake, const Tile *tile);

/* Gives a tile's receivers their samples. One that a wall cuts off from its luxel stays on it. */
void receivers_spread(Receivers *receivers, Arena *scratch, const Bake *bake, const Tile *tile);

/* Any number names a layer. */
const Vec3 *receivers_layer(const Receivers *receivers, size_t layer);

/* Whether any of a few of the receivers gets the light. Other layers try other receivers. */
bool receivers_glimpse(const Receivers *receivers, const Bake *bake, const Light *light,
                       size_t layer);

/* The share of the light that each receiver gets, from one layer (a few, at the edge of a sparse
 * sun) or as the mean of all. Both
 * return false if every share is 0. */
bool receivers_shares_in_layer(const Receivers *receivers, const Bake *bake, const Light *light,
                               size_t layer, double shares[RAY_BATCH]);
bool receivers_shares(const Receivers *receivers, const Bake *bake, const Light *light,
                      double shares[RAY_BATCH]);
