/* Fewer, larger polygons for the same surface. */
#pragma once
#include "compilers/core/geometry/winding.h"

/* Joins polygons of one plane that share an edge, for as long as the result is convex. Reuses
 * the list that it is given. */
WindingList merge_polygons(Arena *arena, WindingList polygons, Vec3 normal);
