#include "storage/task_cache.h"

#include "storage/clock.h"
#include "storage/sql.h"

#include <string.h>

enum { ROW_BYTES = 512 }; /* with its indexes */

bool task_cache_find(Transaction *tx, const char *owner, const char *key, TaskResult *out)
{
    const Value *row = sql_row(tx,
                               "UPDATE cache SET used = $3 WHERE owner = $1 AND key = $2"
                               " RETURNING outputs, diagnostics, failure",
                               WITH(TEXT(owner), TEXT(key), INTEGER(clock_now_ms())));
    if (row)
        *out = (TaskResult){row[0].text, row[1].text, row[2].text};
    return row;
}

void task_cache_add(Transaction *tx, Party party, const char *key, const TaskResult *result,
                    uint64_t output_bytes)
{
    sql_run(tx,
            "INSERT INTO cache (owner, key, outputs, diagnostics, failure, used, subject, bytes)"
            " VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            WITH(TEXT(party.owner), TEXT(key), TEXT(result->outputs), TEXT(result->diagnostics),
                 TEXT(result->failure), INTEGER(clock_now_ms()), TEXT(party.subject),
                 INTEGER(output_bytes + strlen(result->diagnostics) + ROW_BYTES)));
}

void task_cache_drop(Transaction *tx, const char *owner, const char *key)
{
    sql_run(tx, "DELETE FROM cache WHERE owner = $1 AND key = $2", WITH(TEXT(owner), TEXT(key)));
}

void task_cache_forget(Transaction *tx, const char *owner, const char *build, const char *key)
{
    sql_run(tx,
            "DELETE FROM cache WHERE owner = $1"
            " AND (key = $3 OR outputs IN (SELECT outputs FROM tasks WHERE build = $2))",
            WITH(TEXT(owner), TEXT(build), TEXT(key)));
}

#define OF_PARTY " owner = $1 AND $2 IN ('', subject)"

int64_t task_cache_bytes(Transaction *tx, Party party)
{
    if (!party.owner)
        return sql_value(tx, "SELECT sum(bytes) FROM cache", WITH_NOTHING).integer;
    return sql_value(tx, "SELECT sum(bytes) FROM cache WHERE" OF_PARTY,
                     WITH(TEXT(party.owner), TEXT(party.subject)))
        .integer;
}

#define SELECT_ENTRIES "SELECT owner, key, outputs, bytes FROM cache WHERE"
#define IDLE_AND_OLDEST \
    " outputs NOT IN (SELECT outputs FROM tasks WHERE outputs IS NOT NULL" \
    "  AND build IN (SELECT id FROM builds WHERE state = 'running'))" \
    " ORDER BY used LIMIT 512 {SKIP}"

int64_t task_cache_evict(Transaction *tx, Party party, int64_t bytes, TextList *trees)
{
    Rows rows = party.owner ? sql_rows(tx, SELECT_ENTRIES OF_PARTY " AND" IDLE_AND_OLDEST,
                                       WITH(TEXT(party.owner), TEXT(party.subject)))
                            : sql_rows(tx, SELECT_ENTRIES IDLE_AND_OLDEST, WITH_NOTHING);
    int64_t evicted = 0;
    for (size_t i = 0; i < rows.count && evicted < bytes; i++) {
        const Value *row = rows.items[i];
        task_cache_drop(tx, row[0].text, row[1].text);
        LIST_PUSH(catalog_arena(tx), trees, row[2].text);
        evicted += row[3].integer + 1; /* never 0, though an earlier release gives no size */
    }
    return evicted;
}
