/* Puts a Level together from the tree, clusters, faces and solids. */
#pragma once
#include "compilers/cleave/faces/faces.h"
#include "compilers/cleave/tree/clusters.h"

/* The level lives in the job's arena, and holds only what something in it refers to. */
Level assemble_level(Scene *scene, const Space *space, const Clusters *clusters, PieceList pieces);
