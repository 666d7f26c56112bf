/* The brushes that the engine's traces and physics meet, and the leaves that list them. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* Fills the level's brushes and sides. The level must have its world's tree. `lists` has one list
 * for each of its leaves and then one for each model after the world, and gets their brushes. */
void collision_build(Scene *scene, Level *level, IndexList *lists);
