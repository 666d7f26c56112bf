/* From the models' layouts to a level's nodes, leaves, faces and models, numbered as Quake's
 * formats want them: leaf 0 is all that is solid, the world's leaves follow, parents come before
 * children, and the faces of a node and of a model are consecutive. */
#pragma once
#include "compilers/cleave/targets/layout.h"
#include "compilers/cleave/tree/clusters.h"

/* Just the world's leaves from 1 on have clusters. Sky gets one more, which has no portals. */
void quake_tree_assemble(Scene *scene, const Layout *layouts, const Clusters *clusters,
                         Level *level);
