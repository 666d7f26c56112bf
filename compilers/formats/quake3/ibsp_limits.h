/* The limits of Quake 3's and Qfusion's formats and engines. */
#pragma once
#include "compilers/formats/level_file.h"

/* In the roomier of the two. */
enum { IBSP_MOST_FOGS = 255 };

/* `level` is the file's own. */
LimitList ibsp_limits(Arena *arena, const LevelFile *file, const Level *level);
