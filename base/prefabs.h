/* The prefabs, instances and recipes that a map includes, and the files that go with a recipe,
 * found as the compiler finds them. */
#pragma once
#include "base/arena.h"

typedef struct {
    const char *path;  /* from a content folder */
    const char *local; /* on this machine */
} Located;

typedef LIST(Located) LocatedList;

/* Adds to `maps` what they include, at any depth, from the absolute `folders`. Only maps count, so
 * a stranger's map cannot have a private file sent. Returns whether one of them lies above the
 * folders, where the compiler does not look. */
bool prefabs_follow(Arena *arena, TextList folders, LocatedList *maps);
