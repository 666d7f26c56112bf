/* Curved surfaces of classic sources, cut into the faces of a mesh. */
#pragma once
#include "compilers/geometry/winding.h"
#include "compilers/model/map.h"

enum { PATCH_MOST_SIDE = 31, DISPLACEMENT_MOST_SIDE = 17 };

typedef struct {
    Vec3 position;
    double uv[2]; /* in image repeats */
} PatchPoint;

/* Quake 3's grid of quadratic Bezier pieces: `points[row * width + column]`, both sizes odd. */
void patch_to_mesh(Arena *arena, const PatchPoint *points, uint32_t width, uint32_t height,
                   Paint paint, MapMesh *mesh);

/* Source's displacement: a quadrilateral, clockwise from the grid's first corner, and how far
 * each of its `side` by `side` points has moved. */
void displacement_to_mesh(Arena *arena, const Vec3 corners[4], const Vec3 *moves, uint32_t side,
                          Paint paint, MapMesh *mesh);
