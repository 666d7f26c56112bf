/* Half-Life's glowing textures, which .rad files, `info_texlights` and `light_surface` name. */
#pragma once
#include "compilers/input/content/content.h"
#include "compilers/radiance/lights/lighting.h"

typedef struct {
    const char *name;
    Bytes bytes;
} GivenRad;

/* Adds the content's lights.rad, the .rad that is named like `map` and the one that worldspawn
 * names to the entities, as a last `info_texlights`. It does so only for the GoldSrc dialect:
 * `usual` is the level's, unless worldspawn names another. A `given` file, which may be NULL,
 * stands for the one that worldspawn names. */
bool texture_lights_read(Job *job, Content *content, const char *map, const GivenRad *given,
                         Dialect usual, EntityList *entities, Error *err);

/* Whether it is a `light_surface`, under any class. */
bool texture_lights_is_surface(const Entity *entity);

/* Adds the patches of each face that emits, and its own glow. */
void texture_lights_add(const LightingInput *input, Lighting *out);
