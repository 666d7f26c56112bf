#include "storage/objects.h"

#include "storage/encoding.h"
#include "storage/engine.h"
#include "storage/outage.h"

void objects_enable(Catalog *catalog)
{
    catalog->lists_objects = true;
}

const char *objects_list(Transaction *tx, const Hash *hash)
{
    return sql_value(tx,
                     "INSERT INTO objects VALUES ($1, $2, {NOW}) ON CONFLICT (sha256)"
                     " DO UPDATE SET touched = excluded.touched RETURNING generation",
                     WITH(TEXT(hash->hex), TEXT(random_id(catalog_arena(tx)))))
        .text;
}

const char *objects_find(Transaction *tx, const Hash *hash)
{
    return sql_value(tx, "SELECT generation FROM objects WHERE sha256 = $1", WITH(TEXT(hash->hex)))
        .text;
}

static void require(Transaction *tx, const char *statement, const char *key, size_t count)
{
    if (!tx->catalog->lists_objects || sql_rows(tx, statement, WITH(TEXT(key))).count == count)
        return;
    Error cause;
    error_set(&cause, ERROR_SERVER, OUTAGE_BY_COLLECTION,
              "a blob was collected before it could be used: raise gc_grace");
    catalog_fail(tx, &cause);
}

void objects_require(Transaction *tx, const Hash *hash)
{
    require(tx, "SELECT 1 FROM objects WHERE sha256 = $1 {KEEP}", hash->hex, 1);
}

void objects_require_tree(Transaction *tx, const char *tree, size_t file_count)
{
    require(tx,
            "SELECT 1 FROM tree_files f WHERE tree = $1"
            " AND (SELECT 1 FROM objects WHERE sha256 = f.sha256 {KEEP}) = 1",
            tree, file_count);
}

#define UNNAMED \
    " NOT EXISTS (SELECT 1 FROM tree_files WHERE sha256 = objects.sha256)" \
    " AND NOT EXISTS (SELECT 1 FROM artifacts WHERE sha256 = objects.sha256)" \
    " AND NOT EXISTS (SELECT 1 FROM holdings WHERE sha256 = objects.sha256)"

/* Whoever named one of them before we locked it has committed by then, so a second look, in a later
 * statement, sees that. */
bool objects_strike_unused(Transaction *tx, int64_t age_ms)
{
    catalog_be_patient(tx);
    TextList hashes =
        sql_texts(tx,
                  "SELECT sha256 FROM objects WHERE touched <= {NOW} - $1"
                  " AND NOT EXISTS (SELECT 1 FROM settings WHERE name = 'objects_held'"
                  "  AND value > '' || {NOW})"
                  " AND" UNNAMED " LIMIT 2000 {SKIP}",
                  WITH(INTEGER(age_ms)));
    for (size_t i = 0; i < hashes.count; i++)
        sql_run(tx, "DELETE FROM objects WHERE sha256 = $1 AND" UNNAMED,
                WITH(TEXT(hashes.items[i])));
    return hashes.count;
}

/* The time is text, and times of one length sort alike as text. */
void objects_hold(Transaction *tx, int64_t duration_ms)
{
    sql_run(tx,
            "INSERT INTO settings VALUES ('objects_held', '' || ({NOW} + $1))"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            WITH(INTEGER(duration_ms)));
}
