/* Half-Life's glowing textures, which .rad files and `info_texlights` entities list. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/input/content/content.h"

static const char TEXTURE_LIGHTS_CLASS[] = "info_texlights",
                  SURFACE_LIGHT_CLASS[] = "light_surface";

/* Adds the content's lights.rad, and the .rad that is named like `map`, to the entities as one more
 * `info_texlights`. It does so only for the GoldSrc dialect: `usual` is the level's, unless
 * worldspawn names another. */
bool texture_lights_read(Arena *arena, Content *content, const char *map, Dialect usual,
                         EntityList *entities, Error *err);

/* Sets the emission of the materials that the entities list. An earlier entity beats a later one.
 */
void texture_lights_apply(const EntityList *entities, Level *level);
