/* What catalog.c asks of a database engine. */
#pragma once
#include "storage/sql.h"

/* A piece of a statement, and what an engine wants in its place. */
typedef struct {
    const char *written, *meant;
} Phrase;

typedef struct {
    const Phrase *phrases;      /* ends with zeros */
    const char *version_query;  /* of the schema */
    const char *version_update; /* a format, with %d */

    void (*begin)(Transaction *tx);
    /* Without `out`, the statement may wait to be sent with a later one. */
    void (*execute)(Transaction *tx, const char *statement, Bindings bindings, Rows *out);
    /* Commits unless the transaction has failed, and gives its connection back. */
    void (*end)(Transaction *tx);
    void (*close)(Catalog *catalog);

    /* These may be NULL. */
    const char *settling; /* a statement; see catalog_settle */
    bool (*lock)(Transaction *tx, const char *name, bool wait);
    void (*lift_limits)(Transaction *tx, bool may_pause);
    void (*end_stalled)(Transaction *tx);
    bool (*listen)(Catalog *catalog, bool as_worker, Error *err);
    bool (*backup)(Catalog *catalog, const char *path, Error *err);
} Engine;

/* The first member of an engine's own record. */
struct Catalog {
    const Engine *engine;
    Arena arena;      /* holds the catalog */
    const char *name; /* for errors */
    Watchers watchers;
    bool lists_objects; /* see objects.h */
};

struct Transaction {
    Catalog *catalog;
    void *connection; /* the engine's */
    CatalogMode mode;
    Arena *arena;
    TextList topics;
    Error error;
};

/* `size` is that of the engine's record, which starts out as zeros. */
void *catalog_create(const Engine *engine, size_t size);

/* Fails as "newer_data" for a format that only a later release reads. */
bool catalog_knows_version(const char *name, int version, Error *err);

/* Brings the schema up to date in a transaction, and returns whether that changed it. */
bool catalog_migrate(Transaction *tx);

/* The statements that a connection has prepared. */
typedef struct {
    uint64_t fingerprint;
    const char *statement;
    void *handle; /* the engine's; NULL until it has prepared it */
} Prepared;

typedef struct {
    Arena arena;
    LIST(Prepared) known;
} Statements;

/* Adds it if it is new. The result lasts until the next call. */
Prepared *statements_find(Statements *statements, const char *statement);

/* With the engine's phrases in place. */
const char *statement_in_dialect(Transaction *tx, const char *statement);
