/* The light that surfaces give back, in two parts. Rays find the broad part with little noise. A
 * small bright spot, such as the wall beside a torch, they would hit only now and then, which shows
 * as blotches; so whatever is far above the level's mean becomes lights of its own. */
#pragma once
#include "compilers/radiance/bake.h"

typedef struct {
    Packed *broad; /* one a luxel */
    LightList hot_spots;
} Reflected;

/* From the steady and indirect light that the luxels hold now. */
Reflected reflected_light(Arena *arena, const Bake *bake);
