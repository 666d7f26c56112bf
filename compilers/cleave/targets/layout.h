/* A model as Quake's formats need it: one tree that holds its detail, liquids and sky too, with
 * every face cut to fit a node. The world's tree is the structural one, with its leaves split
 * further, so clusters and portals stay as they are. */
#pragma once
#include "compilers/cleave/faces/faces.h"

typedef struct {
    Tree tree;
    PieceList *faces;   /* for each node, on that node's plane or its reverse */
    uint32_t *contents; /* for each leaf, as filling_of gives them */
    Box *bounds;        /* for each leaf */
} Layout;

/* One for each model. `pieces` are in the order of their models. */
Layout *layouts_build(const Scene *scene, const Space *space, PieceList pieces);
