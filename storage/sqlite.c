/* The catalog in one SQLite file in WAL mode, through a pool of connections. All writes share one,
 * since a connection drops its page cache whenever another has written. */
#include "base/text.h"
#include "storage/sql.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_CONNECTIONS = 8,
    BUSY_TIMEOUT_MS = 30000, /* only another process, such as `kilnd gc`, makes us wait */
};

typedef struct {
    uint64_t fingerprint;
    sqlite3_stmt *statement;
} Prepared;

typedef struct Connection {
    sqlite3 *handle;
    Arena arena;
    LIST(Prepared) prepared;
    bool durable;
    struct Connection *next_idle;
} Connection;

struct Catalog {
    char *path;
    Connection connections[MOST_CONNECTIONS]; /* the first is the writers' */
    Connection *idle;                         /* of the others */
    pthread_mutex_t pool_mutex;
    pthread_cond_t returned;
    pthread_mutex_t writer; /* our writers queue here, since SQLite's own wait is a sleep */
    Watchers watchers;
};

struct Transaction {
    Catalog *catalog;
    Connection *connection;
    CatalogMode mode;
    Arena *arena;
    TextList topics;
    Error error;
};

static void fail(Transaction *tx)
{
    if (!tx->error.kind)
        error_set(&tx->error, ERROR_SERVER, "catalog", "%s: %s", tx->catalog->path,
                  sqlite3_errmsg(tx->connection->handle));
}

static void run_script(Transaction *tx, const char *script)
{
    if (!tx->error.kind && sqlite3_exec(tx->connection->handle, script, NULL, NULL, NULL))
        fail(tx);
}

static sqlite3_stmt *prepare(Connection *connection, const char *text)
{
    Prepared wanted = {.fingerprint = bytes_hash(bytes_of_text(text))};
    for (size_t i = 0; i < connection->prepared.count; i++) {
        const Prepared *known = &connection->prepared.items[i];
        if (known->fingerprint == wanted.fingerprint
            && text_equal(sqlite3_sql(known->statement), text))
            return known->statement;
    }
    if (sqlite3_prepare_v3(connection->handle, text, -1, SQLITE_PREPARE_PERSISTENT,
                           &wanted.statement, NULL)
        == SQLITE_OK)
        LIST_PUSH(&connection->arena, &connection->prepared, wanted);
    return wanted.statement;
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

Rows sql_rows(Transaction *tx, const char *statement, Bindings bindings)
{
    Rows rows = {0};
    sqlite3_stmt *prepared = tx->error.kind ? NULL : prepare(tx->connection, statement);
    if (!prepared) {
        fail(tx);
        return rows;
    }
    bind_all(prepared, bindings);
    int status;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW)
        LIST_PUSH(tx->arena, &rows, copy_row(tx->arena, prepared));
    if (status != SQLITE_DONE) {
        fail(tx);
        rows.count = 0;
    }
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
    return rows;
}

const Value *sql_row(Transaction *tx, const char *statement, Bindings bindings)
{
    Rows rows = sql_rows(tx, statement, bindings);
    return rows.count ? rows.items[0] : NULL;
}

Value sql_value(Transaction *tx, const char *statement, Bindings bindings)
{
    const Value *row = sql_row(tx, statement, bindings);
    return row ? row[0] : (Value){0};
}

TextList sql_texts(Transaction *tx, const char *statement, Bindings bindings)
{
    Rows rows = sql_rows(tx, statement, bindings);
    TextList texts = {0};
    for (size_t i = 0; i < rows.count; i++)
        LIST_PUSH(tx->arena, &texts, rows.items[i][0].text);
    return texts;
}

int64_t sql_run(Transaction *tx, const char *statement, Bindings bindings)
{
    sql_rows(tx, statement, bindings);
    return tx->error.kind ? 0 : sqlite3_changes(tx->connection->handle);
}

void catalog_announce(Transaction *tx, const char *topic)
{
    for (size_t i = 0; i < tx->topics.count; i++)
        if (text_equal(tx->topics.items[i], topic))
            return;
    LIST_PUSH(tx->arena, &tx->topics, topic);
}

Arena *catalog_arena(Transaction *tx)
{
    return tx->arena;
}

