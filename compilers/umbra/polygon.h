/* Cutting float polygons down to what lines of sight can reach, at SIGHT_EPSILON. */
#pragma once
#include "compilers/umbra/gates.h"

/* The winding has at most POLYGON_MOST_CORNERS corners, which are stored relative to `origin`. */
void polygon_load(Polygon *polygon, Winding winding, Vec3 origin);

/* Returns where the polygon lay. It is changed only if that is SIDE_BOTH. */
Side polygon_keep_front(const Kernels *kernels, Polygon *polygon, FloatPlane plane);

/* False if nothing of it is inside the fence. */
bool polygon_keep_within(const Kernels *kernels, Polygon *polygon, const Fence *fence);

/* Encloses all that lines through both polygons reach beyond the second. Turned around, it
 * encloses where they come from before the first. Each plane looks along the lines. */
void fence_between(const Kernels *kernels, Fence *fence, const Polygon *first,
                   FloatPlane first_plane, const Polygon *second, FloatPlane second_plane);
void fence_turn_around(Fence *fence);
