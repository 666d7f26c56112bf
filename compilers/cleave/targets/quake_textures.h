/* The textures that a level in one of Quake's formats carries. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* Of the source's texture, as the level will hold it. */
void quake_texture_size(const Scene *scene, uint32_t index, uint32_t size[2]);

/* Whether those that Half-Life can find in a WAD are left there. */
bool quake_textures_are_external(const Scene *scene);

/* Gives each of the level's materials its miptex and the name that the engine needs, and adds the
 * other frames of animations. */
void quake_textures_embed(Scene *scene, Level *level);

/* For each of the WADs that were found, and then once for all that were not, whether the engine
 * must open it if textures are left out. */
const bool *quake_textures_needed_wads(const Scene *scene);
