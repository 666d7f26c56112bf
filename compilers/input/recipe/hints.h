/* Where a building asks for the level's tree to be split. */
#pragma once
#include "compilers/input/recipe/building.h"

/* A thin slab, whose first facet is the hint. */
typedef struct {
    const Member *member; /* to point at */
    Piece slab;
} Hint;

typedef LIST(Hint) HintList;

/* One in each portal that a room lists, and enough others that no leaf holds a crowd of detail.
 * Without `has_structure` every piece is detail, and portals part nothing. */
HintList hints_find(const Building *building, bool has_structure);
