/* PNG files, through libpng. */
#pragma once
#include "compilers/formats/image.h"

/* Alpha is left out. */
bool png_encode(Arena *arena, Image image, Bytes *out, Error *err);
