/* The catalog in PostgreSQL, through a pool of links. */
#include "base/text.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/lender.h"
#include "storage/outage.h"
#include "storage/postgres_link.h"
#include "storage/postgres_listener.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_QUEUED = 512 };

/* As pg_type numbers them. */
enum { TYPE_BIGINT = 20, TYPE_INTEGER = 23, TYPE_TEXT = 25, TYPE_NUMERIC = 1700 };

/* The last four give the schema's tables the meaning that they have in SQLite. */
static const Phrase PHRASES[] = {
    {"{NOW}", "(SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT))"},
    {"{LOCK}", "FOR NO KEY UPDATE"},
    {"{SKIP}", "FOR UPDATE SKIP LOCKED"},
    {"{KEEP}", "FOR KEY SHARE"},
    {"{DEFER}", "SET CONSTRAINTS ALL DEFERRED"},
    {" ON DELETE CASCADE", " ON DELETE CASCADE DEFERRABLE"},
    {" WITHOUT ROWID", ""},
    {" INTEGER", " BIGINT"},
    {" TEXT", " TEXT COLLATE \"C\""},
    {0}};

/* A queue goes from empty to long between two runs of ANALYZE, so a plan must not lean on
 * statistics. With these, tables are joined in the order written and by their indexes, as in
 * SQLite. */
static const char SESSION[] =
    "SELECT set_config(name, 'off', false) FROM unnest(ARRAY['enable_seqscan', 'enable_bitmapscan',"
    " 'enable_hashjoin', 'enable_mergejoin', 'jit']) name"
    " UNION ALL SELECT set_config('join_collapse_limit', '1', false)"
    " UNION ALL SELECT set_config('plan_cache_mode', 'force_generic_plan', false)"
    " UNION ALL SELECT set_config('idle_in_transaction_session_timeout', '%" PRId64 "', false)"
    " UNION ALL SELECT set_config('statement_timeout', '%" PRId64 "', false)";

static const char LONG_STATEMENTS[] =
    "SELECT set_config(name, 'on', true)"
    " FROM unnest(ARRAY['enable_seqscan', 'enable_hashjoin']) name"
    " UNION ALL SELECT set_config('statement_timeout', '1h', true)";

/* Amid a pipeline the server counts a session as active, and starts none of its timers. */
static const char END_STALLED[] =
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state = 'active'"
    " AND wait_event IN ('ClientRead', 'ClientWrite') AND datname = current_database()"
    " AND usename = session_user AND application_name = current_setting('application_name')"
    " AND state_change < clock_timestamp() - $1 * interval '1 millisecond'";

/* A claim walks past the queue's dead rows, and by default they may be a fifth of all stored. */
#define VACUUM_OFTEN(table) \
    "ALTER TABLE IF EXISTS " table " SET (autovacuum_vacuum_scale_factor = 0," \
    " autovacuum_vacuum_threshold = 5000, vacuum_index_cleanup = on, fillfactor = 80);"
static const char TUNING[] = VACUUM_OFTEN("tasks") VACUUM_OFTEN("builds");

typedef struct {
    PGconn *link; /* NULL until it is needed, and after a failure */
    Statements statements;
    bool hasty; /* its commits do not wait for the disk */
    int queued;
    int64_t timeout_ms;
} Connection;

typedef struct {
    Catalog catalog;
    DatabaseSetup setup;
    Connection *connections;
    Lender writers, readers;
    const char *sender;
    Listener listener;
} Postgres;

static void disconnect(Connection *connection)
{
    PQfinish(connection->link);
    arena_destroy(&connection->statements.arena);
    *connection = (Connection){0};
}

static Lender *lender_of(const Transaction *tx)
{
    Postgres *postgres = (Postgres *)tx->catalog;
    return sql_writes(tx) ? &postgres->writers : &postgres->readers;
}

