/* Curved surfaces of classic sources, cut into the faces of a mesh. */
#pragma once
#include "compilers/core/geometry/winding.h"
#include "compilers/core/model/drawing.h"
#include "compilers/core/model/map.h"

enum { PATCH_MOST_SIDE = 31, DISPLACEMENT_MOST_SIDE = 17 };

/* A place on a patch counts pieces, across and then down: control point i stands at i / 2. */
typedef struct {
    PatchPoint *points; /* by rows */
    uint32_t counts[2];
    const double *places[2]; /* of each column and each row, rising */
} PatchGrid;

/* Two patches that share a border are cut alike along it. */
PatchGrid patch_cut(Arena *arena, Patch patch);

/* As q3map2 cuts it for light: each piece into equal steps, by the length of the longest curve,
 * less the rows and columns that bend nothing. If it `joins_others`, borders are cut as above, so
 * that no light comes through between two. */
PatchGrid patch_cut_for_light(Arena *arena, Patch patch, bool joins_others);

/* `size` is its columns and rows. */
Patch patch_of_vertices(Arena *arena, const DrawVertex *vertices, const uint32_t size[2]);

/* ioquake3 refuses a level if one patch needs too many facets or planes to collide with. This cuts
 * such a patch in two that have the same shape. False if it is small enough. */
bool patch_halve_for_engine(Arena *arena, Patch patch, Patch halves[2]);

/* Of its control points. */
Box patch_bounds(Patch patch);

Vec3 patch_normal(Patch patch, double across, double down);

/* The normals that q3map2 gives the control points, by rows. They weigh a short side as much as a
 * long one, and go smoothly round the seam of a tube, so they are not those of the true surface. */
const Vec3 *patch_control_normals(Arena *arena, Patch patch);

/* Blends the vertices' normals as their positions are blended. `size` is its columns and rows. */
Vec3 patch_blended_normal(const DrawVertex *vertices, const uint32_t size[2], double across,
                          double down);

/* Fills the mesh's vertices and faces from its patch. */
void patch_to_mesh(Arena *arena, Paint paint, MapMesh *mesh);

/* Source's displacement: a quadrilateral, clockwise from the grid's first corner, and how far
 * each of its `side` by `side` points has moved. */
void displacement_to_mesh(Arena *arena, const Vec3 corners[4], const Vec3 *moves, uint32_t side,
                          Paint paint, MapMesh *mesh);
