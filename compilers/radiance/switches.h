/* Lights and shadows that the game can switch. Each `targetname` among them gets a light style of
 * its own, which the game reads from the entity: `style` on a light, and `switchshadstyle` on a
 * model with `_switchableshadow`. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/radiance/lights/keys.h"

/* Writes the styles into the entities, if the format's games switch lights, and tells whether that
 * `changed` any. Lists that have the same lights and models in the same order get the same styles.
 * Fails with the code "too_many_switches". */
bool switches_assign(Arena *arena, LevelFormat format, EntityList *entities, bool *changed,
                     Error *err);

/* Does that to the file's own entities. Their text stays as it is if they had those styles. */
bool switches_store(Arena *arena, LevelFile *file, Error *err);
