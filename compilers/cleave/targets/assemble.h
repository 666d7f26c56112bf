/* Puts a Level together from the tree, clusters, faces and solids. */
#pragma once
#include "compilers/cleave/faces/faces.h"
#include "compilers/cleave/tree/clusters.h"

/* For formats whose leaves list their faces. The level lives in the job's arena, has no brushes
 * yet, and is not compacted. */
Level assemble_level(Scene *scene, const Space *space, const Clusters *clusters, PieceList pieces);

/* Due once its faces are final. */
void assemble_leaf_faces(Scene *scene, Level *level);
