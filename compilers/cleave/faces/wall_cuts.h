/* An engine filters between the luxels of one face. So where a face runs on under a thin wall, the
 * light of one side shows on the other, unless each side is a face of its own. That happens under
 * a detail wall, and to a mesh, since neither is carved. */
#pragma once
#include "compilers/cleave/faces/faces.h"

/* Cuts each of the polygons along the middle of each such wall that stands on it. Posts and trim
 * cut nothing, since light passes round them anyway. */
WindingList wall_cuts_apply(const Scene *scene, Arena *arena, FaceKey key, WindingList polygons);

/* Whether a wall stands along this edge between two faces, so that they must not become one. */
bool wall_cuts_needs_edge(const Scene *scene, Arena *arena, FaceKey key, Vec3 from, Vec3 to);