static void begin(Transaction *tx)
{
    const DatabaseSetup *setup = &((Postgres *)tx->catalog)->setup;
    Connection *connection = tx->connection = lender_borrow(lender_of(tx), setup->timeout_ms);
    if (!connection) {
        error_set(&tx->error, ERROR_SERVER, OUTAGE_OF_DATABASE,
                  "all database_connections stayed busy for database_timeout");
        return;
    }
    if (connection->link && link_is_stale(connection->link))
        disconnect(connection);
    if (!connection->link
        && link_open(setup->url, setup->timeout_ms, &connection->link, &tx->error))
        link_run(connection->link,
                 arena_printf(tx->arena, SESSION, setup->stall_ms, setup->timeout_ms),
                 setup->timeout_ms, &tx->error);
    connection->timeout_ms = setup->timeout_ms;
    sql_run(tx,
            sql_writes(tx) ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                           : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            WITH_NOTHING);
    bool hasty = tx->mode == CATALOG_WRITE;
    if (connection->hasty != hasty)
        sql_run(tx, hasty ? "SET synchronous_commit = off" : "RESET synchronous_commit",
                WITH_NOTHING);
    connection->hasty = hasty;
}

/* Gives the statement's name on the server; NULL if the link is lost. */
static const char *prepare(Transaction *tx, const char *statement, Bindings bindings)
{
    Connection *connection = tx->connection;
    Statements *statements = &connection->statements;
    Prepared *prepared = statements_find(statements, statement);
    if (prepared->handle)
        return prepared->handle;
    prepared->handle = arena_printf(&statements->arena, "s%zu", statements->known.count);
    Oid *types = NEW(tx->arena, Oid, bindings.count);
    for (size_t i = 0; i < bindings.count; i++)
        types[i] = bindings.items[i].is_integer ? TYPE_BIGINT : TYPE_TEXT;
    return PQsendPrepare(connection->link, prepared->handle, statement_in_dialect(tx, statement),
                         (int)bindings.count, types)
               ? prepared->handle
               : NULL;
}

/* All that is stored is UTF-8, so other text, as from a request's path, matches nothing. The server
 * would refuse it instead. */
static const char *const *parameters_of(Arena *arena, Bindings bindings)
{
    const char **texts = NEW(arena, const char *, bindings.count);
    for (size_t i = 0; i < bindings.count; i++) {
        Value value = bindings.items[i];
        if (value.is_integer)
            texts[i] = arena_printf(arena, "%" PRId64, value.integer);
        else if (value.text && is_utf8(value.text))
            texts[i] = value.text;
    }
    return texts;
}

static Value value_at(Arena *arena, const PGresult *result, int row, int column)
{
    if (PQgetisnull(result, row, column))
        return (Value){0};
    const char *text = PQgetvalue(result, row, column);
    Oid type = PQftype(result, column);
    if (type == TYPE_BIGINT || type == TYPE_INTEGER || type == TYPE_NUMERIC)
        return INTEGER(strtoll(text, NULL, 10));
    return TEXT(arena_text(arena, text, (size_t)PQgetlength(result, row, column)));
}

static Rows copy_rows(Arena *arena, PGresult *result)
{
    Rows rows = {.width = (size_t)PQnfields(result),
                 .changed = strtoll(PQcmdTuples(result), NULL, 10)};
    for (int i = 0; i < PQntuples(result); i++) {
        Value *row = NEW(arena, Value, rows.width);
        for (size_t j = 0; j < rows.width; j++)
            row[j] = value_at(arena, result, i, (int)j);
        LIST_PUSH(arena, &rows, row);
    }
    return rows;
}

static void exchange(Transaction *tx, Rows *out)
{
    Connection *connection = tx->connection;
    PGresult *result = NULL;
    connection->queued = 0;
    if (link_exchange(connection->link, connection->timeout_ms, &result, &tx->error) && out)
        *out = copy_rows(tx->arena, result);
    PQclear(result);
}

static void execute(Transaction *tx, const char *statement, Bindings bindings, Rows *out)
{
    Connection *connection = tx->connection;
    const char *name = prepare(tx, statement, bindings);
    if (!name
        || !PQsendQueryPrepared(connection->link, name, (int)bindings.count,
                                parameters_of(tx->arena, bindings), NULL, NULL, 0))
        link_lost(connection->link, &tx->error);
    else if (out || ++connection->queued == MOST_QUEUED)
        exchange(tx, out);
}

/* Transactions that notify commit one at a time, so one that waits for the disk notifies only
 * after its commit. Both go in one exchange: the server does the second even if we die. */
static void end(Transaction *tx)
{
    if (!tx->connection)
        return;
    const char *sender = ((Postgres *)tx->catalog)->sender;
    if (tx->mode != CATALOG_DURABLE)
        listener_notify(tx, sender);
    sql_run(tx, "COMMIT", WITH_NOTHING);
    if (tx->mode == CATALOG_DURABLE)
        listener_notify(tx, sender);
    if (!tx->error.kind)
        exchange(tx, NULL);
    if (tx->error.kind)
        disconnect(tx->connection);
    lender_return(lender_of(tx), tx->connection);
}

