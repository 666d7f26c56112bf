/* What is left of a side once other solids have hidden their parts of it. Solids themselves stay
 * whole. Safe to call from any thread. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* The other solids of its model that touch this one. */
IndexList csg_neighbours(const Scene *scene, Arena *arena, uint32_t solid);

/* The parts of a structural side that are not inside or against another structural solid. */
WindingList csg_structural_parts(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                                 IndexList neighbours);

/* The parts of a side that nothing hides. */
WindingList csg_visible_parts(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                              IndexList neighbours);

/* The parts of a polygon that are farther than `margin` from every structural solid. */
WindingList csg_parts_in_the_open(const Scene *scene, Arena *arena, Winding winding, double margin);
