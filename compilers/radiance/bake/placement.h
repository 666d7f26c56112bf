/* Finds the point at which each luxel, and each of its samples, takes its light.
 *
 * Many lie on or past their face's outline. Such a point moves onto the face beyond the edge, if
 * that is in the same plane or is smoothed with it, and otherwise stops at the edge. So light never
 * comes from behind a wall, and faces side by side agree along their border.
 *
 * A face with SURFACE_ON_LATTICE follows q3map2, whose luxels stay where they lie if they can. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* Gives each lightmap its outline. False if cancelled. */
bool placement_prepare(Bake *bake);

typedef LIST(Luxel) LuxelList;

/* Sets the tile's `placed` and `unmoved`, and appends the placed luxels to a list that has room for
 * them. */
void placement_of_tile(Tracer *tracer, Tile *tile, LuxelList *luxels);

/* On its face's plane, wherever it was placed. */
Vec3 placement_grid_point(const Bake *bake, const LuxelId *luxel);

/* How far a sample of the block may lie from its luxel. */
double placement_spread(const Bake *bake, const LuxelBlock *block);

/* Gives the packets their starts: one sample of each of the batch's `luxels` in each, from the
 * pattern's sample `first` on. A sample that finds no place goes to its luxel's. */
void placement_of_samples(Tracer *tracer, const LuxelBatch *batch, const LuxelId *luxels,
                          uint32_t first, uint32_t count, RayPacket *packets);

/* Whether the edge that starts at the corner has the same contents over both its sides. A wall may
 * stand on it, or a liquid end there. */
bool placement_is_open_across(const Bake *bake, size_t face, uint32_t corner);
