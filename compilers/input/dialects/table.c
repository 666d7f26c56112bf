#include "compilers/input/dialects/table.h"

#include "base/text.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/keywords.h"
#include "compilers/input/dialects/textures.h"
#include "compilers/input/dialects/tool_flags.h"

#include <assert.h>

/* No row's name is this long. */
enum { MOST_NAME_BYTES = 64 };

static const struct {
    const char *name;
    const Row *(*row_at)(size_t index);
} KINDS[ROW_KIND_COUNT] = {
    [ROW_KEY] = {"key", key_row},
    [ROW_CLASS] = {"class", class_row},
    [ROW_TEXTURE] = {"texture", texture_row},
    [ROW_KEYWORD] = {"shader keyword", keyword_row},
    [ROW_SURFACEPARM] = {"surfaceparm", surfaceparm_row},
    [ROW_FLAG] = {"flag", tool_flag_row},
};

const char *row_kind_name(RowKind kind)
{
    return KINDS[kind].name;
}

RowList table_rows(Arena *arena, RowKind kind, Dialect dialect)
{
    RowList rows = {0};
    const Row *row;
    for (size_t i = 0; (row = KINDS[kind].row_at(i)); i++)
        if (row_is_in(row, dialect))
            LIST_PUSH(arena, &rows, row);
    for (size_t i = 0; kind == ROW_FLAG && (row = key_row(i)); i++) {
        const Row *flag = tool_flag_of_key(arena, row);
        if (flag && row_is_in(flag, dialect))
            LIST_PUSH(arena, &rows, flag);
    }
    return rows;
}

/* Spellings that differ in case, or by a leading underscore, have one hash. */
static uint64_t hash_of(const char *text, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = *text == '_'; i < length; i++)
        hash = hash * 131 + ((uint8_t)text[i] | 0x20);
    return hash;
}

RowIndex row_index_of(Arena *arena, RowKind kind, Dialect dialect)
{
    RowIndex index = {table_rows(arena, kind, dialect), {.arena = arena}};
    index_table_reserve(&index.by_name, 2 * index.rows.count);
    for (uint32_t i = 0; i < index.rows.count; i++) {
        const char *names = index.rows.items[i]->names;
        bool has_wildcard = false;
        for (RowName name; row_next_name(&names, &name);) {
            has_wildcard |= row_name_has_wildcard(name);
            index_table_add(&index.by_name, hash_of(name.text, name.length), i);
        }
        if (has_wildcard)
            LIST_PUSH(arena, &index.with_wildcards, i);
    }
    return index;
}

/* Keeps `numbers` sorted, and free of repeats. */
static void add_if_named(const RowIndex *index, uint32_t number, const char *name,
                         uint32_t *numbers, size_t *count)
{
    size_t at = *count;
    while (at && numbers[at - 1] > number)
        at--;
    if ((at && numbers[at - 1] == number) || !names_fit(index->rows.items[number]->names, name))
        return;
    assert(*count < MOST_ROWS_OF_A_NAME);
    memmove(numbers + at + 1, numbers + at, ((*count)++ - at) * sizeof *numbers);
    numbers[at] = number;
}

void row_index_find(const RowIndex *index, const char *name, RowMatches *out)
{
    uint32_t numbers[MOST_ROWS_OF_A_NAME];
    size_t count = 0;
    IndexSearch search = index_table_search(&index->by_name, hash_of(name, strlen(name)));
    for (uint32_t number; index_search_next(&search, &number);)
        add_if_named(index, number, name, numbers, &count);
    for (size_t i = 0; i < index->with_wildcards.count; i++)
        add_if_named(index, index->with_wildcards.items[i], name, numbers, &count);
    for (out->count = 0; out->count < count; out->count++)
        out->items[out->count] = index->rows.items[numbers[out->count]];
}

const Row *row_matches_main(const RowMatches *matches)
{
    for (size_t i = 0; i < matches->count; i++)
        if (!matches->items[i]->when)
            return matches->items[i];
    return NULL;
}

