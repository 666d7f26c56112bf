/* The shape of each leaf of a tree, found without its portals. */
#pragma once
#include "compilers/cleave/tree/tree.h"

typedef struct {
    Box bounds; /* empty if the leaf holds no space at all */
    Vec3 centre;
    /* A solid this near the centre fills the cell. Facets stray from the tree's planes, and brushes
     * that all but touch have no facets between them, so this is not 0 where there is room. */
    double margin;
} Cell;

typedef void CellVisitor(void *context, uint32_t leaf, const Cell *cell, Arena *scratch);

/* Visits the part within `bounds` of each leaf, on any thread. May be called from a work item. */
void cells_visit(Pool *pool, const Tree *tree, Box bounds, CellVisitor *visit, void *context);
