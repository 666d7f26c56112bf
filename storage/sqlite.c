/* The catalog in one SQLite file in WAL mode, through a pool of connections. All writes share one,
 * since a connection drops its page cache whenever another has written, and since SQLite's own
 * wait for a writer is a sleep. */
#include "storage/clock.h"
#include "storage/engine.h"
#include "storage/lender.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_CONNECTIONS = 8,
    BUSY_TIMEOUT_MS = 30000, /* only another process, such as `kilnd gc`, makes us wait */
};

static const Phrase PHRASES[] = {
    {"{NOW}", "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"},
    {"{LOCK}", ""},
    {"{SKIP}", ""},
    {"{KEEP}", ""},
    {"{DEFER}", "PRAGMA defer_foreign_keys = ON"},
    {0}};

typedef struct {
    sqlite3 *handle;
    Statements statements;
    bool durable;
} Connection;

typedef struct {
    Catalog catalog;                          /* its name is the file's path */
    Connection connections[MOST_CONNECTIONS]; /* the first is the writers' */
    Lender writers, readers;
} Sqlite;

static void fail(Transaction *tx)
{
    const Connection *connection = tx->connection;
    /* A sync that finds no room is only an I/O error to SQLite, whose own copy of errno is not set
     * by a commit. */
    bool lacks_room = errno == ENOSPC || errno == EDQUOT;
    int status = sqlite3_errcode(connection->handle);
    bool is_full = status == SQLITE_FULL || (status == SQLITE_IOERR && lacks_room);
    if (!tx->error.kind)
        error_set(&tx->error, ERROR_SERVER, is_full ? "disk_full" : "catalog", "%s: %s",
                  tx->catalog->name, sqlite3_errmsg(connection->handle));
}

/* A pragma may act while it is prepared, so it cannot be kept as a statement. */
static void run_pragmas(Transaction *tx, const char *pragmas)
{
    const Connection *connection = tx->connection;
    if (!tx->error.kind && sqlite3_exec(connection->handle, pragmas, NULL, NULL, NULL))
        fail(tx);
}

static sqlite3_stmt *prepare(Transaction *tx, const char *statement)
{
    Connection *connection = tx->connection;
    Prepared *prepared = statements_find(&connection->statements, statement);
    sqlite3_stmt *handle = prepared->handle;
    if (!handle)
        sqlite3_prepare_v3(connection->handle, statement_in_dialect(tx, statement), -1,
                           SQLITE_PREPARE_PERSISTENT, &handle, NULL);
    return prepared->handle = handle;
}

/* To SQLite "$2" is a name, which gets its index from where it first stands. */
static void bind_all(sqlite3_stmt *statement, Bindings bindings)
{
    for (int index = 1; index <= sqlite3_bind_parameter_count(statement); index++) {
        size_t number = strtoul(sqlite3_bind_parameter_name(statement, index) + 1, NULL, 10);
        Value value = number - 1 < bindings.count ? bindings.items[number - 1] : (Value){0};
        if (value.is_integer)
            sqlite3_bind_int64(statement, index, value.integer);
        else
            sqlite3_bind_text(statement, index, value.text, -1, SQLITE_STATIC);
    }
}

static const Value *copy_row(Arena *arena, sqlite3_stmt *statement)
{
    int count = sqlite3_column_count(statement);
    Value *row = NEW(arena, Value, count);
    for (int i = 0; i < count; i++) {
        int type = sqlite3_column_type(statement, i);
        if (type == SQLITE_INTEGER) {
            row[i] = INTEGER(sqlite3_column_int64(statement, i));
        } else if (type != SQLITE_NULL) {
            const char *text = (const char *)sqlite3_column_text(statement, i);
            row[i] = TEXT(arena_text(arena, text, (size_t)sqlite3_column_bytes(statement, i)));
        }
    }
    return row;
}

static void execute(Transaction *tx, const char *statement, Bindings bindings, Rows *out)
{
    sqlite3_stmt *prepared = prepare(tx, statement);
    if (!prepared) {
        fail(tx);
        return;
    }
    bind_all(prepared, bindings);
    Rows rows = {.width = (size_t)sqlite3_column_count(prepared)};
    int status;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW)
        LIST_PUSH(tx->arena, &rows, copy_row(tx->arena, prepared));
    if (status != SQLITE_DONE)
        fail(tx);
    rows.changed = sqlite3_changes(sqlite3_db_handle(prepared));
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
    if (out)
        *out = rows;
}

