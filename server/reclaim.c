#include "server/reclaim.h"

#include "server/log.h"
#include "storage/disk.h"
#include "storage/holdings.h"
#include "storage/task_cache.h"

enum { SLACK_PARTS = 16 }; /* one such part of the room is freed beyond need, so that it is rare */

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
static int64_t evict_some(const Server *server, Evictor *evict, Party party, int64_t bytes)
{
    Arena arena = {0};
    Remains remains = {0};
    Error err;
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_DURABLE, &arena);
    int64_t evicted = evict(tx, party, bytes, &remains);
    bool ok = catalog_commit(tx, &err);
    if (ok)
        reclaim_remains(server, &remains);
    else
        tell(&err);
    arena_destroy(&arena);
    return ok ? evicted : 0;
}

/* 0 if the catalog does not answer. */
static int64_t cached_bytes(const Server *server, Party party)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_READ, &arena);
    int64_t bytes = task_cache_bytes(tx, party);
    catalog_commit(tx, &(Error){0});
    arena_destroy(&arena);
    return bytes;
}

static void fit_cache(const Server *server, Party party, int64_t room_bytes)
{
    if (room_bytes > ROOM_WITHOUT_LIMIT / 2)
        return;
    room_bytes = room_bytes > 0 ? room_bytes : 0;
    int64_t excess = cached_bytes(server, party) - room_bytes;
    if (excess > 0)
        excess += room_bytes / SLACK_PARTS;
    for (int64_t evicted = 1; evicted && excess > 0; excess -= evicted)
        evicted = evict_some(server, collect_cache, party, excess);
}

void reclaim_cache(const Server *server, Party party, Room room)
{
    fit_cache(server, party, room.subject_bytes);
    fit_cache(server, (Party){party.owner, ""}, room.owner_bytes);
}

static bool measure_room(const Server *server, Party party, StorageQuota quota, Room *out)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_READ, &arena);
    *out = usage_room(tx, party, quota);
    bool ok = catalog_commit(tx, &(Error){0});
    arena_destroy(&arena);
    return ok;
}

bool reclaim_holdings(const Server *server, Party party, StorageQuota quota, Room wanted,
                      Room *left)
{
    /* What could never fit must not cost the party its blobs. */
    if ((quota.owner_bytes && wanted.owner_bytes > quota.owner_bytes)
        || (quota.subject_bytes && *party.subject && wanted.subject_bytes > quota.subject_bytes))
        return false;
    while (measure_room(server, party, quota, left)) {
        left->owner_bytes -= wanted.owner_bytes;
        left->subject_bytes -= wanted.subject_bytes;
        if (left->owner_bytes >= 0 && left->subject_bytes >= 0)
            return true;
        bool is_own = left->subject_bytes < 0;
        if (!evict_some(server, collect_holdings, is_own ? party : (Party){party.owner, ""},
                        is_own ? -left->subject_bytes : -left->owner_bytes))
            break;
    }
    return false;
}

/* 0 if the catalog does not answer. */
static int64_t evictable_bytes(const Server *server)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_READ, &arena);
    int64_t bytes = task_cache_bytes(tx, EVERYBODY) + holdings_spare_bytes(tx);
    catalog_commit(tx, &(Error){0});
    arena_destroy(&arena);
    return bytes;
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
    int64_t evictable = server->config->blobs ? 0 : evictable_bytes(server);
    /* An upload that could never fit must not cost everybody their cache and their cut uploads. */
    bool may_fit = shortfall(server, bytes) <= evictable + (int64_t)stash_bytes(server->stash);
    uint64_t wanted = may_fit ? bytes : 0;
    if (!server_has_room(server, wanted))
        stash_empty(server->stash);
    if (server->config->blobs) { /* results lie in the bucket, and only copies here */
        blobs_drop_cache(server->store.blobs);
        return server_has_room(server, bytes);
    }
    for (int64_t lacking; evictable && (lacking = shortfall(server, wanted)) > 0;)
        if (!evict_some(server, collect_cache, EVERYBODY, lacking)
            && !evict_some(server, collect_holdings, EVERYBODY, lacking))
            break;
    return server_has_room(server, bytes);
}
