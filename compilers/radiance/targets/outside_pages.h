/* Lightmap pages as images beside the level, which DarkPlaces and Dæmon read in any size. */
#pragma once
#include "compilers/radiance/targets/target.h"

/* If the flags ask for that, lays the level's pages side by side in larger ones, and leaves those
 * in the encoding's `lit`, as a vault of images whose names are those that the engines look for. */
bool outside_pages_make(const Bake *bake, Encoding *encoding, Error *err);
