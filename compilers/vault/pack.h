/* Gathers files into a vault. */
#pragma once
#include "compilers/build/task.h"
#include "compilers/formats/vault.h"

/* A map's name inside a vault: ASCII letters and digits in lower case, with one `_` for each run of
 * anything else between them. */
const char *vault_slug(Arena *arena, const char *name);

/* Whether the engine loads files with this extension from a vault. */
bool vault_is_packable(const char *path);

/* Adds `paths`, which lie in `folder`, except those whose key the vault holds already. Fails with
 * the code "unpackable_name" for a path that has no key, or the same key as another. */
bool vault_add_files(Arena *arena, Vault *vault, const char *folder, TextList paths, Error *err);

/* Packs the level and walkmap as maps/`slug`, and with the parameter `root` the packable files of
 * that folder of the source. */
bool vault_task(Task *task, Error *err);
