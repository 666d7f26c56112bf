/* All that a map's compile needs of a texture: its size, its mean colour, and its alpha if it has
 * any. A project's maps read these in place of the textures. They pass only between tasks. */
#pragma once
#include "compilers/formats/kerosene/ktex.h"

#define MEASURE_EXTENSION ".measure"

/* The `channels` of a texture that was read from a measure. */
enum { MEASURED_OPAQUE = 0, MEASURED_ALPHA = 2 };

Bytes measure_write(Arena *arena, const Ktex *texture);
bool measure_open(Bytes file, Ktex *out);

/* As ktex_decode. Of a measure, only the alpha means anything. */
Image measure_decode(Arena *arena, const Ktex *texture);
