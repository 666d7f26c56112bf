/* How many lightmap pages of 128 x 128 the first OpenGL engines need for a level. Past their last
 * they stop with "AllocBlock: full". */
#pragma once
#include "compilers/core/model/level.h"

/* It counts no further than this. */
enum { MOST_COUNTED_PAGES = 1024 };

size_t lightmap_pages_count(Arena *arena, const Level *level);

/* A sentence that names the textures whose faces, at twice the scale, would bring the level down to
 * `most` pages; or NULL if a handful of them would not. */
const char *lightmap_pages_advice(Arena *arena, const Level *level, size_t most);
