/* The primitive shapes of a recipe, as convex pieces that do not overlap. */
#pragma once
#include "compilers/input/recipe/piece.h"
#include "compilers/input/recipe/recipe.h"

/* In the shape's own frame. Pieces that are small, thin or round are marked as detail. */
PieceList shape_pieces(Csg *csg, const Geometry *shape);

/* Appends the piece, in as many parts as engines and editors need to take it as brushes. */
void shape_add_in_parts(Csg *csg, PieceList *out, Piece piece);
