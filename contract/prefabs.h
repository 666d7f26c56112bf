/* The prefabs, instances and recipes that a map includes, and the files that go with a recipe. */
#pragma once
#include "contract/search.h"

/* Adds to `maps` what they include, at any depth. */
void prefabs_follow(Arena *arena, FileSearch *search, LocatedList *maps);
