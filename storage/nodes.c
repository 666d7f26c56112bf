#include "storage/nodes.h"

#include "storage/sql.h"

const char *nodes_topic(Arena *arena, const char *id)
{
    return arena_printf(arena, TOPIC_FOR_WORKERS "node %s", id);
}

void nodes_renew(Transaction *tx, const Node *node, int64_t lease_ms)
{
    sql_run(tx,
            "INSERT INTO nodes VALUES ($1, $2, $3, $4, $5, 1, {NOW} + $6) ON CONFLICT (id)"
            " DO UPDATE SET draining = $5, alive = 1, expires = excluded.expires",
            WITH(TEXT(node->id), TEXT(node->compiler), TEXT(node->shared), INTEGER(node->jobs),
                 INTEGER(node->draining), INTEGER(lease_ms)));
}

void nodes_give_up(Transaction *tx, const char *id)
{
    sql_run(tx, "UPDATE nodes SET alive = 0 WHERE alive = 1 AND id = coalesce($1, id)",
            WITH(TEXT(id)));
}

int64_t nodes_expire(Transaction *tx)
{
    return sql_count(tx,
                     "UPDATE nodes SET alive = 0 WHERE id IN"
                     " (SELECT id FROM nodes WHERE alive = 1 AND expires < {NOW} {SKIP})",
                     WITH_NOTHING);
}

bool nodes_have(Transaction *tx, const char *compiler)
{
    return sql_row(tx, "SELECT 1 FROM nodes WHERE alive = 1 AND compiler = $1 LIMIT 1",
                   WITH(TEXT(compiler)));
}

Census nodes_count(Transaction *tx, const Node *node)
{
    const Value *row = sql_row(tx,
                               "SELECT count(*), sum(jobs), count(*) FILTER (WHERE id <> $1"
                               " AND compiler = $2 AND draining = 0)"
                               " FROM nodes WHERE alive = 1 AND jobs > 0",
                               WITH(TEXT(node->id), TEXT(node->compiler)));
    return row ? (Census){row[0].integer, row[1].integer, row[2].integer} : (Census){0};
}
