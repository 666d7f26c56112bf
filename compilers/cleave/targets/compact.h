/* Keeps of a scene's tables only what a level uses. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* The level's nodes, faces, brushes and sides index the scene's planes, mappings and groups when
 * this is called, and the level's own afterwards. Sections that hold nothing are removed. */
void compact_level(const Scene *scene, Level *level);
