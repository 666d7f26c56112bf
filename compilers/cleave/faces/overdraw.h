/* For an engine that has a depth buffer and stores triangles: a side is cheaper as one polygon that
 * runs on under what stands on it, than as the pieces that show. Safe to call from any thread. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* One polygon that covers the visible `parts` of the side; or those, if it would show elsewhere. */
WindingList overdraw_cover(const Scene *scene, Arena *arena, const Solid *solid,
                           const SolidSide *side, WindingList parts, IndexList neighbours);
