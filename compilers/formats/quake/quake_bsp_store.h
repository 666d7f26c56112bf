/* From a Level to the lumps of BSP29, BSP2 or BSP30. */
#pragma once
#include "compilers/formats/level_file.h"

/* The level has no light or visibility yet, and every material has its `miptex`. Numbers that are
 * too wide for the format are cut: ask quake_limits before using the file. */
LevelFile quake_store_level(Arena *arena, const Level *level, LevelFormat format);

/* As a leaf or a clip node holds them. */
int32_t quake_stored_contents(uint32_t contents);
