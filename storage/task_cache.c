/* The cache of tasks.h. */
#include "storage/clock.h"
#include "storage/sql.h"
#include "storage/tasks.h"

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

void task_cache_put(Transaction *tx, const char *owner, const char *key, const TaskResult *result)
{
    sql_run(tx, "INSERT INTO cache VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            WITH(TEXT(owner), TEXT(key), TEXT(result->outputs), TEXT(result->diagnostics),
                 TEXT(result->failure), INTEGER(clock_now_ms())));
}

void task_cache_forget(Transaction *tx, const char *owner, const char *build, const char *key)
{
    sql_run(tx,
            "DELETE FROM cache WHERE owner = $1"
            " AND (key = $3 OR outputs IN (SELECT outputs FROM tasks WHERE build = $2))",
            WITH(TEXT(owner), TEXT(build), TEXT(key)));
}
