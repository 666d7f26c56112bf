/* The catalog: builds, events, the queue, the stage cache, tokens and webhooks. This header opens
 * it and frames transactions; the others in this folder say what can be done in one.
 *
 * A transaction remembers its first error. After it, every call does nothing and answers as if it
 * had found nothing, and catalog_commit reports it. So make the calls in a row, and act on what
 * they said only once the commit has succeeded. */
#pragma once
#include "base/arena.h"
#include "storage/watch.h"

typedef struct Catalog Catalog; /* may be used from any thread */
typedef struct Transaction Transaction;

/* Creates or migrates the file. One from a newer release is refused, untouched. */
bool catalog_open(const char *path, Catalog **out, Error *err);
void catalog_close(Catalog *catalog);

typedef enum {
    CATALOG_READ,    /* sees one moment, and waits for no writer */
    CATALOG_WRITE,   /* survives the process, but a power cut may undo it */
    CATALOG_DURABLE, /* on disk, with all earlier writes, when the commit returns */
} CatalogMode;

/* All that the transaction returns lives in `arena`. A thread has one open at a time. */
Transaction *catalog_begin(Catalog *catalog, CatalogMode mode, Arena *arena);
bool catalog_commit(Transaction *tx, Error *err);

/* Wakes those who watch `topic`, once the transaction has committed. */
void catalog_announce(Transaction *tx, const char *topic);

Arena *catalog_arena(Transaction *tx);

/* Those who are woken by commits. The headers name their topics. */
Watchers *catalog_watchers(Catalog *catalog);

/* Writes a consistent copy to a new file, while others go on writing. */
bool catalog_backup(Catalog *catalog, const char *path, Error *err);

/* Whose something is, or who asks. An empty subject stands for the owner itself, who sees all of
 * its subjects. */
typedef struct {
    const char *owner, *subject;
} Party;
