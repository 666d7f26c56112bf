/* The operator's content folder. It is stored as a tree when the daemon starts, so that cache keys
 * and manifests name exactly the bytes that tasks read, whatever happens to the folder later. */
#pragma once
#include "server/store.h"

/* Gives the tree, or NULL if `folder` is NULL. Files that the store has are only hashed. */
bool shared_content_import(Arena *arena, const Store *store, const char *folder, const char **tree,
                           Error *err);
