#include "compilers/core/model/shader_flags.h"

#include "base/error.h"
#include "compilers/core/model/flags.h"

typedef struct {
    uint32_t ours, theirs;
} FlagPair;

/* Each of these flags has the same value on both sides. */
enum {
    SHARED_FLAGS = SURFACE_SKY | SURFACE_NODRAW | SURFACE_HINT | SURFACE_SKIP | SURFACE_NOLIGHT
};

static const FlagPair VOLUMES[] = {
    {CONTENTS_SLIME | CONTENTS_LAVA, HOLDS_LAVA},
    {CONTENTS_SLIME, HOLDS_SLIME},
    {CONTENTS_WATER, HOLDS_WATER},
    {CONTENTS_PLAYER_CLIP, HOLDS_PLAYER_CLIP},
    {CONTENTS_MONSTER_CLIP, HOLDS_MONSTER_CLIP},
    {CONTENTS_MONSTER_CLIP, HOLDS_BOT_CLIP},
    {CONTENTS_TRIGGER, HOLDS_TRIGGER},
};

uint32_t contents_of_shader(uint32_t shader_flags, uint32_t shader_contents)
{
    if (shader_contents & HOLDS_SOLID) {
        if (!(shader_contents & HOLDS_TRANSLUCENT))
            return CONTENTS_SOLID;
        return shader_flags & SHADER_NODRAW ? CONTENTS_GRATE
                                            : CONTENTS_WINDOW | CONTENTS_TRANSLUCENT;
    }
    uint32_t contents = shader_flags & SHADER_LADDER ? CONTENTS_LADDER : 0;
    for (size_t i = 0; i < COUNT_OF(VOLUMES); i++)
        contents |= shader_contents & VOLUMES[i].theirs ? VOLUMES[i].ours : 0;
    return !contents || (contents & MASK_LIQUID) ? contents | CONTENTS_TRANSLUCENT : contents;
}

uint32_t flags_of_shader(uint32_t shader_flags, uint32_t shader_contents)
{
    return (shader_flags & SHARED_FLAGS) | (shader_flags & SHADER_SKY ? SURFACE_NOLIGHT : 0)
           | (shader_contents & HOLDS_LIQUID ? SURFACE_WARP | SURFACE_TRANSLUCENT : 0);
}

uint32_t shader_contents_of(uint32_t contents)
{
    if (contents & CONTENTS_SOLID)
        return HOLDS_SOLID;
    uint32_t found = HOLDS_TRANSLUCENT | (contents & MASK_SOLID ? HOLDS_SOLID : 0);
    for (size_t i = 0; i < COUNT_OF(VOLUMES); i++) {
        if ((contents & VOLUMES[i].ours) == VOLUMES[i].ours) {
            found |= VOLUMES[i].theirs;
            contents &= ~VOLUMES[i].ours;
        }
    }
    return found;
}

uint32_t shader_flags_of(uint32_t flags, uint32_t contents)
{
    return (flags & SHARED_FLAGS) | (flags & SURFACE_SKY ? SHADER_NO_IMPACT | SHADER_NO_MARKS : 0)
           | (contents & CONTENTS_LADDER ? SHADER_LADDER : 0)
           | (contents & MASK_SOLID ? 0 : SHADER_NON_SOLID);
}
