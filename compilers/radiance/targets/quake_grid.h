/* The light grid of Quake's newer engines, which lights whatever moves. */
#pragma once
#include "compilers/formats/quake/bspx.h"
#include "compilers/radiance/targets/target.h"

/* The bounds of the entities with `_lightgrid_hint`. */
Box quake_grid_hints(Dialect dialect, const EntityList *entities);

/* It spans `hints` if they have a volume, and otherwise the world's faces. It lives in the arena of
 * the bake's job. */
PointGrid quake_grid_open(const Bake *bake, Box hints);

/* Lights the points in the selection's boxes. False if cancelled. */
bool quake_grid_light(Bake *bake, const PointGrid *grid, const Selection *selection);
