/* The plan of a level that some games show in a corner of the screen. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/formats/image/image.h"

/* What the picture covers: the bounds made square, and grown so that `border` of its width lies
 * round them. The game works out the same box. */
Box minimap_box(Box bounds, double border);

/* A texel is the thickness of the world's solid there, over the box's height, with its edges
 * sharpened. It is grey, or else white with that as its alpha. North is up. */
Image minimap_draw(Arena *arena, const Level *level, Box box, bool is_alpha);
