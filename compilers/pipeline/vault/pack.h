/* Gathers files into a vault. */
#pragma once
#include "compilers/formats/archive/vault.h"
#include "compilers/pipeline/task/task.h"
#include "compilers/pipeline/vault/names.h"

/* A bundle is a vault of one batch of compiled assets. */
#define BUNDLE_ENDING ".bundle"

/* Adds `paths`, which lie in `folder`. Fails with the code "unpackable_name" for a path that has no
 * key, or the same key as another. */
bool vault_add_files(Arena *arena, Vault *vault, const char *folder, TextList paths, Error *err);

/* Packs its `levels`, and each bundle that it reads. */
bool vault_task(Task *task, Error *err);
