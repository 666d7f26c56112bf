/* Solids of any shape, as lists of convex pieces. Once the workshop is spent, these return early
 * with results that mean nothing. */
#pragma once
#include "compilers/core/geometry/box_tree.h"
#include "compilers/input/recipe/piece.h"

Box pieces_bounds(PieceList pieces);
const BoxTree *pieces_index(Arena *arena, PieceList pieces);

void pieces_drop_empty(PieceList *pieces);

/* Appends a moved copy of each. */
void pieces_add_moved(Workshop *shop, PieceList *out, PieceList pieces, const Transform *transform);

/* Takes `cutter`, whose pieces do not overlap, out of `solid`. Every face that this lays bare has
 * the cutter's slot. What was taken is appended to `removed`, which may be NULL. */
void carve_subtract(Workshop *shop, PieceList *solid, PieceList cutter, PieceList *removed);

/* The same space, in pieces that do not overlap. The earlier of two keeps what they share. */
PieceList carve_disjoint(Workshop *shop, PieceList pieces);

/* Of the space that they fill, whether or not they overlap. */
double carve_volume(Workshop *shop, PieceList pieces);

/* Takes from `parts`, which lie in `facet`, what the piece holds or stands against. With
 * `wins_ties`, also what lies in a side of the piece that looks the same way. */
void carve_hide(Workshop *shop, WindingList *parts, const Facet *facet, const Piece *piece,
                bool wins_ties);

/* A workshop for work whose results are only measured. Closing it frees them. */
typedef struct {
    Workshop shop, *outer;
    Arena arena;
} Trial;

Workshop *trial_open(Trial *trial, Workshop *outer);
void trial_close(Trial *trial);
