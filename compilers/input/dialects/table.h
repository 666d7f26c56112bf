/* A dialect's table as a whole: its rows, how names are found in it, and what follows from it for
 * each stage. row.h explains the rows. */
#pragma once
#include "compilers/input/dialects/row.h"

typedef LIST(const Row *) RowList;

/* In the order in which they are written. */
RowList table_rows(Arena *arena, RowKind kind, Dialect dialect);

/* Such as "key" or "shader keyword". */
const char *row_kind_name(RowKind kind);

typedef struct {
    RowList rows;
    IndexTable by_name;
    IndexList with_wildcards;
} RowIndex;

RowIndex row_index_of(Arena *arena, RowKind kind, Dialect dialect);

enum { MOST_ROWS_OF_A_NAME = 32 };

typedef struct {
    const Row *items[MOST_ROWS_OF_A_NAME];
    size_t count;
} RowMatches;

/* The rows that have the name, in any case, in their order. */
void row_index_find(const RowIndex *index, const char *name, RowMatches *out);

/* The first of those that has no condition, which is the one that says what the name is; or NULL.
 */
const Row *row_matches_main(const RowMatches *matches);

/* The spelling that takes the fewest edits to reach, or NULL if none is anywhere near. */
const char *row_index_nearest(Arena *arena, const RowIndex *index, const char *name);

/* An entity, as the `on` of a key's row sees it. */
typedef struct {
    const char *class_name;
    const char *sort; /* "worldspawn", "groups", "models" or "points" */
    uint64_t hash;    /* of both */
} KeyHolder;

KeyHolder key_holder_of(const Entity *entity, bool is_world, bool has_brushes);

/* A map has the same few keys on the same few classes many times over, so whoever asks about each
 * pair keeps the answers under this hash. */
static inline uint64_t key_holder_hash(KeyHolder holder, const char *key)
{
    uint64_t hash = holder.hash;
    for (; *key; key++)
        hash = index_key(hash, (uint8_t)*key);
    return hash;
}

bool row_applies_to(const Row *row, KeyHolder holder);

/* What one stage reads. A stage is given no more than that, so that an edit to anything else leaves
 * its cache key as it was. */
typedef struct {
    Arena *arena;
    unsigned stage; /* READ_BY_* */
    RowIndex keys, classes;
    IndexTable answers; /* that it has given */
} StageFilter;

/* With DIALECT_AUTO, it passes whatever the stage reads in any dialect. */
StageFilter stage_filter_of(Arena *arena, unsigned stage, Dialect dialect);

bool stage_reads_class(StageFilter *filter, const char *class_name);

/* `classname` and the pairs that it reads, in their order. They borrow their text. */
PairList stage_pairs(StageFilter *filter, const PairList *pairs, KeyHolder holder);
