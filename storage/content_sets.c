/* The content sets of holdings.h. */
#include "storage/clock.h"
#include "storage/holdings.h"
#include "storage/sql.h"

const char *content_sets_put(Transaction *tx, const char *owner, const char *name,
                             const Tree *files)
{
    const char *tree = trees_store(tx, files);
    sql_run(tx,
            "INSERT INTO content_sets VALUES ($1, $2, $3, $4, $5)"
            " ON CONFLICT (owner, name) DO UPDATE SET tree = $3, updated = $4, bytes = $5",
            WITH(TEXT(owner), TEXT(name), TEXT(tree), INTEGER(clock_now_ms()),
                 INTEGER(tree_listing_bytes(files))));
    return tree;
}

#define SELECT_SETS \
    "SELECT name, tree, (SELECT count(*) FROM tree_files f WHERE f.tree = s.tree), updated, bytes" \
    " FROM content_sets s WHERE owner = $1"

static ContentSet set_of(const Value *row)
{
    return (ContentSet){row[0].text, row[1].text, row[2].integer, row[3].integer, row[4].integer};
}

bool content_sets_find(Transaction *tx, const char *owner, const char *name, ContentSet *out)
{
    const Value *row = sql_row(tx, SELECT_SETS " AND name = $2", WITH(TEXT(owner), TEXT(name)));
    if (row)
        *out = set_of(row);
    return row;
}

ContentSetList content_sets_list(Transaction *tx, const char *owner)
{
    Rows rows = sql_rows(tx, SELECT_SETS " ORDER BY name", WITH(TEXT(owner)));
    ContentSetList sets = {0};
    for (size_t i = 0; i < rows.count; i++)
        LIST_PUSH(catalog_arena(tx), &sets, set_of(rows.items[i]));
    return sets;
}

int64_t content_sets_count(Transaction *tx, const char *owner)
{
    return sql_value(tx, "SELECT count(*) FROM content_sets WHERE owner = $1", WITH(TEXT(owner)))
        .integer;
}

bool content_sets_delete(Transaction *tx, const char *owner, const char *name)
{
    return sql_count(tx, "DELETE FROM content_sets WHERE owner = $1 AND name = $2",
                     WITH(TEXT(owner), TEXT(name)));
}
