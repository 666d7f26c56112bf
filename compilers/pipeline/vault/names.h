/* What files are called inside a package. */
#pragma once
#include "base/arena.h"

/* A project's name as the engine spells it: ASCII letters and digits in lower case, with one `_`
 * for each run of anything else between them. */
const char *vault_slug(Arena *arena, const char *name);

/* A level's path below a package's maps/, without an extension. Each part is such a slug, or `map_`
 * and a hash where that would keep too little of it. */
const char *vault_level_slug(Arena *arena, const char *path);

/* Whether the engine loads files with this extension from a vault. */
bool vault_is_packable(const char *path);

/* As vault_key, with the capitals of every script lowered. NULL too if the path is not UTF-8. */
const char *vault_key_in_any_script(Arena *arena, const char *path);
