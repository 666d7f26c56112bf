/* Clip hulls. Quake's engines move a box by tracing a point through a tree of the solids, each
 * grown by that box. */
#pragma once
#include "compilers/cleave/tree/space.h"

typedef struct Hulls Hulls;

/* One tree for each of the target's boxes and each model. It only reads the scene, and reports
 * nothing, so it may run in a work item beside the rest of the compile. */
Hulls *hulls_build(const Scene *scene, const Space *space, Arena *arena);

/* Gives the level its clip nodes, their planes, and each model its heads. */
void hulls_add_to_level(const Hulls *hulls, Scene *scene, Level *level);
