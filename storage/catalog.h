/* The catalog: builds, events, the queue, the stage cache, tokens and webhooks. This header opens
 * it and frames transactions; the others in this folder say what can be done in one.
 *
 * A transaction remembers its first error. After it, every call does nothing and answers as if it
 * had found nothing, and catalog_commit reports it. So make the calls in a row, and act on what
 * they said only once the commit has succeeded. A commit that fails with an outage (outage.h) may
 * have happened all the same.
 *
 * SQLite runs one writer at a time, but PostgreSQL runs many. So a writer locks what it decides by,
 * in this order: a name (catalog_lock), builds (finding one locks it, and stands for its tasks and
 * events), trees, the cache, usage. */
#pragma once
#include "base/arena.h"
#include "storage/watch.h"

typedef struct Catalog Catalog; /* may be used from any thread */
typedef struct Transaction Transaction;

/* Creates or migrates an SQLite file. One from a newer release is refused, untouched. */
bool catalog_open(const char *path, Catalog **out, Error *err);

/* Refuses the file that a newer release left when it was killed, for a caller that would otherwise
 * clear away its other remains. Any other fault is for catalog_open to tell. */
bool catalog_check_remains(const char *path, Error *err);

typedef struct {
    const char *url;
    int64_t connections; /* at least 2: half for readers, whom no waiting writer then holds up */
    int64_t timeout_ms;  /* of a wait for a connection or an answer */
    int64_t stall_ms;    /* the server ends a transaction that is silent for this long */
} DatabaseSetup;

/* The same for a PostgreSQL database. No error holds the password. */
bool catalog_connect(const DatabaseSetup *setup, Catalog **out, Error *err);
void catalog_close(Catalog *catalog);

typedef enum {
    CATALOG_READ,  /* sees one moment, and waits for no writer */
    CATALOG_WRITE, /* survives the process, but a power cut or a crash of PostgreSQL may undo it */
    CATALOG_DURABLE, /* on disk, with all earlier writes, when the commit returns */
} CatalogMode;

/* All that the transaction returns lives in `arena`. A thread has one open at a time. */
Transaction *catalog_begin(Catalog *catalog, CatalogMode mode, Arena *arena);
bool catalog_commit(Transaction *tx, Error *err);

/* For a reader whose client will build on what it has read: by the commit, no crash of
 * PostgreSQL can undo that any more. */
void catalog_settle(Transaction *tx);

/* Makes the commit fail with `cause`, and undo all. */
void catalog_fail(Transaction *tx, const Error *cause);
bool catalog_has_failed(const Transaction *tx);

/* For a transaction that reads whole tables: lifts the limit on a statement's time. */
void catalog_allow_long_statements(Transaction *tx);

/* The same, and it may pause between statements, as for a store. So if its process freezes, others
 * wait up to an hour for its locks. */
void catalog_be_patient(Transaction *tx);

/* Ends the transactions of any process that has been frozen for `stall_ms` in the middle of sending
 * or reading. They may hold locks, and no limit of the server's own applies to them. */
bool catalog_end_stalled(Catalog *catalog, Arena *arena, Error *err);

/* Of the writers that lock one name, one goes on at a time. The second does not wait. */
void catalog_lock(Transaction *tx, const char *kind, const char *name);
bool catalog_try_lock(Transaction *tx, const char *kind, const char *name);

/* Topics that start with this are all that a worker hears. */
#define TOPIC_FOR_WORKERS "work "

/* Wakes those who watch `topic`, once the transaction has committed. */
void catalog_announce(Transaction *tx, const char *topic);

/* From now on, what other processes announce wakes this one's watchers too. After a time of not
 * hearing them, every watcher is woken. */
bool catalog_listen(Catalog *catalog, bool as_worker, Error *err);

Arena *catalog_arena(Transaction *tx);

/* Those who are woken by commits. The headers name their topics. */
Watchers *catalog_watchers(Catalog *catalog);

/* Writes a consistent copy to a new SQLite file, while others go on writing. */
bool catalog_backup(Catalog *catalog, const char *path, Error *err);

/* Whose something is, or who asks. An empty subject stands for the owner itself, who sees all of
 * its subjects. */
typedef struct {
    const char *owner, *subject;
} Party;
