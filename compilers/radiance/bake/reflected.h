/* The light that surfaces give back, in two parts. Rays find the clamped part with little noise. A
 * small bright spot, such as the wall beside a torch, they would hit only now and then, which shows
 * as blotches; so whatever is far above the level's mean becomes lights of its own. */
#pragma once
#include "compilers/radiance/bake/bake.h"

typedef struct {
    Vec3f *clamped; /* one a luxel */
    LightList vpls;
} Reflected;

/* Whether faces with these rules take indirect light at all. */
static inline bool takes_indirect_light(const FaceRules *rules)
{
    return !rules->ignores_lights && (rules->channels & 1);
}

/* From the direct and indirect light of that style which the batches hold now. */
Reflected reflected_light(Arena *arena, Bake *bake, uint8_t style);
