/* A building as a model for other tools and engines. */
#pragma once
#include "compilers/input/content/materials.h"
#include "compilers/input/recipe/building.h"

/* Binary glTF in the recipe's own frame: a node for each group, and in it a primitive for each
 * material and side. It holds only the surface, and the pictures that `materials` can find. */
bool model_write(Arena *arena, const Building *building, MaterialLibrary *materials, Bytes *out);
