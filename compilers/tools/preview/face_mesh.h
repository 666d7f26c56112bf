/* The triangles of one face: a polygon, or one of Quake 3's meshes and patches. */
#pragma once
#include "compilers/tools/preview/scenery.h"

typedef struct {
    Vertex *vertices;
    size_t vertex_count;
    IndexList indices;
    int32_t page; /* or NO_PAGE */
} FaceMesh;

/* `tile` is NULL in a level without light, whose faces are then shaded by the way they look. */
FaceMesh face_mesh_of(Arena *arena, const Scenery *scenery, size_t face, const Look *look,
                      const Tile *tile);

/* Rebuilds a quadrilateral about its centre, facing +X, and adds that centre to `origin`. False,
 * with nothing changed, for any other mesh, and for an upright one that lies on its side. */
bool face_mesh_to_billboard(FaceMesh *mesh, Facing facing, Vec3 *origin);