static bool lock(Transaction *tx, const char *name, bool wait)
{
    Value key = INTEGER(bytes_hash(bytes_of_text(name)) >> 1);
    if (!wait)
        return sql_row(tx, "SELECT 1 WHERE pg_try_advisory_xact_lock($1)", WITH(key));
    sql_run(tx, "SELECT pg_advisory_xact_lock($1)", WITH(key));
    return true;
}

static void lift_limits(Transaction *tx, bool may_pause)
{
    ((Connection *)tx->connection)->timeout_ms = HOUR_MS;
    sql_run(tx, LONG_STATEMENTS, WITH_NOTHING);
    if (may_pause)
        sql_run(tx, "SET LOCAL idle_in_transaction_session_timeout = '1h'", WITH_NOTHING);
}

static void end_stalled(Transaction *tx)
{
    sql_run(tx, END_STALLED, WITH(INTEGER(((Postgres *)tx->catalog)->setup.stall_ms)));
}

static bool start_listening(Catalog *catalog, bool as_worker, Error *err)
{
    Postgres *postgres = (Postgres *)catalog;
    postgres->listener =
        (Listener){&postgres->setup, postgres->sender, &catalog->watchers, as_worker};
    return listener_start(&postgres->listener, err);
}

static void close_all(Catalog *catalog)
{
    Postgres *postgres = (Postgres *)catalog;
    listener_stop(&postgres->listener);
    for (int64_t i = 0; i < postgres->setup.connections; i++)
        disconnect(&postgres->connections[i]);
}

static const Engine POSTGRES = {.phrases = PHRASES,
                                .version_query = "SELECT max(version) FROM schema_versions",
                                .version_update = "INSERT INTO schema_versions VALUES (%d)",
                                .begin = begin,
                                .execute = execute,
                                .end = end,
                                .close = close_all,
                                /* A commit waits for the log only if it has written to it. */
                                .settling = "SELECT pg_logical_emit_message(true, 'kilnd', '')",
                                .lock = lock,
                                .lift_limits = lift_limits,
                                .end_stalled = end_stalled,
                                .listen = start_listening};

/* Any other would refuse some of the users' text. SQL_ASCII stores whatever bytes it gets. */
static void check_encoding(Transaction *tx)
{
    const char *encoding = sql_value(tx, "SHOW server_encoding", WITH_NOTHING).text;
    if (encoding && !text_equal(encoding, "UTF8") && !text_equal(encoding, "SQL_ASCII"))
        error_set(&tx->error, ERROR_USAGE, "invalid_setting",
                  "the database's encoding is %s: create it with ENCODING 'UTF8'", encoding);
}

static bool migrate(Catalog *catalog, Error *err)
{
    Transaction *tx = catalog_begin(catalog, CATALOG_DURABLE, &catalog->arena);
    check_encoding(tx);
    catalog_be_patient(tx);
    catalog_lock(tx, "schema", "");
    sql_script(tx, "CREATE TABLE IF NOT EXISTS schema_versions (version INTEGER PRIMARY KEY)");
    if (catalog_migrate(tx))
        sql_script(tx, TUNING);
    return catalog_commit(tx, err);
}

bool catalog_connect(const DatabaseSetup *setup, Catalog **out, Error *err)
{
    if (!link_check_url(setup->url, err))
        return false;
    Postgres *postgres = catalog_create(&POSTGRES, sizeof *postgres);
    Arena *arena = &postgres->catalog.arena;
    size_t count = (size_t)setup->connections, readers = count / 2;
    postgres->catalog.name = "the database";
    postgres->setup = *setup;
    postgres->setup.url = arena_printf(arena, "%s", setup->url);
    postgres->sender = random_id(arena);
    postgres->connections = NEW(arena, Connection, count);
    lender_stock(&postgres->readers, arena, postgres->connections, readers, sizeof(Connection));
    lender_stock(&postgres->writers, arena, postgres->connections + readers, count - readers,
                 sizeof(Connection));
    if (!migrate(&postgres->catalog, err)) {
        catalog_close(&postgres->catalog);
        return false;
    }
    *out = &postgres->catalog;
    return true;
}
