/* The light that surfaces reflect, in two parts. Gathering rays would hit a small bright area, such
 * as the wall beside a torch, only now and then, which shows as blotches. So each luxel's light is
 * clamped to a few times the level's mean, and rays gather only that. The excess is summed in small
 * cells, each of which becomes a virtual point light (VPL) that is sampled like a lamp. */
#pragma once
#include "compilers/radiance/bake/bake.h"

typedef struct {
    Vec3f *clamped; /* one a luxel */
    LightList vpls;
    double mean; /* of both parts, over the area of the faces */
} Reflected;

/* Whether faces with these rules take indirect light at all. */
static inline bool takes_indirect_light(const FaceRules *rules)
{
    return !rules->ignores_lights && ((rules->channels & 1) || rules->is_on_first_channel_too);
}

/* From the direct and indirect light of that style which the batches hold now. False if
 * cancelled. */
bool reflected_light(Arena *arena, Bake *bake, uint8_t style, Reflected *out);
