/* The data folder, opened. docs/operations.md lists what it holds. */
#pragma once
#include "server/config.h"
#include "storage/collect.h"

typedef struct {
    const char *folder; /* absolute */
    const char *catalog_path, *signing_key, *public_key, *link_key, *admin_token;
    const char *scratch; /* the running daemon's own, and worthless without it */
    int lock;            /* -1 unless store_lock took it */
    Catalog *catalog;
    Blobs *blobs;
} Store;

/* For the daemon: makes the folder if it is missing, and keeps every other daemon out of it. */
bool store_lock(Arena *arena, const char *folder, Store *out, Error *err);

/* Opens a locked folder. An empty one gets its keys and its admin token. */
bool store_start(Arena *arena, Store *store, Error *err);

/* For the operator's commands: opens a folder that a daemon has started in, and may be using. */
bool store_visit(Arena *arena, const char *folder, Store *out, Error *err);

/* Due after store_lock or store_visit, even if they failed. */
void store_close(Store *store);

/* Makes `target`, which must not exist, a data folder that holds all that this one held when the
 * call began. It appears whole or not at all. */
bool store_backup(Arena *arena, const Store *store, const char *target, Error *err);
