/* .ksurf, our side file: the dialect, face attributes and materials that a level's own format
 * cannot hold. docs/formats.md has the layout. */
#pragma once
#include "compilers/core/model/level.h"

Bytes ksurf_write(Arena *arena, const Level *level);

/* Empty `file` changes nothing. One that was written for other geometry fails with the code
 * "stale_surfaces". */
bool ksurf_apply(Arena *arena, Bytes file, Level *level, Error *err);
