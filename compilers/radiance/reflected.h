/* The light that surfaces give back, in two parts. Rays find the broad part with little noise. A
 * small bright spot, such as the wall beside a torch, they would hit only now and then, which shows
 * as blotches; so whatever is far above the level's mean becomes lights of its own. */
#pragma once
#include "compilers/radiance/bake.h"

typedef struct {
    Packed *broad; /* one a luxel */
    LightList hot_spots;
} Reflected;

/* Whether faces with these rules take indirect light at all. */
static inline bool takes_indirect_light(const FaceRules *rules)
{
    return !rules->ignores_lights && (rules->channels & 1);
}

/* From the steady and indirect light of that style which the bundles hold now. */
Reflected reflected_light(Arena *arena, Bake *bake, uint8_t style);
