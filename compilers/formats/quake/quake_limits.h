/* The limits of Quake's and Half-Life's formats and engines. */
#pragma once
#include "compilers/formats/level_file.h"

/* `level` is the file's own. */
LimitList quake_limits(Arena *arena, const LevelFile *file, const Level *level);
