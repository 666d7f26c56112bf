/* A hash table from 64-bit keys to indices. A key may be added more than once, so it can be the
 * hash of something larger: the caller then compares each index that a search yields. */
#pragma once
#include "base/arena.h"

typedef struct {
    uint64_t key;
    uint32_t index_plus_one;
} IndexSlot;

/* Start one as `IndexTable table = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    IndexSlot *slots;
    size_t capacity, count;
} IndexTable;

typedef struct {
    const IndexTable *table;
    uint64_t key;
    size_t slot;
} IndexSearch;

/* Makes room for `count` entries in all, which saves growing step by step. */
void index_table_reserve(IndexTable *table, size_t count);
void index_table_add(IndexTable *table, uint64_t key, uint32_t index);

/* Folds one more value into a key. */
static inline uint64_t index_key(uint64_t key, uint64_t value)
{
    key = (key ^ value) * 0x9E3779B97F4A7C15;
    return key ^ key >> 29;
}

/* A search lasts until the next addition. */
static inline IndexSearch index_table_search(const IndexTable *table, uint64_t key)
{
    return (IndexSearch){table, key, (size_t)index_key(key >> 32, key)};
}

static inline bool index_search_next(IndexSearch *search, uint32_t *index)
{
    while (search->table->capacity) {
        const IndexSlot *slot =
            &search->table->slots[search->slot++ & (search->table->capacity - 1)];
        if (!slot->index_plus_one)
            break;
        if (slot->key == search->key) {
            *index = slot->index_plus_one - 1;
            return true;
        }
    }
    return false;
}

/* For keys that are added once. */
static inline bool index_table_get(const IndexTable *table, uint64_t key, uint32_t *index)
{
    IndexSearch search = index_table_search(table, key);
    return index_search_next(&search, index);
}
