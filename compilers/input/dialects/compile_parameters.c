#include "compilers/input/dialects/compile_parameters.h"

#include "base/text.h"
#include "compilers/input/dialects/keys.h"

void compile_parameters_over(Arena *arena, Dialect dialect, const Entity *entity, PairList *world)
{
    enum { EXTRA = 2 };
    static const char *const CLIP_TYPES[] = {"smallest", "normalized", "simple", "precise",
                                             "legacy"};
    static const struct {
        const char *name;
        Key flag;
    } PLAIN[] = {{"nocliphull", KEY_CSG_NO_CLIP},
                 {"noclipeconomy", KEY_CSG_ECONOMY},
                 {"bounce", KEY_RAD_BOUNCES},
                 {"ambient", KEY_RAD_AMBIENT},
                 {"dscale", KEY_RAD_DIRECT_SCALE}};
    if (dialect != DIALECT_GOLDSRC || !text_equal(entity_class(entity), "info_compile_parameters"))
        return;
    *world = entity_copy(arena, &(Entity){*world}).pairs;
    size_t last = COUNT_OF(CLIP_TYPES) - 1;
    double type = clamp(pairs_number(&entity->pairs, "cliptype", 0), 0, (double)last);
    pairs_set(arena, world, key_name(KEY_CSG_CLIP_TYPE), CLIP_TYPES[(size_t)type]);
    if (pairs_number(&entity->pairs, "hlrad", 0) == EXTRA)
        pairs_set(arena, world, key_name(KEY_RAD_EXTRA), "1");
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++) {
        const char *value = pairs_get(&entity->pairs, PLAIN[i].name);
        if (value && *value)
            pairs_set(arena, world, key_name(PLAIN[i].flag), value);
    }
}
