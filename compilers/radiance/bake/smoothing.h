/* Normals that turn smoothly across faces: by Kerosene's smoothing groups, or Quake's phong keys.
 */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* The faces, listed by vertex. */
typedef struct {
    const Bake *bake;
    uint32_t *first_of_vertex; /* one more than there are vertices */
    uint32_t *faces;
} Smoothing;

Smoothing smoothing_of(Arena *arena, const Bake *bake);

/* The lit face beyond the edge that starts at that corner, if it lies in the same plane or blends
 * with this one; or NO_FACE. */
int32_t smoothing_face_across(const Smoothing *smoothing, uint32_t face, uint32_t corner);

/* A normal for each of the face's corners; NULL if it is flat. Then comes that of its centre, and
 * one for each edge; or zeros, in a dialect that goes by the corners alone. */
const Vec3 *smoothing_corner_normals(Arena *arena, const Smoothing *smoothing, uint32_t face);

/* The normal at a point of the face. Along an edge it depends on that edge's corners alone, so two
 * faces agree where they meet. */
Vec3 smoothing_normal_at(const Surface *surface, const Vec3 *corner_normals, Vec3 point);
