/* Garbage collection: forgets what has expired, then removes the blobs that nothing names. It is
 * safe beside a live service. */
#pragma once
#include "storage/builds.h"

#include <jansson.h>

/* How long each is kept. */
typedef struct {
    int64_t builds_ms;   /* from its end, unless it is pinned; 0: for ever */
    int64_t cache_ms;    /* from an entry's last use */
    int64_t holdings_ms; /* from a sent blob's last mention */
    int64_t grace_ms;    /* what was just written, and is about to be named */
} Retention;

typedef struct {
    int64_t builds, cache_entries;
    BlobSweep swept;
} Collected;

bool collect_garbage(Catalog *catalog, Blobs *blobs, Retention retention, Collected *out,
                     Error *err);

/* A new object. */
json_t *collected_json(const Collected *collected);

/* What a transaction has just made garbage of. Once it has committed durably, pins_discard can
 * remove the blobs without waiting for a collection. */
typedef struct {
    TextList trees; /* that are forgotten */
    HashList blobs; /* which something else may still name */
} Remains;

/* Forgets a tree, which may be NULL, unless something names it. */
void collect_tree(Transaction *tx, const char *tree, Remains *out);

/* Forgets a build, and those of its trees that nothing else names. */
void collect_build(Transaction *tx, const Build *build, Remains *out);

/* The same for what task_cache_evict and holdings_evict drop, whose results they return. */
typedef int64_t Evictor(Transaction *tx, Party party, int64_t bytes, Remains *out);
Evictor collect_cache, collect_holdings;
