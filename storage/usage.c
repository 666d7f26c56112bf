#include "storage/usage.h"

#include "base/text.h"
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

bool usage_has_builds(Transaction *tx, Party party)
{
    return sql_row(tx, "SELECT 1 FROM builds" OF_PARTY " LIMIT 1",
                   WITH(TEXT(party.owner), TEXT(party.subject)));
}

/* The footprint of its blobs, uploads, sources, artifacts and lists: all but its cache. */
static const char STORED_BY_SUBJECT[] =
    "SELECT subject, sum(bytes) FROM ("
    " SELECT subject, sum(bytes) AS bytes FROM builds WHERE owner = $1 GROUP BY subject"
    " UNION ALL SELECT '', sum(bytes) FROM content_sets WHERE owner = $1"
    " UNION ALL SELECT subject, sum(CASE WHEN size < $2 THEN $2 ELSE size END) FROM holdings"
    "  WHERE owner = $1 GROUP BY subject) parts GROUP BY subject";

Room usage_room(Transaction *tx, Party party, StorageQuota quota)
{
    Room room = {ROOM_WITHOUT_LIMIT, ROOM_WITHOUT_LIMIT};
    if (quota.owner_bytes)
        room.owner_bytes = quota.owner_bytes;
    if (quota.subject_bytes && *party.subject)
        room.subject_bytes = quota.subject_bytes;
    if (!quota.owner_bytes && !quota.subject_bytes)
        return room;
    Rows rows =
        sql_rows(tx, STORED_BY_SUBJECT, WITH(TEXT(party.owner), INTEGER(BLOB_LEAST_FOOTPRINT)));
    for (size_t i = 0; i < rows.count; i++) {
        const char *subject = rows.items[i][0].text;
        int64_t bytes = rows.items[i][1].integer;
        bool is_over = *subject && quota.subject_bytes && bytes > quota.subject_bytes;
        room.owner_bytes -= is_over ? quota.subject_bytes : bytes;
        if (*subject && text_equal(subject, party.subject))
            room.subject_bytes -= bytes;
    }
    return room;
}
