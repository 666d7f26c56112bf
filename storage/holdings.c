#include "storage/holdings.h"

#include "storage/clock.h"
#include "storage/objects.h"
#include "storage/sql.h"

void holdings_add(Transaction *tx, Party party, const Blob *blob)
{
    objects_require(tx, &blob->hash);
    sql_run(tx,
            "INSERT INTO holdings VALUES ($1, $2, $3, $4, $5, 0)"
            " ON CONFLICT (owner, sha256, subject) DO UPDATE SET touched = $5, used = 0",
            WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex), INTEGER(blob->size),
                 INTEGER(clock_now_ms())));
}

uint64_t holdings_footprint(Transaction *tx, Party party, const char *sha256)
{
    Value size =
        sql_value(tx, "SELECT size FROM holdings WHERE owner = $1 AND subject = $2 AND sha256 = $3",
                  WITH(TEXT(party.owner), TEXT(party.subject), TEXT(sha256)));
    return size.is_integer ? blob_footprint((uint64_t)size.integer) : 0;
}

/* NULL for all. */
static Value other_subject(Party party, HoldingReach reach)
{
    const char *const OTHERS[] = {[HOLDINGS_OF_NO_OTHER] = party.subject,
                                  [HOLDINGS_OF_ITS_OWNER] = "",
                                  [HOLDINGS_OF_ALL] = NULL};
    return TEXT(OTHERS[reach]);
}

bool holdings_find(Transaction *tx, Party party, HoldingReach reach, Blob *blob)
{
    Value size = sql_value(tx,
                           "SELECT size FROM holdings WHERE owner = $1 AND sha256 = $3"
                           " AND subject IN ($2, coalesce($4, subject)) LIMIT 1",
                           WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex),
                                other_subject(party, reach)));
    blob->size = (uint64_t)size.integer;
    return size.is_integer;
}

bool holdings_claim(Transaction *tx, Party party, HoldingReach reach, Blob *blob)
{
    Value size =
        sql_value(tx,
                  "UPDATE holdings SET touched = $4, used = 0 WHERE owner = $1 AND sha256 = $3"
                  " AND subject IN ($2, coalesce($5, subject)) RETURNING size",
                  WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex),
                       INTEGER(clock_now_ms()), other_subject(party, reach)));
    blob->size = (uint64_t)size.integer;
    return size.is_integer;
}

void holdings_use(Transaction *tx, Party party, HoldingReach reach, const char *tree)
{
    sql_run(tx,
            "UPDATE holdings SET used = touched WHERE owner = $1"
            " AND sha256 IN (SELECT sha256 FROM tree_files WHERE tree = $3)"
            " AND subject IN ($2, coalesce($4, subject))",
            WITH(TEXT(party.owner), TEXT(party.subject), TEXT(tree), other_subject(party, reach)));
}

/* The first two parameters are the party, and the third is when a client that has been silent since
 * is no longer waited for. */
#define OF_PARTY " owner = $1 AND $2 IN ('', subject) AND"
#define IS_SPARE " (used >= touched OR touched < $3) AND" HOLDING_IS_UNUSED
#define SPARE_OF(party) "SELECT owner, subject, sha256, size FROM holdings h WHERE" party IS_SPARE
#define OF_ANYBODY " coalesce($1, $2) = '' AND"
#define OLDEST " ORDER BY touched LIMIT 5000 {SKIP}"

static int64_t awaited_since_ms(void)
{
    return clock_now_ms() - (int64_t)HOLDING_AWAITED_MINUTES * MINUTE_MS;
}

bool holdings_are_awaited(Transaction *tx, Party party)
{
    return sql_row(tx,
                   "SELECT 1 FROM holdings h WHERE" OF_PARTY
                   " used < touched AND touched >= $3 AND" HOLDING_IS_UNUSED " LIMIT 1",
                   WITH(TEXT(party.owner), TEXT(party.subject), INTEGER(awaited_since_ms())));
}

int64_t holdings_spare_bytes(Transaction *tx)
{
    return sql_value(tx, "SELECT sum(size) FROM (" SPARE_OF(OF_ANYBODY) ") spare",
                     WITH(TEXT(NULL), TEXT(""), INTEGER(awaited_since_ms())))
        .integer;
}

int64_t holdings_evict(Transaction *tx, Party party, int64_t bytes, HashList *blobs)
{
    Rows rows = sql_rows(tx, party.owner ? SPARE_OF(OF_PARTY) OLDEST : SPARE_OF(OF_ANYBODY) OLDEST,
                         WITH(TEXT(party.owner), TEXT(party.subject), INTEGER(awaited_since_ms())));
    int64_t evicted = 0;
    for (size_t i = 0; i < rows.count && evicted < bytes; i++) {
        const Value *row = rows.items[i];
        /* Asked again now that it is locked: a build may have taken it while the first look ran. */
        if (!sql_count(tx,
                       "DELETE FROM holdings AS h WHERE owner = $1 AND subject = $2 AND sha256 = $3"
                       " AND" HOLDING_IS_UNUSED,
                       WITH(row[0], row[1], row[2])))
            continue;
        Hash hash;
        if (hash_parse(row[2].text, &hash))
            LIST_PUSH(catalog_arena(tx), blobs, hash);
        evicted += (int64_t)blob_footprint((uint64_t)row[3].integer);
    }
    return evicted;
}

void holdings_forget(Transaction *tx, const Hash *hash)
{
    sql_run(tx, "DELETE FROM holdings WHERE sha256 = $1", WITH(TEXT(hash->hex)));
}
