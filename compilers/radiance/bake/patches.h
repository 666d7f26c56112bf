/* Indirect light by classic radiosity, for lightmaps that want many bounces in every style.
 *
 * Each lit face is cut into patches of about 4 x 4 luxels. A patch sends rays over its hemisphere
 * once, and remembers which patches they meet. Every bounce of every style is then a sum over those
 * lists, and traces nothing. Only the first bounce has bright spots that so few rays would turn
 * into blotches, so there the excess of bright patches is sampled as lamps (see reflected.h). Last,
 * each luxel interpolates between the patches near it, on its own face and on those that
 * continue it. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* As indirect_run. It always solves the whole level, and replaces the light of the selection. */
bool patches_run(Bake *bake, const Selection *selection);
