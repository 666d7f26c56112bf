/* Gathers files into a vault. */
#pragma once
#include "compilers/formats/archive/vault.h"
#include "compilers/pipeline/task/task.h"

/* A bundle is a vault of one batch of compiled assets. */
#define BUNDLE_ENDING ".bundle"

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

/* Adds `paths`, which lie in `folder`. Fails with the code "unpackable_name" for a path that has no
 * key, or the same key as another. */
bool vault_add_files(Arena *arena, Vault *vault, const char *folder, TextList paths, Error *err);

/* Packs its `levels`, and each bundle that it reads. */
bool vault_task(Task *task, Error *err);