/* Levenshtein's distance, in which case costs nothing. */
static size_t edits_between(const char *a, const char *b)
{
    size_t length = strlen(b), costs[MOST_NAME_BYTES + 1];
    assert(length <= MOST_NAME_BYTES);
    for (size_t k = 0; k <= length; k++)
        costs[k] = k;
    for (; *a; a++) {
        size_t diagonal = costs[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t replaced = diagonal + ((*a | 0x20) != (b[k - 1] | 0x20));
            size_t shifted = 1 + (costs[k] < costs[k - 1] ? costs[k] : costs[k - 1]);
            diagonal = costs[k];
            costs[k] = replaced < shifted ? replaced : shifted;
        }
    }
    return costs[length];
}

const char *row_index_nearest(Arena *arena, const RowIndex *index, const char *name)
{
    /* A prefix that all the candidates share makes none of them any nearer. */
    const char *last_part = strchr(name + (*name != 0), '_');
    bool has_prefix = last_part && names_fit("zhlt_... q3map_...", name);
    size_t fewest = 2 + strlen(has_prefix ? last_part : name) / 4;
    const char *nearest = NULL;
    for (size_t i = 0; i < index->rows.count && strlen(name) <= MOST_NAME_BYTES; i++) {
        const char *names = index->rows.items[i]->names;
        for (RowName word; row_next_name(&names, &word);) {
            const char *spelling = row_name_text(arena, word);
            size_t edits = edits_between(name, spelling);
            if (edits < fewest && !row_name_has_wildcard(word)) {
                fewest = edits;
                nearest = spelling;
            }
        }
    }
    return nearest;
}

KeyHolder key_holder_of(const Entity *entity, bool is_world, bool has_brushes)
{
    const char *name = is_world ? "worldspawn" : entity_class(entity);
    KeyHolder holder = {name, is_world                  ? name
                              : class_joins_world(name) ? "groups"
                              : has_brushes             ? "models"
                                                        : "points"};
    holder.hash = (uint8_t)*holder.sort;
    holder.hash = index_key(key_holder_hash(holder, name), ' ');
    return holder;
}

bool row_applies_to(const Row *row, KeyHolder holder)
{
    return names_fit(row->on, holder.class_name) || names_fit(row->on, holder.sort);
}

StageFilter stage_filter_of(Arena *arena, unsigned stage, Dialect dialect)
{
    return (StageFilter){arena,
                         stage,
                         row_index_of(arena, ROW_KEY, dialect),
                         row_index_of(arena, ROW_CLASS, dialect),
                         {.arena = arena}};
}

/* Whether the stage reads one of the rows of that name. With a `holder` those are rows of keys. */
static bool stage_reads(StageFilter *filter, const char *name, const KeyHolder *holder)
{
    uint64_t hash = key_holder_hash(holder ? *holder : (KeyHolder){0}, name);
    uint32_t is_read = false;
    if (index_table_get(&filter->answers, hash, &is_read))
        return is_read;
    RowMatches matches;
    row_index_find(holder ? &filter->keys : &filter->classes, name, &matches);
    is_read = holder && text_equal(name, "classname");
    for (size_t i = 0; i < matches.count; i++)
        is_read |= (matches.items[i]->stages & filter->stage)
                   && (!holder || row_applies_to(matches.items[i], *holder));
    index_table_add(&filter->answers, hash, is_read);
    return is_read;
}

bool stage_reads_class(StageFilter *filter, const char *class_name)
{
    return stage_reads(filter, class_name, NULL);
}

PairList stage_pairs(StageFilter *filter, const PairList *pairs, KeyHolder holder)
{
    PairList read = {0};
    LIST_RESERVE(filter->arena, &read, pairs->count);
    for (const Pair *pair = pairs->items; pair && pair < pairs->items + pairs->count; pair++)
        if (stage_reads(filter, pair->key, &holder))
            LIST_PUSH(filter->arena, &read, *pair);
    return read;
}
