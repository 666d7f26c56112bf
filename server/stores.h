/* Opens the catalog and the blobs that the settings name, and sees that they belong together. With
 * the wrong catalog, gc would take every blob for garbage. */
#pragma once
#include "server/config.h"
#include "storage/blobs.h"

/* While the catalog remembers this, `kilnd migrate` is filling it and nothing else may use it. */
#define REMEMBERED_MIGRATING "migrating"
#define REMEMBERED_MARK "store_mark"

/* `path` is the file that serves if the settings name no database. */
bool stores_open_catalog(const Config *config, const char *path, Catalog **out, Error *err);

/* `folder` holds the blobs if the settings name no bucket; `cache` is emptied if they do. */
bool stores_open_blobs(const Config *config, Catalog *catalog, const char *folder,
                       const char *cache, Blobs **out, Error *err);

typedef struct {
    Catalog *catalog;
    Blobs *blobs;
    bool is_local;      /* both lie in one data folder, and need no mark */
    const char *if_new; /* why a new catalog may not take new blobs as its own; NULL if it may */
} Pairing;

/* Fails as ERROR_USAGE "wrong_store". */
bool stores_pair(Arena *arena, const Pairing *pairing, Error *err);
