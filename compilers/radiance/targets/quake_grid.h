/* The light grid of Quake's newer engines, which lights whatever moves. */
#pragma once
#include "compilers/formats/quake/bspx.h"
#include "compilers/radiance/targets/target.h"

/* It spans the world's faces, and lives in the arena of the bake's job. */
PointGrid quake_grid_open(const Bake *bake);

/* Lights the points in the selection's boxes. False if cancelled. */
bool quake_grid_light(Bake *bake, const PointGrid *grid, const Selection *selection);
