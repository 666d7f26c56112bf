/* From a tree of shapes to convex pieces, and the openings that its cutters name. */
#pragma once
#include "compilers/input/recipe/carve.h"
#include "compilers/input/recipe/recipe.h"

typedef struct {
    const Geometry *cutter;
    Vec3 corners[4];
    Vec3 normal;
} Opening;

typedef LIST(Opening) OpeningList;

/* The pieces do not overlap. */
typedef struct {
    PieceList pieces;
    OpeningList openings;
} Body;

/* With the node's own pose applied. The result holds none of the offal of the work. */
bool evaluate(Csg *csg, const RonDocument *document, const Geometry *geometry, Body *out);

/* The rectangle halfway along that axis of the box. */
Opening opening_across(Box box, int axis);
Opening opening_moved(Opening opening, const Transform *transform);

/* False, with an error laid at `at`, once the CSG context is spent. */
bool evaluate_may_go_on(const Csg *csg, const RonDocument *document, const Ron *at);
