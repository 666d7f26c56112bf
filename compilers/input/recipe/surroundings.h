/* What a building needs to be a level by itself. */
#pragma once
#include "compilers/input/recipe/brushes.h"

/* Gives the site's entity, which is the world, a ground and a sky. Appends a spawn, a sun and a
 * lamp for each room to `entities`. */
void surroundings_add(const Site *site, const Building *building, MapEntityList *entities);
