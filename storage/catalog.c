/* Transactions and statements, whatever the engine. */
#include "base/text.h"
#include "storage/engine.h"

void *catalog_create(const Engine *engine, size_t size)
{
    Arena arena = {0};
    Catalog *catalog = arena_zeroed(&arena, 1, size);
    *catalog = (Catalog){engine, arena, .watchers.mutex = PTHREAD_MUTEX_INITIALIZER};
    return catalog;
}

void catalog_close(Catalog *catalog)
{
    if (!catalog)
        return;
    catalog->engine->close(catalog);
    Arena arena = catalog->arena;
    arena_destroy(&arena);
}

Watchers *catalog_watchers(Catalog *catalog)
{
    return &catalog->watchers;
}

bool catalog_listen(Catalog *catalog, bool as_worker, Error *err)
{
    return !catalog->engine->listen || catalog->engine->listen(catalog, as_worker, err);
}

Transaction *catalog_begin(Catalog *catalog, CatalogMode mode, Arena *arena)
{
    Transaction *tx = NEW(arena, Transaction, 1);
    *tx = (Transaction){.catalog = catalog, .mode = mode, .arena = arena};
    catalog->engine->begin(tx);
    return tx;
}

bool catalog_commit(Transaction *tx, Error *err)
{
    /* Those who wait are woken even by a commit whose answer is lost. */
    size_t topic_count = tx->error.kind ? 0 : tx->topics.count;
    tx->catalog->engine->end(tx);
    for (size_t i = 0; i < topic_count; i++)
        watchers_wake(&tx->catalog->watchers, tx->topics.items[i]);
    if (tx->error.kind)
        *err = tx->error;
    return !tx->error.kind;
}

void catalog_settle(Transaction *tx)
{
    if (tx->catalog->engine->settling)
        sql_run(tx, tx->catalog->engine->settling, WITH_NOTHING);
}

void catalog_fail(Transaction *tx, const Error *cause)
{
    if (!tx->error.kind)
        tx->error = *cause;
}

bool catalog_has_failed(const Transaction *tx)
{
    return tx->error.kind;
}

static bool lock(Transaction *tx, const char *kind, const char *name, bool wait)
{
    const Engine *engine = tx->catalog->engine;
    return !engine->lock || engine->lock(tx, arena_printf(tx->arena, "%s %s", kind, name), wait);
}

void catalog_lock(Transaction *tx, const char *kind, const char *name)
{
    lock(tx, kind, name, true);
}

bool catalog_try_lock(Transaction *tx, const char *kind, const char *name)
{
    return lock(tx, kind, name, false);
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

Rows sql_rows(Transaction *tx, const char *statement, Bindings bindings)
{
    Rows rows = {0};
    if (!tx->error.kind)
        tx->catalog->engine->execute(tx, statement, bindings, &rows);
    return tx->error.kind ? (Rows){0} : rows;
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

int64_t sql_count(Transaction *tx, const char *statement, Bindings bindings)
{
    return sql_rows(tx, statement, bindings).changed;
}

void sql_run(Transaction *tx, const char *statement, Bindings bindings)
{
    if (!tx->error.kind)
        tx->catalog->engine->execute(tx, statement, bindings, NULL);
}

void sql_script(Transaction *tx, const char *script)
{
    char *rest = arena_printf(tx->arena, "%s", script);
    for (const char *statement; (statement = strsep(&rest, ";"));)
        if (*statement)
            sql_run(tx, statement, WITH_NOTHING);
}

bool sql_writes(const Transaction *tx)
{
    return tx->mode != CATALOG_READ;
}

static void lift_limits(Transaction *tx, bool may_pause)
{
    if (!tx->error.kind && tx->catalog->engine->lift_limits)
        tx->catalog->engine->lift_limits(tx, may_pause);
}

void catalog_allow_long_statements(Transaction *tx)
{
    lift_limits(tx, false);
}

void catalog_be_patient(Transaction *tx)
{
    lift_limits(tx, true);
}

bool catalog_end_stalled(Catalog *catalog, Arena *arena, Error *err)
{
    if (!catalog->engine->end_stalled)
        return true;
    /* As a reader, since every writer's connection may be waiting for those very locks. */
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, arena);
    catalog->engine->end_stalled(tx);
    return catalog_commit(tx, err);
}

bool catalog_knows_version(const char *name, int version, Error *err)
{
    return version <= 0 || schema_migration(version - 1)
           || error_set(err, ERROR_SERVER, "newer_data",
                        "%s has format %d, which only a newer kilnd reads", name, version);
}

bool catalog_migrate(Transaction *tx)
{
    const Engine *engine = tx->catalog->engine;
    int found = (int)sql_value(tx, engine->version_query, WITH_NOTHING).integer, version = found;
    catalog_knows_version(tx->catalog->name, version, &tx->error);
    for (const char *script; (script = schema_migration(version)); version++) {
        sql_script(tx, script);
        sql_script(tx, arena_printf(tx->arena, engine->version_update, version + 1));
    }
    return version > found;
}

Prepared *statements_find(Statements *statements, const char *statement)
{
    uint64_t fingerprint = bytes_hash(bytes_of_text(statement));
    for (size_t i = 0; i < statements->known.count; i++) {
        Prepared *known = &statements->known.items[i];
        if (known->fingerprint == fingerprint && text_equal(known->statement, statement))
            return known;
    }
    Prepared added = {fingerprint, arena_printf(&statements->arena, "%s", statement)};
    LIST_PUSH(&statements->arena, &statements->known, added);
    return &statements->known.items[statements->known.count - 1];
}

const char *statement_in_dialect(Transaction *tx, const char *statement)
{
    Buffer text = {.arena = tx->arena};
    for (const char *at = statement; *at;) {
        const Phrase *phrase = tx->catalog->engine->phrases;
        while (phrase->written && strncmp(at, phrase->written, strlen(phrase->written)) != 0)
            phrase++;
        if (phrase->written)
            buffer_text(&text, phrase->meant);
        else
            buffer_append(&text, at, 1);
        at += phrase->written ? strlen(phrase->written) : 1;
    }
    return buffer_string(&text);
}
