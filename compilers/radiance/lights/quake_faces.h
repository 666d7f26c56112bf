/* The faces that Quake's compilers would have made of a surface. A surface light gives light for
 * each face, and maps are lit to suit that, so it must not follow the cuts that Cleave makes. */
#pragma once
#include "compilers/radiance/lights/occluders.h"

/* Replaces the surfaces. Those of one plane, mapping and group are merged while they stay convex,
 * and what has a lightmap is then sliced into strips of 224 texels. Other compilers' trees make
 * further cuts, which this cannot know. */
SurfaceList quake_faces_of(Arena *arena, const Level *level, SurfaceList surfaces);
