/* The data folder, with the catalog and the blobs, which may lie elsewhere. docs/operations.md
 * lists what it holds. */
#pragma once
#include "server/config.h"
#include "storage/collect.h"
#include "storage/copy.h"

#define REMEMBERED_LINK_KEY "link_key"

typedef struct {
    const char *folder; /* absolute */
    const char *catalog_path, *signing_key, *public_key, *link_key, *admin_token;
    const char *scratch; /* the running daemon's own, and worthless without it */
    int lock;            /* -1 unless store_lock took it */
    Catalog *catalog;
    Blobs *blobs;
} Store;

/* For a daemon: makes the folder if it is missing, and keeps every other daemon out of it.
 * Refuses what a newer daemon left behind. */
bool store_lock(Arena *arena, const Config *config, Store *out, Error *err);

/* Opens the catalog and the blobs of a locked folder. */
bool store_open(Arena *arena, const Config *config, Store *store, Error *err);

/* For a daemon that serves the API. A new service gets its keys and its admin token. */
bool store_start(Arena *arena, Store *store, Error *err);

/* The key of links that all nodes of a database share, in base64. The first to ask gives it that of
 * its data folder. NULL if neither has one. */
const char *store_link_key(Transaction *tx, const Store *store);

/* For the operator's commands: opens the catalog of a service that may be running. */
bool store_visit(Arena *arena, const Config *config, Store *out, Error *err);
bool store_visit_blobs(Arena *arena, const Config *config, Store *store, Error *err);

/* Fails if a daemon is using the folder, and lets none start. */
bool store_keep_out(Store *store, Error *err);

/* Due after store_lock or store_visit, even if they failed. */
void store_close(Store *store);

/* Makes `target`, which must not exist, a data folder that holds all that this one held when the
 * call began. It appears whole or not at all. */
bool store_backup(Arena *arena, const Store *store, const char *target, CopiedBlobs *out,
                  Error *err);
