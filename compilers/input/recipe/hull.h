/* Convex hulls of points in space. */
#pragma once
#include "compilers/input/recipe/piece.h"

/* ashlar's rule: the points reach more than 1e-9 out of every plane that it tries. */
bool hull_spans_space(const Vec3 *points, size_t count);

/* Points may repeat, and many may lie in one face. A facet whose neighbours all bend away by less
 * than 45 degrees gets `smoothing_groups`. Gives no piece if the points are flat. */
Piece hull_of_points(Csg *csg, const Vec3 *points, size_t count, uint32_t slot,
                     uint32_t smoothing_groups);

/* The cosine of 45 degrees, and a little more: edges that bend so far are shaded sharp. */
#define SMOOTH_COSINE 0.70711
