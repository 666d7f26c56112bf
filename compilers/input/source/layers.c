#include "compilers/input/source/layers.h"

#include "base/text.h"
#include "compilers/input/dialects/keys.h"

/* Also ends the walk up a chain of groups that has a cycle. */
enum { MOST_GROUP_DEPTH = 256 };

static uint64_t key_of(const char *id)
{
    return bytes_hash(bytes_of_text(id));
}

static bool is_omitted(const MapEntityList *entities, const IndexTable *containers, uint32_t index)
{
    for (int depth = 0; depth < MOST_GROUP_DEPTH; depth++) {
        Keys keys = keys_of(&entities->items[index].keys);
        const char *type = key_value(keys, KEY_CONTAINER_TYPE),
                   *parent = key_value(keys, KEY_CONTAINER);
        if (index == 0 || (type && text_equal(type, "_tb_layer")))
            return key_is_on(keys, KEY_LAYER_OMITTED);
        if (!parent || !index_table_get(containers, key_of(parent), &index))
            index = 0;
    }
    return false;
}

static void strip_editor_keys(PairList *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (!text_starts_any_case(pairs->items[i].key, "_tb_"))
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

void layers_omit(Arena *arena, MapEntityList *entities)
{
    IndexTable containers = {.arena = arena};
    for (uint32_t i = 0; i < entities->count; i++) {
        Keys keys = keys_of(&entities->items[i].keys);
        const char *id = key_value(keys, KEY_CONTAINER_ID);
        if (id && key_value(keys, KEY_CONTAINER_TYPE))
            index_table_add(&containers, key_of(id), i);
    }
    bool *omitted = NEW(arena, bool, entities->count);
    for (uint32_t i = 0; i < entities->count; i++)
        omitted[i] = is_omitted(entities, &containers, i);
    if (omitted[0])
        entities->items[0].brushes.count = entities->items[0].meshes.count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < entities->count; i++) {
        strip_editor_keys(&entities->items[i].keys.pairs);
        if (i == 0 || !omitted[i])
            entities->items[kept++] = entities->items[i];
    }
    entities->count = kept;
}
