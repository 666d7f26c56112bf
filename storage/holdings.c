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

bool holdings_claim(Transaction *tx, Party party, Blob *blob)
{
    Value size = sql_value(tx,
                           "UPDATE holdings SET touched = $4 WHERE owner = $1 AND sha256 = $3"
                           " AND $2 IN ('', subject) RETURNING size",
                           WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex),
                                INTEGER(clock_now_ms())));
    blob->size = (uint64_t)size.integer;
    return size.is_integer;
}
