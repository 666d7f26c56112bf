#include "compilers/core/model/entity.h"

#include "base/text.h"

static Pair *find(const PairList *pairs, const char *key)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (text_equal(pairs->items[i].key, key))
            return &pairs->items[i];
    return NULL;
}

const char *pairs_get(const PairList *pairs, const char *key)
{
    const Pair *pair = find(pairs, key);
    return pair ? pair->value : NULL;
}

void pairs_set(Arena *arena, PairList *pairs, const char *key, const char *value)
{
    Pair *pair = find(pairs, key);
    if (pair)
        pair->value = value;
    else
        LIST_PUSH(arena, pairs, (Pair){key, value});
}

void pairs_set_vector(Arena *arena, PairList *pairs, const char *key, Vec3 value)
{
    pairs_set(arena, pairs, key, arena_printf(arena, "%.9g %.9g %.9g", value.x, value.y, value.z));
}

void pairs_remove(PairList *pairs, const char *key)
{
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (!text_equal(pairs->items[i].key, key))
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

double pairs_number(const PairList *pairs, const char *key, double otherwise)
{
    double number;
    return text_numbers(pairs_get(pairs, key), &number, 1) == 1 ? number : otherwise;
}

bool pairs_vector(const PairList *pairs, const char *key, Vec3 *out)
{
    Vec3 vector;
    if (text_numbers(pairs_get(pairs, key), vector.at, 3) != 3)
        return false;
    *out = vector;
    return true;
}

bool switch_of(const char *value, bool otherwise)
{
    static const char *const WORDS[] = {"", "false", "no", "off", "true", "yes", "on"};
    enum { FIRST_TRUE_WORD = 4 };
    double number;
    if (text_numbers(value, &number, 1) == 1)
        return number != 0;
    for (size_t i = 0; value && i < COUNT_OF(WORDS); i++)
        if (text_equal_any_case(value, WORDS[i]))
            return i >= FIRST_TRUE_WORD;
    return otherwise;
}

bool pairs_switch(const PairList *pairs, const char *key, bool otherwise)
{
    return switch_of(pairs_get(pairs, key), otherwise);
}

const char *entity_class(const Entity *entity)
{
    const char *name = pairs_get(&entity->pairs, "classname");
    return name ? name : "";
}

size_t wire_target_length(const char *value)
{
    return strcspn(value, strchr(value, '\x1B') ? "\x1B" : ",");
}

Entity entity_copy(Arena *arena, const Entity *entity)
{
    Entity copy = *entity;
    copy.pairs.items = arena_copy(arena, copy.pairs.items, copy.pairs.count, sizeof(Pair));
    copy.pairs.capacity = copy.pairs.count;
    return copy;
}
