/* The solids that stop a player, each grown by a box: the box touches a solid just where its
 * origin touches the grown one. May be called from a work item. */
#pragma once
#include "compilers/cleave/collision/bevels.h"

/* For each of the scene's solids. They are the same for every box. */
const BevelList *grown_bevels(const Scene *scene, Arena *arena);

/* A scene of only planes and solids, all structural but for liquids. A side that the box cannot
 * touch has no polygon, and is undrawn, so that it never wins a tie against one that it can. */
Scene grown_scene(const Scene *scene, const BevelList *bevels, size_t hull, Arena *arena);
