/* Cuts what glows into the polygons that q3map2 makes its emitters of. Each casts its shadows from
 * one point and has a backsplash of its own, so the cut shapes the light. */
#pragma once
#include "compilers/radiance/targets/quake3_sides.h"

/* Of the level that `sides` belong to. `placed` holds its models where their entities put them. */
EmitterPolygonList quake3_emitters_of(Arena *arena, const WholeSides *sides, const Model *placed);