static void open_connection(Transaction *tx)
{
    Connection *connection = tx->connection;
    if (sqlite3_open_v2(tx->catalog->path, &connection->handle,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        fail(tx);
    else
        sqlite3_busy_timeout(connection->handle, BUSY_TIMEOUT_MS);
    /* Rows are small, and a commit logs every page that it touches whole. */
    run_script(tx, "PRAGMA page_size = 1024; PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL;"
                   "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216");
    if (tx->error.kind) {
        sqlite3_close(connection->handle);
        connection->handle = NULL;
    }
}

static Connection *take_writer(Catalog *catalog)
{
    pthread_mutex_lock(&catalog->writer);
    return &catalog->connections[0];
}

static Connection *take_reader(Catalog *catalog)
{
    pthread_mutex_lock(&catalog->pool_mutex);
    while (!catalog->idle)
        pthread_cond_wait(&catalog->returned, &catalog->pool_mutex);
    Connection *connection = catalog->idle;
    catalog->idle = connection->next_idle;
    pthread_mutex_unlock(&catalog->pool_mutex);
    return connection;
}

static void return_reader(Catalog *catalog, Connection *connection)
{
    pthread_mutex_lock(&catalog->pool_mutex);
    connection->next_idle = catalog->idle;
    catalog->idle = connection;
    pthread_cond_signal(&catalog->returned);
    pthread_mutex_unlock(&catalog->pool_mutex);
}

/* A connection, with no transaction begun on it yet. */
static Transaction *borrow(Catalog *catalog, CatalogMode mode, Arena *arena)
{
    Transaction *tx = NEW(arena, Transaction, 1);
    *tx = (Transaction){.catalog = catalog, .mode = mode, .arena = arena};
    tx->connection = mode == CATALOG_READ ? take_reader(catalog) : take_writer(catalog);
    if (!tx->connection->handle)
        open_connection(tx);
    return tx;
}

static bool give_back(Transaction *tx, Error *err)
{
    if (tx->mode == CATALOG_READ)
        return_reader(tx->catalog, tx->connection);
    else
        pthread_mutex_unlock(&tx->catalog->writer);
    if (tx->error.kind)
        *err = tx->error;
    return !tx->error.kind;
}

Transaction *catalog_begin(Catalog *catalog, CatalogMode mode, Arena *arena)
{
    Transaction *tx = borrow(catalog, mode, arena);
    bool durable = mode == CATALOG_DURABLE;
    if (mode != CATALOG_READ && tx->connection->durable != durable) {
        run_script(tx, durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
        if (!tx->error.kind)
            tx->connection->durable = durable;
    }
    sql_run(tx, mode == CATALOG_READ ? "BEGIN" : "BEGIN IMMEDIATE", WITH_NOTHING);
    return tx;
}

bool catalog_commit(Transaction *tx, Error *err)
{
    sql_run(tx, "COMMIT", WITH_NOTHING);
    sqlite3 *handle = tx->connection->handle;
    if (handle && !sqlite3_get_autocommit(handle))
        sqlite3_exec(handle, "ROLLBACK", NULL, NULL, NULL);
    if (!give_back(tx, err))
        return false;
    for (size_t i = 0; i < tx->topics.count; i++)
        watchers_wake(&tx->catalog->watchers, tx->topics.items[i]);
    return true;
}

static bool migrate(Catalog *catalog, Arena *arena, Error *err)
{
    Transaction *tx = catalog_begin(catalog, CATALOG_DURABLE, arena);
    int version = (int)sql_value(tx, "PRAGMA user_version", WITH_NOTHING).integer;
    if (version > 0 && !schema_migration(version - 1))
        error_set(&tx->error, ERROR_SERVER, "newer_data",
                  "%s has format %d, which only a newer kilnd reads", catalog->path, version);
    for (const char *script; (script = schema_migration(version)); version++) {
        run_script(tx, script);
        run_script(tx, arena_printf(arena, "PRAGMA user_version = %d", version + 1));
    }
    if (!catalog_commit(tx, err))
        return false;
    tx = borrow(catalog, CATALOG_WRITE, arena);
    run_script(tx, "PRAGMA journal_mode = WAL");
    return give_back(tx, err);
}

/* SQLite would let everyone read a file that it makes; its side files copy this one's mode. An
 * existing file is not opened, since closing it would drop this process's locks on it. */
static void create_private(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        close(descriptor);
}

bool catalog_open(const char *path, Catalog **out, Error *err)
{
    Catalog *catalog = malloc(sizeof *catalog);
    if (!catalog)
        return error_from_errno(err, "cannot open %s", path);
    *catalog = (Catalog){.path = strdup(path),
                         .pool_mutex = PTHREAD_MUTEX_INITIALIZER,
                         .returned = PTHREAD_COND_INITIALIZER,
                         .writer = PTHREAD_MUTEX_INITIALIZER,
                         .watchers.mutex = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 1; i < MOST_CONNECTIONS; i++)
        return_reader(catalog, &catalog->connections[i]);
    create_private(path);
    Arena arena = {0};
    bool ok = migrate(catalog, &arena, err);
    arena_destroy(&arena);
    if (ok)
        *out = catalog;
    else
        catalog_close(catalog);
    return ok;
}

void catalog_close(Catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < MOST_CONNECTIONS; i++) {
        Connection *connection = &catalog->connections[i];
        for (size_t j = 0; j < connection->prepared.count; j++)
            sqlite3_finalize(connection->prepared.items[j].statement);
        sqlite3_close(connection->handle);
        arena_destroy(&connection->arena);
    }
    free(catalog->path);
    free(catalog);
}

Watchers *catalog_watchers(Catalog *catalog)
{
    return &catalog->watchers;
}

bool catalog_backup(Catalog *catalog, const char *path, Error *err)
{
    Arena arena = {0};
    create_private(path);
    Transaction *tx = borrow(catalog, CATALOG_READ, &arena);
    sql_run(tx, "VACUUM INTO $1", WITH(TEXT(path)));
    bool ok = give_back(tx, err);
    arena_destroy(&arena);
    return ok;
}
