/* What the targets that store Quake 3's light share with its dialect. */
#pragma once
#include "compilers/input/dialects/keys.h"

/* Whether worldspawn turns one part of sRGB on, by that part's keys or by those for all parts. */
bool quake3_is_srgb(Keys world, Key on, Key off);
