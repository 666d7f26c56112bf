#include "compilers/input/source/layers.h"

#include "base/text.h"

/* Also ends the walk up a chain of groups that has a cycle. */
enum { MOST_GROUP_DEPTH = 256 };

static uint64_t key_of(const char *id)
{
    return bytes_hash(bytes_of_text(id));
}

static bool is_omitted(const MapEntityList *entities, const IndexTable *containers, uint32_t index)
{
    for (int depth = 0; depth < MOST_GROUP_DEPTH; depth++) {
        const PairList *pairs = &entities->items[index].keys.pairs;
        const char *type = pairs_get(pairs, "_tb_type"), *parent = pairs_get(pairs, "_tb_group");
        if (index == 0 || (type && text_equal(type, "_tb_layer")))
            return pairs_switch(pairs, "_tb_layer_omit_from_export", false);
        parent = parent ? parent : pairs_get(pairs, "_tb_layer");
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
        const PairList *pairs = &entities->items[i].keys.pairs;
        if (pairs_get(pairs, "_tb_type") && pairs_get(pairs, "_tb_id"))
            index_table_add(&containers, key_of(pairs_get(pairs, "_tb_id")), i);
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
