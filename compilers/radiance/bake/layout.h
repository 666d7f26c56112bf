/* Sorts the tiles into blocks. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* The most luxels of one. */
enum { BLOCK_LUXELS = 768 };

/* Sets the bake's `blocks`, but for their batches, and its `block_tiles`. */
void blocks_form(Bake *bake);

/* Equal for the points of one cube of that size. */
uint64_t cell_key(Vec3 point, double size);
