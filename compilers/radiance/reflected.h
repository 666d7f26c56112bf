/* The light that surfaces give back, in two parts. Rays find the broad part with little noise. A
 * small bright spot, such as the wall beside a torch, they would hit only now and then, which shows
 * as blotches; so whatever is far above the level's mean becomes lights of its own. */
#pragma once
#include "compilers/radiance/blocks.h"

typedef struct {
    Packed *broad; /* one a luxel */
    LightList hot_spots;
} Reflected;

/* From the steady and indirect light of that style which the tiles hold now. Without `blocks`, all
 * of it is broad. */
Reflected reflected_light(Arena *arena, Bake *bake, const Blocks *blocks, uint8_t style);
