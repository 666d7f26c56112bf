#include "storage/holdings.h"

#include "storage/clock.h"
#include "storage/objects.h"
#include "storage/sql.h"

void holdings_add(Transaction *tx, Party party, const Blob *blob)
{
    objects_require(tx, &blob->hash);
    sql_run(tx,
            "INSERT INTO holdings VALUES ($1, $2, $3, $4, $5)"
            " ON CONFLICT (owner, sha256, subject) DO UPDATE SET touched = $5",
            WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex), INTEGER(blob->size),
                 INTEGER(clock_now_ms())));
}

bool holdings_claim(Transaction *tx, Party party, HoldingReach reach, Blob *blob)
{
    const char *const OTHERS[] = {[HOLDINGS_OF_NO_OTHER] = party.subject,
                                  [HOLDINGS_OF_ITS_OWNER] = "",
                                  [HOLDINGS_OF_ALL] = NULL};
    Value size = sql_value(tx,
                           "UPDATE holdings SET touched = $4 WHERE owner = $1 AND sha256 = $3"
                           " AND subject IN ($2, coalesce($5, subject)) RETURNING size",
                           WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex),
                                INTEGER(clock_now_ms()), TEXT(OTHERS[reach])));
    blob->size = (uint64_t)size.integer;
    return size.is_integer;
}

void holdings_forget(Transaction *tx, const Hash *hash)
{
    sql_run(tx, "DELETE FROM holdings WHERE sha256 = $1", WITH(TEXT(hash->hex)));
}
