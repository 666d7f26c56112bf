#include "storage/pins.h"

#include "storage/blobs_disk.h"
#include "storage/objects.h"

#include <stdlib.h>
#include <unistd.h>

enum { DISCARDED_AT_ONCE = 256 }; /* for which others may wait to pin */

struct BlobPin {
    Arena arena;
    Blobs *blobs;
    HashList hashes; /* sorted */
    BlobPin *next;
};

static int compare_hashes(const void *a, const void *b)
{
    return strcmp(((const Hash *)a)->hex, ((const Hash *)b)->hex);
}

BlobPin *pins_hold(Blobs *blobs, const Tree *tree)
{
    Arena arena = {0};
    BlobPin *pin = NEW(&arena, BlobPin, 1);
    HashList hashes = {NEW(&arena, Hash, tree->count), tree->count};
    for (size_t i = 0; i < tree->count; i++)
        hashes.items[i] = tree->items[i].blob.hash;
    qsort(hashes.items, hashes.count, sizeof(Hash), compare_hashes);
    pthread_mutex_lock(&blobs->pin_mutex);
    *pin = (BlobPin){arena, blobs, hashes, blobs->pins};
    blobs->pins = pin;
    pthread_mutex_unlock(&blobs->pin_mutex);
    return pin;
}

/* The caller destroys the arena, which holds the pin. */
static Arena unlist(BlobPin *pin)
{
    pthread_mutex_lock(&pin->blobs->pin_mutex);
    BlobPin **link = &pin->blobs->pins;
    while (*link != pin)
        link = &(*link)->next;
    *link = pin->next;
    pthread_mutex_unlock(&pin->blobs->pin_mutex);
    return pin->arena;
}

void pins_release(BlobPin *pin)
{
    if (!pin)
        return;
    Arena arena = unlist(pin);
    arena_destroy(&arena);
}

bool pins_release_and_discard(BlobPin *pin, Catalog *catalog, Error *err)
{
    if (!pin)
        return true;
    Arena arena = unlist(pin);
    bool ok = pins_discard(pin->blobs, catalog, pin->hashes, err);
    arena_destroy(&arena);
    return ok;
}

/* Under the mutex. */
static bool is_pinned(const Blobs *blobs, const Hash *hash)
{
    for (const BlobPin *pin = blobs->pins; pin; pin = pin->next)
        if (bsearch(hash, pin->hashes.items, pin->hashes.count, sizeof(Hash), compare_hashes))
            return true;
    return false;
}

bool pins_have(Blobs *blobs, const Hash *hash)
{
    pthread_mutex_lock(&blobs->pin_mutex);
    bool pinned = is_pinned(blobs, hash);
    pthread_mutex_unlock(&blobs->pin_mutex);
    return pinned;
}

static HashList unpinned(const Blobs *blobs, Arena *arena, HashList hashes)
{
    HashList rest = {0};
    for (size_t i = 0; i < hashes.count; i++)
        if (!is_pinned(blobs, &hashes.items[i]))
            LIST_PUSH(arena, &rest, hashes.items[i]);
    return rest;
}

static bool keep_unnamed(Catalog *catalog, Arena *arena, HashList *hashes, Error *err)
{
    size_t kept = 0;
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, arena);
    for (size_t i = 0; i < hashes->count; i++)
        if (!objects_is_named(tx, &hashes->items[i]))
            hashes->items[kept++] = hashes->items[i];
    hashes->count = kept;
    return catalog_commit(tx, err);
}

static void remove_files(const Blobs *blobs, HashList hashes)
{
    for (size_t i = 0; i < hashes.count; i++)
        unlink(blobs_path(blobs, &hashes.items[i]).text);
}

/* The catalog is asked again under the mutex: one that is no longer pinned has been named by then,
 * and nobody can pin one between the answer and its removal. */
static bool discard_from_folder(Blobs *blobs, Catalog *catalog, Arena *arena, HashList hashes,
                                Error *err)
{
    pthread_mutex_lock(&blobs->pin_mutex);
    hashes = unpinned(blobs, arena, hashes);
    bool ok = keep_unnamed(catalog, arena, &hashes, err);
    int lock = ok ? blobs_keep_backups_out(blobs) : -1;
    if (lock >= 0) {
        remove_files(blobs, hashes);
        close(lock);
    }
    pthread_mutex_unlock(&blobs->pin_mutex);
    return ok;
}

static bool discard_from_bucket(Blobs *blobs, Arena *arena, HashList hashes, Error *err)
{
    pthread_mutex_lock(&blobs->pin_mutex);
    hashes = unpinned(blobs, arena, hashes);
    pthread_mutex_unlock(&blobs->pin_mutex);
    remove_files(blobs, hashes); /* from its cache */
    return blobs_check(blobs, false, err) && bucket_discard(&blobs->bucket, arena, hashes, err);
}

bool pins_discard(Blobs *blobs, Catalog *catalog, HashList hashes, Error *err)
{
    bool ok = true;
    for (size_t done = 0; ok && done < hashes.count; done += DISCARDED_AT_ONCE) {
        Arena arena = {0};
        size_t left = hashes.count - done;
        size_t count = left < DISCARDED_AT_ONCE ? left : DISCARDED_AT_ONCE;
        HashList some = {arena_copy(&arena, hashes.items + done, count, sizeof(Hash)), count};
        /* Most are named, and then nobody need wait. */
        ok = keep_unnamed(catalog, &arena, &some, err);
        if (ok && some.count)
            ok = blobs->bucket.s3 ? discard_from_bucket(blobs, &arena, some, err)
                                  : discard_from_folder(blobs, catalog, &arena, some, err);
        arena_destroy(&arena);
    }
    return ok;
}
