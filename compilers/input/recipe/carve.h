/* Solids of any shape, as lists of convex pieces. Once the CSG context is spent, these return early
 * with results that mean nothing. */
#pragma once
#include "compilers/core/geometry/box_tree.h"
#include "compilers/input/recipe/piece.h"

Box pieces_bounds(PieceList pieces);
const BoxTree *pieces_index(Arena *arena, PieceList pieces);

void pieces_drop_empty(PieceList *pieces);

/* Appends a moved copy of each. */
void pieces_add_moved(Csg *csg, PieceList *out, PieceList pieces, const Transform *transform);

/* Takes `cutter`, whose pieces do not overlap, out of `solid`. Every face that this lays bare has
 * the cutter's slot. What was taken is appended to `removed`, which may be NULL. */
void carve_subtract(Csg *csg, PieceList *solid, PieceList cutter, PieceList *removed);

/* The same space, in pieces that do not overlap. The earlier of two keeps what they share. */
PieceList carve_disjoint(Csg *csg, PieceList pieces);

/* Of the space that they fill, whether or not they overlap. */
double carve_volume(Csg *csg, PieceList pieces);

/* Takes from `parts`, which lie in `facet`, what the piece holds or stands against. With
 * `wins_ties`, also what lies in a side of the piece that looks the same way. */
void carve_hide(Csg *csg, WindingList *parts, const Facet *facet, const Piece *piece,
                bool wins_ties);

/* A CSG context for work whose results are only measured. Closing it frees them. */
typedef struct {
    Csg csg, *outer;
    Arena arena;
} ScratchCsg;

Csg *trial_open(ScratchCsg *trial, Csg *outer);
void trial_close(ScratchCsg *trial);
