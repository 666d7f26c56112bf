/* Finds each luxel a place to take its light.
 *
 * Many luxels lie on or past their face's outline. Each starts at the nearest point inside it, and
 * moves out to its own point of the grid only if nothing is in the way. So light never comes from
 * behind a wall, while faces side by side in a plane sample one and the same field of light. */
#pragma once
#include "compilers/radiance/bake.h"

/* Fills `bake->luxels`. */
void placement_run(Bake *bake);

/* Tries to move each of `count` points to its goal, and returns a bit for each that got there with
 * room to spare. */
uint64_t placement_reach(const Bake *bake, uint32_t model, const Vec3 *starts, const Vec3 *goals,
                         uint32_t count);
