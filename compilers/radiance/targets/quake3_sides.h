/* The sides that q3map2 would have drawn, and the lattices of luxels that it would lay over them. A
 * luxel takes its light at one point, so they decide where the mapper saw a shadow fall. */
#pragma once
#include "compilers/core/geometry/box_tree.h"
#include "compilers/core/model/level.h"

/* All of it is in the coordinates of the sides' models. */
typedef struct {
    const Level *level;
    const Plane *planes;
    const BoxTree *tree;
    const Box *lightmaps; /* for each side, the bounds of all that share a lattice with it */
} WholeSides;

WholeSides whole_sides_of(Arena *arena, const Level *drawn);

/* The side that a polygon of that model and shader is a part of, or -1. */
int32_t whole_side_under(const WholeSides *sides, uint32_t model, uint32_t material,
                         Winding polygon);

/* Luxels lie at whole steps from `origin`, along the axes of the world. */
typedef struct {
    Vec3 origin;
    double step;
} Lattice;

/* It has larger luxels than `size` if the box would not fit a page. */
Lattice lattice_over(Box box, double size, uint32_t page_side);
