/* Light that a Quake level stores but does not show on its faces, made into a .lit so that it can
 * be drawn there. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

typedef enum {
    SHOWN_LIGHTMAPS,
    SHOWN_DIRECTION, /* LIGHTINGDIR's three bytes, as red, green and blue */
    SHOWN_GRID,      /* what a model that stands just before each luxel takes from the grid */
} ShownLight;

/* Replaces the level's `lit`, unless the lightmaps are to be shown. Fails if it lacks that lump. */
bool other_light_show(Arena *arena, Compiled *compiled, ShownLight shown, Error *err);
