#include "storage/usage.h"

#include "storage/blobs.h"
#include "storage/clock.h"
#include "storage/sql.h"

#define OF_PARTY " WHERE owner = $1 AND $2 IN ('', subject)"

void usage_record(Transaction *tx, Party party, int64_t builds, int64_t cpu_ms)
{
    int64_t second_ms = clock_now_ms() / SECOND_MS * SECOND_MS;
    sql_run(tx,
            "INSERT INTO usage VALUES ($1, $2, $3, $4, $5) ON CONFLICT (owner, time, subject)"
            " DO UPDATE SET builds = usage.builds + $4, cpu_ms = usage.cpu_ms + $5",
            WITH(TEXT(party.owner), INTEGER(second_ms), TEXT(party.subject), INTEGER(builds),
                 INTEGER(cpu_ms)));
}

Usage usage_since(Transaction *tx, Party party, int64_t since_ms)
{
    const Value *row = sql_row(
        tx, "SELECT sum(builds), sum(cpu_ms), min(time) FROM usage" OF_PARTY " AND time > $3",
        WITH(TEXT(party.owner), TEXT(party.subject), INTEGER(since_ms)));
    return row ? (Usage){row[0].integer, row[1].integer, row[2].integer} : (Usage){0};
}

int64_t usage_queued_builds(Transaction *tx, Party party)
{
    return sql_value(tx, "SELECT count(*) FROM builds" OF_PARTY " AND state = 'queued'",
                     WITH(TEXT(party.owner), TEXT(party.subject)))
        .integer;
}

int64_t usage_stored_bytes(Transaction *tx, Party party)
{
    return sql_value(
               tx,
               "SELECT (SELECT coalesce(sum(bytes), 0) FROM builds" OF_PARTY ")"
               " + (SELECT coalesce(sum(bytes), 0) FROM content_sets WHERE owner = $1 AND $2 = '')"
               " + (SELECT coalesce(sum(CASE WHEN size < $3 THEN $3 ELSE size END), 0)"
               "    FROM holdings" OF_PARTY ")",
               WITH(TEXT(party.owner), TEXT(party.subject), INTEGER(BLOB_LEAST_FOOTPRINT)))
        .integer;
}

static int64_t room_of(Transaction *tx, Party party, int64_t most_bytes)
{
    int64_t room = most_bytes ? most_bytes - usage_stored_bytes(tx, party) : ROOM_WITHOUT_LIMIT;
    return room > 0 ? room : 0;
}

Room usage_room(Transaction *tx, Party party, StorageQuota quota)
{
    return (Room){room_of(tx, (Party){party.owner, ""}, quota.owner_bytes),
                  room_of(tx, party, *party.subject ? quota.subject_bytes : 0)};
}
