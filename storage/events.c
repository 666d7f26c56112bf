/* The events of builds.h. */
#include "storage/builds.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/sql.h"

/* The database puts `seq` into the text, so that a batch of events takes one round trip. */
void events_append(Transaction *tx, const char *build, json_t *event)
{
    json_t *stamped = json_pack("{so}", "time", clock_json(clock_now_ms()));
    json_object_update_new(stamped, event);
    const char *members = encode_json_new(catalog_arena(tx), stamped) + strlen("{");
    sql_run(tx, "UPDATE builds SET last_seq = last_seq + 1 WHERE id = $1", WITH(TEXT(build)));
    sql_run(tx,
            "INSERT INTO events SELECT $1, seq, '{\"seq\":' || seq || ',' || $2"
            " FROM (SELECT (SELECT last_seq FROM builds WHERE id = $1) AS seq) latest",
            WITH(TEXT(build), TEXT(members)));
    catalog_announce(tx, build);
}

TextList events_after(Transaction *tx, const char *build, int64_t after_seq, int64_t limit)
{
    enum { LONG_EVENT_LETTERS = 4096 };
    Rows rows = sql_rows(
        tx,
        "SELECT CASE WHEN seq = $2 + 1 OR length(body) < $4 THEN body END FROM events"
        " WHERE build = $1 AND seq > $2 ORDER BY seq LIMIT $3",
        WITH(TEXT(build), INTEGER(after_seq), INTEGER(limit), INTEGER(LONG_EVENT_LETTERS)));
    TextList events = {0};
    for (size_t i = 0; i < rows.count && rows.items[i][0].text; i++)
        LIST_PUSH(catalog_arena(tx), &events, rows.items[i][0].text);
    return events;
}
