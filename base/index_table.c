#include "base/index_table.h"

static void place(IndexTable *table, IndexSlot slot)
{
    size_t at = index_table_search(table, slot.key).slot;
    while (table->slots[at & (table->capacity - 1)].index_plus_one)
        at++;
    table->slots[at & (table->capacity - 1)] = slot;
}

void index_table_reserve(IndexTable *table, size_t count)
{
    if (count * 3 <= table->capacity * 2)
        return;
    IndexTable old = *table;
    for (table->capacity = 16; count * 3 > table->capacity * 2;)
        table->capacity *= 2;
    table->slots = NEW(table->arena, IndexSlot, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].index_plus_one)
            place(table, old.slots[i]);
}

void index_table_add(IndexTable *table, uint64_t key, uint32_t index)
{
    index_table_reserve(table, ++table->count);
    place(table, (IndexSlot){key, index + 1});
}
