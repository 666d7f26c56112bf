#include "storage/objects.h"

#include "storage/encoding.h"
#include "storage/engine.h"
#include "storage/outage.h"

void objects_enable(Catalog *catalog)
{
    catalog->lists_objects = true;
}

static Listing listing_of(const Value *row)
{
    return row ? (Listing){row[0].text, row[1].integer} : (Listing){0};
}

Listing objects_list(Transaction *tx, const Hash *hash)
{
    return listing_of(
        sql_row(tx,
                "INSERT INTO objects VALUES ($1, $2, 0, {NOW}) ON CONFLICT (sha256)"
                " DO UPDATE SET touched = excluded.touched RETURNING generation, written",
                WITH(TEXT(hash->hex), TEXT(random_id(catalog_arena(tx))))));
}

void objects_confirm(Transaction *tx, const Hash *hash, const char *generation)
{
    sql_run(tx,
            "UPDATE objects SET written = 1, touched = {NOW} WHERE sha256 = $1 AND generation = $2",
            WITH(TEXT(hash->hex), TEXT(generation)));
}

bool objects_refresh(Transaction *tx, const Hash *hash)
{
    return sql_count(tx, "UPDATE objects SET touched = {NOW} WHERE sha256 = $1 AND written = 1",
                     WITH(TEXT(hash->hex)));
}

Listing objects_find(Transaction *tx, const Hash *hash)
{
    return listing_of(sql_row(tx, "SELECT generation, written FROM objects WHERE sha256 = $1",
                              WITH(TEXT(hash->hex))));
}

#define UNNAMED(hash) \
    " NOT EXISTS (SELECT 1 FROM tree_files WHERE sha256 = " hash ")" \
    " AND NOT EXISTS (SELECT 1 FROM artifacts WHERE sha256 = " hash ")" \
    " AND NOT EXISTS (SELECT 1 FROM holdings WHERE sha256 = " hash ")"

bool objects_is_named(Transaction *tx, const Hash *hash)
{
    return !sql_row(tx, "SELECT 1 WHERE" UNNAMED("$1"), WITH(TEXT(hash->hex)));
}

int64_t objects_count_lacking(Transaction *tx)
{
    return sql_value(tx,
                     "SELECT count(*) FROM (SELECT sha256 FROM tree_files"
                     " UNION SELECT sha256 FROM artifacts UNION SELECT sha256 FROM holdings"
                     " EXCEPT SELECT sha256 FROM objects WHERE written = 1) lacking",
                     WITH_NOTHING)
        .integer;
}

bool objects_collected(Error *err)
{
    return error_set(err, ERROR_SERVER, OUTAGE_BY_COLLECTION,
                     "a blob was removed before it could be used");
}

static void require(Transaction *tx, const char *statement, const char *key, size_t count)
{
    if (!tx->catalog->lists_objects || sql_rows(tx, statement, WITH(TEXT(key))).count == count)
        return;
    Error cause;
    objects_collected(&cause);
    catalog_fail(tx, &cause);
}

void objects_require(Transaction *tx, const Hash *hash)
{
    require(tx, "SELECT 1 FROM objects WHERE sha256 = $1 AND written = 1 {KEEP}", hash->hex, 1);
}

void objects_require_tree(Transaction *tx, const char *tree, size_t file_count)
{
    require(tx,
            "SELECT 1 FROM tree_files f WHERE tree = $1"
            " AND (SELECT written FROM objects WHERE sha256 = f.sha256 {KEEP}) = 1",
            tree, file_count);
}

#define NOT_HELD \
    " NOT EXISTS (SELECT 1 FROM settings WHERE name = 'objects_held' AND value > '' || {NOW})"

/* Whoever named one of them before we locked it has committed by then, so a second look, in a later
 * statement, sees that. */
bool objects_strike_unused(Transaction *tx, int64_t age_ms)
{
    catalog_allow_long_statements(tx);
    TextList hashes =
        sql_texts(tx,
                  "SELECT sha256 FROM objects WHERE touched <= {NOW} - $1"
                  " AND" NOT_HELD " AND" UNNAMED("objects.sha256") " LIMIT 2000 {SKIP}",
                  WITH(INTEGER(age_ms)));
    for (size_t i = 0; i < hashes.count; i++)
        sql_run(tx, "DELETE FROM objects WHERE sha256 = $1 AND" UNNAMED("$1"),
                WITH(TEXT(hashes.items[i])));
    return hashes.count;
}

const char *objects_strike(Transaction *tx, const Hash *hash)
{
    Bindings key = WITH(TEXT(hash->hex));
    if (!sql_row(tx, "SELECT 1 FROM objects WHERE sha256 = $1 AND" NOT_HELD " {SKIP}", key))
        return NULL;
    return sql_value(
               tx,
               "DELETE FROM objects WHERE sha256 = $1 AND" UNNAMED("$1") " RETURNING generation",
               key)
        .text;
}

/* The time is text, and times of one length sort alike as text. */
void objects_hold(Transaction *tx, int64_t duration_ms)
{
    sql_run(tx,
            "INSERT INTO settings VALUES ('objects_held', '' || ({NOW} + $1))"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            WITH(INTEGER(duration_ms)));
}
