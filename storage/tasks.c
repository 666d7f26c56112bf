#include "storage/tasks.h"

#include "storage/task_rows.h"

#define SELECT_TASKS "SELECT " TASK_COLUMNS " FROM tasks "

Task task_of_row(const Value *row)
{
    return (Task){.build = row[0].text,
                  .position = row[1].integer,
                  .id = row[2].text,
                  .stage = row[3].text,
                  .spec = row[4].text,
                  .status = row[5].text,
                  .quick = row[6].integer,
                  .deferred = row[7].integer,
                  .claims = row[8].integer,
                  .interruptions = row[9].integer,
                  .outputs = row[10].text,
                  .diagnostics = row[11].text,
                  .cached = row[12].integer,
                  .wall_ms = row[13].integer,
                  .cpu_ms = row[14].integer,
                  .peak_rss_kb = row[15].integer,
                  .node = row[16].text,
                  .reports = row[17].integer};
}

static TaskList select_tasks(Transaction *tx, const char *statement, Bindings bindings)
{
    Rows rows = sql_rows(tx, statement, bindings);
    TaskList tasks = {0};
    for (size_t i = 0; i < rows.count; i++)
        LIST_PUSH(catalog_arena(tx), &tasks, task_of_row(rows.items[i]));
    return tasks;
}

void tasks_insert(Transaction *tx, const Task *task, IndexList needs)
{
    sql_run(tx,
            "INSERT INTO tasks (build, position, id, stage, spec, quick, status)"
            " VALUES ($1, $2, $3, $4, $5, $6, 'waiting')",
            WITH(TEXT(task->build), INTEGER(task->position), TEXT(task->id), TEXT(task->stage),
                 TEXT(task->spec), INTEGER(task->quick)));
    for (size_t i = 0; i < needs.count; i++)
        sql_run(tx, "INSERT INTO task_needs VALUES ($1, $2, $3)",
                WITH(TEXT(task->build), INTEGER(task->position), INTEGER(needs.items[i])));
}

void tasks_update(Transaction *tx, const Task *task)
{
    sql_run(tx,
            "UPDATE tasks SET status = $3, deferred = $4, claims = $5, interruptions = $6,"
            " outputs = $7, diagnostics = $8, cached = $9, wall_ms = $10, cpu_ms = $11,"
            " peak_rss_kb = $12, reports = $13 WHERE build = $1 AND position = $2",
            WITH(TEXT(task->build), INTEGER(task->position), TEXT(task->status),
                 INTEGER(task->deferred), INTEGER(task->claims), INTEGER(task->interruptions),
                 TEXT(task->outputs), TEXT(task->diagnostics), INTEGER(task->cached),
                 INTEGER(task->wall_ms), INTEGER(task->cpu_ms), INTEGER(task->peak_rss_kb),
                 INTEGER(task->reports)));
}

void tasks_promote(Transaction *tx, const char *build)
{
    if (sql_count(tx,
                  "UPDATE tasks SET status = 'ready' WHERE build = $1 AND status = 'waiting'"
                  " AND NOT EXISTS (SELECT 1 FROM task_needs n"
                  "  JOIN tasks needed ON needed.build = n.build AND needed.position = n.needs"
                  "  WHERE n.build = $1 AND n.position = tasks.position"
                  "  AND needed.status <> 'succeeded')",
                  WITH(TEXT(build))))
        catalog_announce(tx, TOPIC_QUEUE);
}

bool tasks_find(Transaction *tx, const char *build, int64_t position, Task *out)
{
    const Value *row = sql_row(tx, SELECT_TASKS "WHERE build = $1 AND position = $2",
                               WITH(TEXT(build), INTEGER(position)));
    if (row)
        *out = task_of_row(row);
    return row;
}

TaskList tasks_of_build(Transaction *tx, const char *build)
{
    return select_tasks(tx, SELECT_TASKS "WHERE build = $1 ORDER BY position", WITH(TEXT(build)));
}

TaskList tasks_of_node(Transaction *tx, const char *node)
{
    return select_tasks(tx, SELECT_TASKS "WHERE status = 'running' AND node = $1",
                        WITH(TEXT(node)));
}

TaskList tasks_abandoned(Transaction *tx)
{
    return select_tasks(tx,
                        SELECT_TASKS
                        "WHERE status = 'running'"
                        " AND (SELECT alive FROM nodes WHERE id = node AND alive = 1) IS NULL",
                        WITH_NOTHING);
}

void tasks_delete_planned(Transaction *tx, const char *build)
{
    sql_run(tx, "DELETE FROM task_needs WHERE build = $1", WITH(TEXT(build)));
    sql_run(tx, "DELETE FROM tasks WHERE build = $1 AND position >= $2",
            WITH(TEXT(build), INTEGER(POSITION_GRAPH)));
}

int64_t tasks_count_running(Transaction *tx)
{
    return sql_value(tx, "SELECT count(*) FROM tasks WHERE status = 'running'", WITH_NOTHING)
        .integer;
}

int64_t tasks_count_ready(Transaction *tx)
{
    return sql_value(tx, "SELECT count(*) FROM tasks WHERE status = 'ready'", WITH_NOTHING).integer;
}

TextList tasks_needed_outputs(Transaction *tx, const Task *task)
{
    return sql_texts(tx,
                     "SELECT (SELECT outputs FROM tasks WHERE build = $1 AND position = needs)"
                     " FROM task_needs WHERE build = $1 AND position = $2",
                     WITH(TEXT(task->build), INTEGER(task->position)));
}

int64_t tasks_wall_ms(Transaction *tx, const char *build)
{
    return sql_value(tx, "SELECT sum(wall_ms) FROM tasks WHERE build = $1 AND status = 'succeeded'",
                     WITH(TEXT(build)))
        .integer;
}

int64_t tasks_text_bytes(Transaction *tx, const char *build)
{
    return sql_value(tx,
                     "SELECT sum(length(spec) + coalesce(length(diagnostics), 0)) FROM tasks"
                     " WHERE build = $1",
                     WITH(TEXT(build)))
        .integer;
}

bool tasks_remain(Transaction *tx, const char *build)
{
    return sql_row(tx,
                   "SELECT 1 FROM tasks WHERE build = $1 AND status = 'waiting'"
                   " UNION ALL SELECT 1 FROM tasks WHERE build = $1 AND status = 'ready'"
                   " UNION ALL SELECT 1 FROM tasks WHERE build = $1 AND status = 'running' LIMIT 1",
                   WITH(TEXT(build)));
}
