/* Every lit face's lightmap, side by side in one picture. */
#pragma once
#include "compilers/inspect/compiled.h"

/* A PNG in sRGB, clear between the faces. Fails as ERROR_INPUT if the level has no light. */
bool lightmap_sheet(Arena *arena, const Compiled *compiled, Bytes *png, Error *err);
