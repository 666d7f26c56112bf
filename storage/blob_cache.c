#include "storage/blob_cache.h"

#include "storage/disk.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 8 << 20, BLOCK_BYTES = 4096, MOST_PREFETCHED = 32 };

/* No one blob may push out more than half. */
static bool fits(const Blobs *blobs, uint64_t size)
{
    return size <= blobs->cache_bytes / 2;
}

static uint64_t room_for(uint64_t size)
{
    return (size / BLOCK_BYTES + 1) * BLOCK_BYTES;
}

typedef struct {
    Hash hash;
    uint64_t room;
    int64_t used_ms;
} Cached;

typedef struct {
    Arena arena;
    LIST(Cached) files;
} CachedFiles;

static bool note_file(void *context, const DiskEntry *entry, Error *err)
{
    (void)err;
    CachedFiles *cached = context;
    Cached file = {.room = room_for(entry->size), .used_ms = entry->modified_ms};
    if (hash_parse(entry->name, &file.hash))
        LIST_PUSH(&cached->arena, &cached->files, file);
    return true;
}

static int newest_first(const void *a, const void *b)
{
    int64_t first = ((const Cached *)a)->used_ms, second = ((const Cached *)b)->used_ms;
    return (first < second) - (first > second);
}

/* Open readers keep their files. */
static void trim(Blobs *blobs, uint64_t most_bytes)
{
    CachedFiles cached = {0};
    disk_walk(blobs->stored, note_file, &cached, &(Error){0});
    if (cached.files.count)
        qsort(cached.files.items, cached.files.count, sizeof(Cached), newest_first);
    blobs->cached_bytes = 0;
    for (size_t i = 0; i < cached.files.count; i++) {
        const Cached *file = &cached.files.items[i];
        if (blobs->cached_bytes + file->room <= most_bytes)
            blobs->cached_bytes += file->room;
        else
            unlink(blobs_path(blobs, &file->hash).text);
    }
    arena_destroy(&cached.arena);
}

void blobs_drop_cache(Blobs *blobs)
{
    assert(blobs->bucket.s3);
    pthread_mutex_lock(&blobs->cache_mutex);
    trim(blobs, 0);
    pthread_mutex_unlock(&blobs->cache_mutex);
}

void blob_cache_adopt(Blobs *blobs, const BlobFile *file)
{
    struct stat status;
    uint64_t room =
        stat(file->path, &status) == 0 ? room_for((uint64_t)status.st_size) : UINT64_MAX;
    if (!fits(blobs, room)) {
        unlink(file->path);
        return;
    }
    pthread_mutex_lock(&blobs->cache_mutex);
    if (blobs->cached_bytes + room > blobs->cache_bytes)
        trim(blobs, blobs->cache_bytes / 2); /* so that the folder is seldom listed */
    if (rename(file->path, blobs_path(blobs, &file->hash).text) == 0)
        blobs->cached_bytes += room;
    else
        unlink(file->path);
    pthread_mutex_unlock(&blobs->cache_mutex);
}

bool fetch_start(Blobs *blobs, Fetch *fetch, Error *err)
{
    return blobs_create_draft(blobs, fetch->arena, &fetch->draft.path, &fetch->descriptor, err)
           && bucket_find(&blobs->bucket, fetch->arena, &fetch->draft, 1, &fetch->key, err)
           && (fetch->key
               || bucket_confirm_loss(&blobs->bucket, fetch->arena, &fetch->draft.hash, NULL, err));
}

/* A window that comes back short was the last. */
static void take_window(Blobs *blobs, Fetch *fetch, const S3Request *request)
{
    fetch->fetched += request->downloaded;
    if (request->downloaded == WINDOW_BYTES)
        return;
    fetch->key = NULL;
    if (!request->missing) {
        blob_cache_adopt(blobs, &fetch->draft);
        fetch->draft.path = NULL;
    }
}

bool fetch_reach(Blobs *blobs, Fetch *fetch, uint64_t offset, uint64_t size, Error *err)
{
    while (fetch->key && fetch->fetched < offset + size) {
        if (!fits(blobs, fetch->fetched) && offset)
            fallocate(fetch->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                      (off_t)offset);
        S3Span window = {fetch->descriptor, fetch->fetched, WINDOW_BYTES};
        S3Request request = {"GET", fetch->key, .download = &window};
        if (!s3_perform(blobs->bucket.s3, fetch->arena, &request, 1, err)
            || (request.missing
                && !bucket_confirm_loss(&blobs->bucket, fetch->arena, &fetch->draft.hash,
                                        fetch->key, err)))
            return false;
        take_window(blobs, fetch, &request);
    }
    return true;
}

void fetch_close(Fetch *fetch)
{
    if (fetch->draft.path)
        unlink(fetch->draft.path);
}

static bool prefetch(Blobs *blobs, Arena *arena, const BlobFile *files, size_t count, Error *err)
{
    const char *keys[MOST_PREFETCHED];
    Fetch fetches[MOST_PREFETCHED];
    S3Span windows[MOST_PREFETCHED];
    S3Request requests[MOST_PREFETCHED];
    size_t started = 0;
    bool ok = bucket_find(&blobs->bucket, arena, files, count, keys, err);
    for (size_t i = 0; ok && i < count; i++) {
        Fetch *fetch = &fetches[started];
        *fetch = (Fetch){arena, files[i], keys[i]};
        if (!keys[i]
            || !(ok =
                     blobs_create_draft(blobs, arena, &fetch->draft.path, &fetch->descriptor, err)))
            continue;
        windows[started] = (S3Span){fetch->descriptor, 0, WINDOW_BYTES};
        requests[started] = (S3Request){"GET", keys[i], .download = &windows[started]};
        started++;
    }
    ok = ok && s3_perform(blobs->bucket.s3, arena, requests, started, err);
    for (size_t i = 0; i < started; i++) {
        if (ok)
            take_window(blobs, &fetches[i], &requests[i]);
        close(fetches[i].descriptor);
        fetch_close(&fetches[i]);
    }
    return ok;
}

bool blobs_prefetch(Blobs *blobs, const Blob *wanted, size_t count, size_t *covered, Error *err)
{
    BlobFile files[MOST_PREFETCHED];
    size_t lacking = 0, i = 0;
    for (uint64_t room = 0; blobs->bucket.s3 && i < count && lacking < MOST_PREFETCHED; i++) {
        const Blob *blob = &wanted[i];
        if (blob->size > WINDOW_BYTES / 2 || access(blobs_path(blobs, &blob->hash).text, F_OK) == 0)
            continue;
        if (!fits(blobs, room += room_for(blob->size)))
            break;
        files[lacking++] = (BlobFile){.hash = blob->hash};
    }
    *covered = !blobs->bucket.s3 ? count : i ? i : 1;
    Arena arena = {0};
    bool ok = lacking < 2 || prefetch(blobs, &arena, files, lacking, err);
    arena_destroy(&arena);
    return ok;
}
