/* Triangles over a convex polygon whose edges hold extra corners, as mending T-junctions leaves
 * them. A fan would make triangles without area along those edges, and so open the cracks again. */
#pragma once
#include "compilers/core/geometry/winding.h"

enum { TRIANGULATE_MOST_CORNERS = 64 };

/* Its least height; negative if it is wound the wrong way. */
double triangle_width(Vec3 a, Vec3 b, Vec3 c, Vec3 normal);

/* Appends three corner numbers for each triangle, clockwise, such that the thinnest triangle is as
 * wide as can be, and returns that width. Every corner is used. */
double triangulate(Arena *arena, Winding polygon, Vec3 normal, IndexList *out);

/* Cuts a polygon of any size in two along a diagonal, with about half the corners in each. */
void triangulate_halve(Arena *arena, Winding polygon, Winding halves[2]);
