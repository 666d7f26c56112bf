#include "compilers/input/dialects/named_entities.h"

#include "base/bytes.h"
#include "base/text.h"
#include "compilers/input/dialects/keys.h"

static uint64_t hash_of(const NamedEntities *named, const char *name)
{
    return named->match == NAMES_EXACTLY ? bytes_hash(bytes_of_text(name))
                                         : text_hash_any_case(name);
}

NamedEntities named_entities_of(Arena *arena, const EntityList *entities, NameMatch match)
{
    NamedEntities named = {.match = match, .first_of_name.arena = arena};
    named_entities_extend(&named, entities);
    return named;
}

void named_entities_extend(NamedEntities *named, const EntityList *entities)
{
    named->items = entities->items;
    for (; named->count < entities->count; named->count++) {
        const char *name = key_text(keys_of(&named->items[named->count]), KEY_TARGETNAME);
        if (name && !entity_named(named, name))
            index_table_add(&named->first_of_name, hash_of(named, name), (uint32_t)named->count);
    }
}

const Entity *entity_named(const NamedEntities *named, const char *name)
{
    if (!name)
        return NULL;
    IndexSearch search = index_table_search(&named->first_of_name, hash_of(named, name));
    for (uint32_t i; index_search_next(&search, &i);) {
        const char *own = key_text(keys_of(&named->items[i]), KEY_TARGETNAME);
        if (own
            && (named->match == NAMES_EXACTLY ? text_equal(own, name)
                                              : text_equal_any_case(own, name)))
            return &named->items[i];
    }
    return NULL;
}
