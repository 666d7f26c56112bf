#include "server/reclaim.h"

#include "server/log.h"
#include "storage/disk.h"
#include "storage/task_cache.h"

enum { SLACK_PARTS = 16 }; /* one such part of a quota is freed beyond need, so that it is rare */

static const Party EVERYBODY = {NULL, ""};

static void tell(const Error *cause)
{
    log_failure("cannot give space back", cause, NULL);
}

void reclaim_remains(const Server *server, const Remains *remains)
{
    for (size_t i = 0; i < remains->trees.count; i++)
        checkouts_drop_idle(server->checkouts, remains->trees.items[i]);
    Error err;
    if (!pins_discard(server->store.blobs, server->store.catalog, remains->blobs, &err))
        tell(&err);
}

void reclaim_pinned(const Server *server, BlobPin *pin)
{
    Error err;
    if (server_stops_within(server, 0)) /* the task's last commit may be in doubt */
        pins_release(pin);
    else if (!pins_release_and_discard(pin, server->store.catalog, &err))
        tell(&err);
}

/* Returns what the evicted entries came to; 0 when there are no more. */
static int64_t evict_some(const Server *server, Party party, int64_t bytes)
{
    Arena arena = {0};
    Remains remains = {0};
    Error err;
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_DURABLE, &arena);
    int64_t evicted = collect_cache(tx, party, bytes, &remains);
    bool ok = catalog_commit(tx, &err);
    if (ok)
        reclaim_remains(server, &remains);
    else
        tell(&err);
    arena_destroy(&arena);
    return ok ? evicted : 0;
}

/* Both are 0 if the catalog does not answer. */
static void measure(const Server *server, Party party, int64_t *stored, int64_t *cached)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_READ, &arena);
    *cached = task_cache_bytes(tx, party);
    *stored = party.owner && *cached ? usage_stored_bytes(tx, party) : 0;
    if (!catalog_commit(tx, &(Error){0}))
        *stored = *cached = 0;
    arena_destroy(&arena);
}

static void fit_cache(const Server *server, Party party, int64_t most_bytes, uint64_t bytes)
{
    if (!most_bytes)
        return;
    int64_t stored, cached;
    measure(server, party, &stored, &cached);
    int64_t excess = stored + cached + (int64_t)bytes - most_bytes;
    if (!cached || excess <= 0)
        return;
    excess += most_bytes / SLACK_PARTS;
    for (int64_t evicted = 1; evicted && excess > 0; excess -= evicted)
        evicted = evict_some(server, party, excess);
}

void reclaim_quota(const Server *server, Party party, StorageQuota quota, uint64_t bytes)
{
    if (*party.subject)
        fit_cache(server, party, quota.subject_bytes, bytes);
    fit_cache(server, (Party){party.owner, ""}, quota.owner_bytes, bytes);
}

static int64_t shortfall(const Server *server, uint64_t bytes)
{
    return server->config->min_free_disk_bytes + (int64_t)bytes
           - (int64_t)disk_free_bytes(server->store.folder);
}

bool reclaim_disk(const Server *server, uint64_t bytes)
{
    if (server_has_room(server, bytes))
        return true;
    checkouts_drop_idle(server->checkouts, NULL);
    if (server->config->blobs) { /* results lie in the bucket, and only copies here */
        blobs_drop_cache(server->store.blobs);
        return server_has_room(server, bytes);
    }
    /* An upload that could never fit must not cost everybody their cache. */
    int64_t stored, cached;
    measure(server, EVERYBODY, &stored, &cached);
    uint64_t wanted = shortfall(server, bytes) <= cached ? bytes : 0;
    for (int64_t lacking; cached && (lacking = shortfall(server, wanted)) > 0;)
        if (!evict_some(server, EVERYBODY, lacking))
            break;
    return server_has_room(server, bytes);
}