static void open_connection(Transaction *tx)
{
    Connection *connection = tx->connection;
    if (sqlite3_open_v2(tx->catalog->name, &connection->handle,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        fail(tx);
    else
        sqlite3_busy_timeout(connection->handle, BUSY_TIMEOUT_MS);
    /* Rows are small, and a commit logs every page that it touches whole. */
    run_pragmas(tx,
                "PRAGMA page_size = 1024; PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL;"
                "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216");
    if (tx->error.kind) {
        sqlite3_close(connection->handle);
        connection->handle = NULL;
    }
}

static Lender *lender_of(const Transaction *tx)
{
    Sqlite *sqlite = (Sqlite *)tx->catalog;
    return sql_writes(tx) ? &sqlite->writers : &sqlite->readers;
}

/* With no transaction begun on it yet. */
static Connection *borrow(Transaction *tx)
{
    Connection *connection = NULL;
    while (!connection)
        connection = lender_borrow(lender_of(tx), DAY_MS);
    tx->connection = connection;
    if (!connection->handle)
        open_connection(tx);
    return connection;
}

static void begin(Transaction *tx)
{
    Connection *connection = borrow(tx);
    bool durable = tx->mode == CATALOG_DURABLE;
    if (sql_writes(tx) && connection->durable != durable) {
        run_pragmas(tx, durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
        if (!tx->error.kind)
            connection->durable = durable;
    }
    sql_run(tx, sql_writes(tx) ? "BEGIN IMMEDIATE" : "BEGIN", WITH_NOTHING);
}

static void end(Transaction *tx)
{
    Connection *connection = tx->connection;
    sql_run(tx, "COMMIT", WITH_NOTHING);
    if (connection->handle && !sqlite3_get_autocommit(connection->handle))
        sqlite3_exec(connection->handle, "ROLLBACK", NULL, NULL, NULL);
    lender_return(lender_of(tx), connection);
}

/* For a statement that SQLite refuses inside a transaction. */
static bool run_alone(Catalog *catalog, CatalogMode mode, const char *statement, Bindings bindings,
                      Error *err)
{
    Arena arena = {0};
    Transaction tx = {.catalog = catalog, .mode = mode, .arena = &arena};
    Connection *connection = borrow(&tx);
    sql_run(&tx, statement, bindings);
    lender_return(lender_of(&tx), connection);
    arena_destroy(&arena);
    if (tx.error.kind)
        *err = tx.error;
    return !tx.error.kind;
}

/* SQLite would let everyone read a file that it makes; its side files copy this one's mode. An
 * existing file is not opened, since closing it would drop this process's locks on it. */
static void create_private(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        close(descriptor);
}

static bool back_up(Catalog *catalog, const char *path, Error *err)
{
    create_private(path);
    return run_alone(catalog, CATALOG_READ, "VACUUM INTO $1", WITH(TEXT(path)), err);
}

static void close_all(Catalog *catalog)
{
    for (size_t i = 0; i < MOST_CONNECTIONS; i++) {
        Connection *connection = &((Sqlite *)catalog)->connections[i];
        for (size_t j = 0; j < connection->statements.known.count; j++)
            sqlite3_finalize(connection->statements.known.items[j].handle);
        sqlite3_close(connection->handle);
        arena_destroy(&connection->statements.arena);
    }
}

static const Engine SQLITE = {.phrases = PHRASES,
                              .version_query = "PRAGMA user_version",
                              .version_update = "PRAGMA user_version = %d",
                              .begin = begin,
                              .execute = execute,
                              .end = end,
                              .close = close_all,
                              .backup = back_up};

/* A connection that may write would fold the log into the file as it closes. One that only reads
 * would leave a log behind where there was none. */
bool catalog_check_remains(const char *path, Error *err)
{
    char log[PATH_MAX];
    snprintf(log, sizeof log, "%s-wal", path);
    sqlite3 *handle = NULL;
    sqlite3_stmt *query = NULL;
    bool has_version =
        access(log, F_OK) == 0
        && sqlite3_open_v2(path, &handle, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK
        && sqlite3_prepare_v2(handle, SQLITE.version_query, -1, &query, NULL) == SQLITE_OK
        && sqlite3_step(query) == SQLITE_ROW;
    int version = has_version ? sqlite3_column_int(query, 0) : 0;
    sqlite3_finalize(query);
    sqlite3_close(handle);
    return catalog_knows_version(path, version, err);
}

bool catalog_open(const char *path, Catalog **out, Error *err)
{
    if (!catalog_check_remains(path, err))
        return false;
    Sqlite *sqlite = catalog_create(&SQLITE, sizeof *sqlite);
    Catalog *catalog = &sqlite->catalog;
    catalog->name = arena_printf(&catalog->arena, "%s", path);
    lender_stock(&sqlite->writers, &catalog->arena, sqlite->connections, 1, sizeof(Connection));
    lender_stock(&sqlite->readers, &catalog->arena, sqlite->connections + 1, MOST_CONNECTIONS - 1,
                 sizeof(Connection));
    create_private(path);
    Transaction *tx = catalog_begin(catalog, CATALOG_DURABLE, &catalog->arena);
    catalog_migrate(tx);
    if (!catalog_commit(tx, err)
        || !run_alone(catalog, CATALOG_WRITE, "PRAGMA journal_mode = WAL", WITH_NOTHING, err)) {
        catalog_close(catalog);
        return false;
    }
    *out = catalog;
    return true;
}
