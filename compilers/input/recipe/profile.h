/* The flat outlines that are extruded or revolved. Their points have a Z of 0. */
#pragma once
#include "compilers/core/geometry/winding.h"

/* NULL if the three or more finite points make a simple polygon with no straight corner, by exact
 * tests. Else what is wrong, as the end of a sentence, and at which point. */
const char *profile_fault(const Vec3 *points, size_t count, size_t *index);

void profile_make_clockwise(Vec3 *points, size_t count);

/* Convex, clockwise cells that fill a clockwise profile. They are cut along its own edges, so that
 * an L or a flight of steps becomes rectangles. */
WindingList profile_cells(Arena *arena, Winding profile);
