/* All of a level's lightmaps in one picture: each layer of each lit face, or Quake 3's pages. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

/* A PNG in sRGB. Fails as ERROR_INPUT if the level has no light. */
bool lightmap_sheet(Arena *arena, const Compiled *compiled, Bytes *png, Error *err);
