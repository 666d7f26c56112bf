#include "storage/blobs_disk.h"

#include "base/file.h"
#include "storage/clock.h"
#include "storage/disk.h"
#include "storage/objects.h"
#include "storage/outage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK_NAME "kilnd.mark"

enum { CHECK_INTERVAL_MS = 200 };

uint64_t blob_footprint(uint64_t size)
{
    return size < BLOB_LEAST_FOOTPRINT ? BLOB_LEAST_FOOTPRINT : size;
}

bool blobs_open(const char *folder, Blobs **out, Error *err)
{
    Arena arena = {0};
    Blobs *blobs = NEW(&arena, Blobs, 1);
    blobs->folder = arena_printf(&arena, "%s", folder);
    blobs->stored = arena_printf(&arena, "%s/sha256", folder);
    blobs->drafts = arena_printf(&arena, "%s/drafts", folder);
    blobs->holds[0] = blobs->holds[1] = -1;
    pthread_mutex_init(&blobs->pin_mutex, NULL);
    blobs->arena = arena;
    if (!disk_make_folder(folder, 0700, err) || !disk_make_folder(blobs->stored, 0700, err)
        || !disk_make_folder(blobs->drafts, 0700, err) || !disk_sync(folder, err)) {
        blobs_close(blobs);
        return false;
    }
    *out = blobs;
    return true;
}

bool blobs_open_bucket(const S3Setup *setup, Catalog *catalog, const char *folder,
                       uint64_t cache_bytes, Blobs **out, Error *err)
{
    S3 *s3 = NULL;
    disk_remove(folder);
    if (!s3_open(setup, &s3, err) || !blobs_open(folder, out, err)) {
        s3_close(s3);
        return false;
    }
    objects_enable(catalog);
    (*out)->bucket = (Bucket){s3, catalog};
    (*out)->cache_bytes = cache_bytes;
    pthread_mutex_init(&(*out)->cache_mutex, NULL);
    return true;
}

static bool hold_bucket(Blobs *blobs, int64_t duration_ms, Error *err)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(blobs->bucket.catalog, CATALOG_WRITE, &arena);
    objects_hold(tx, duration_ms);
    blobs->holds_bucket = catalog_commit(tx, err);
    arena_destroy(&arena);
    return blobs->holds_bucket;
}

void blobs_close(Blobs *blobs)
{
    if (!blobs)
        return;
    if (blobs->holds_bucket)
        hold_bucket(blobs, 0, &(Error){0});
    if (blobs->bucket.s3)
        disk_remove(blobs->folder);
    s3_close(blobs->bucket.s3);
    for (size_t i = 0; i < COUNT_OF(blobs->holds); i++)
        if (blobs->holds[i] >= 0)
            close(blobs->holds[i]);
    Arena arena = blobs->arena;
    arena_destroy(&arena);
}

bool blobs_read_mark(Blobs *blobs, Arena *arena, const char **mark, Error *err)
{
    const char *path = arena_printf(arena, "%s/" MARK_NAME, blobs->folder);
    S3Request read = {"GET", MARK_NAME, .missing = !file_exists(path)};
    bool ok = blobs->bucket.s3 ? s3_perform(blobs->bucket.s3, arena, &read, 1, err)
                               : read.missing || file_read(arena, path, &read.text, err);
    *mark = ok && !read.missing && read.text.size
                ? arena_text(arena, (const char *)read.text.data, read.text.size)
                : NULL;
    return ok;
}

bool blobs_write_mark(Blobs *blobs, const char *mark, Error *err)
{
    Arena arena = {0};
    S3Request write = {"PUT", MARK_NAME, .body = bytes_of_text(mark)};
    bool ok = blobs->bucket.s3 ? s3_perform(blobs->bucket.s3, &arena, &write, 1, err)
                               : disk_write(arena_printf(&arena, "%s/" MARK_NAME, blobs->folder),
                                            write.body, 0600, err);
    arena_destroy(&arena);
    return ok;
}

bool blobs_check(Blobs *blobs, bool always, Error *err)
{
    S3 *s3 = blobs->bucket.s3;
    if (!s3 || !(always || s3_was_away(s3)))
        return true;
    int64_t now_ms = clock_steady_ms(), last_ms = atomic_load(&blobs->checked_ms);
    if (now_ms - last_ms < CHECK_INTERVAL_MS
        || !atomic_compare_exchange_strong(&blobs->checked_ms, &last_ms, now_ms))
        return !s3_was_away(s3)
               || error_set(err, ERROR_SERVER, OUTAGE_OF_STORE, "the store is away");
    Arena arena = {0};
    bool ok = s3_perform(s3, &arena, &(S3Request){"GET", MARK_NAME, .once = true}, 1, err);
    arena_destroy(&arena);
    return ok;
}

bool blobs_create_draft(const Blobs *blobs, Arena *arena, const char **path, int *descriptor,
                        Error *err)
{
    char *draft = arena_printf(arena, "%s/XXXXXX", blobs->drafts);
    *descriptor = mkostemp(draft, O_CLOEXEC);
    *path = *descriptor < 0 ? NULL : draft;
    return *path || error_from_errno(err, "cannot create a file in %s", blobs->drafts);
}

BlobPath blobs_path(const Blobs *blobs, const Hash *hash)
{
    BlobPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", blobs->stored, hash->hex);
    return path;
}

static bool lock_folder(const char *folder, int mode, int *descriptor, Error *err)
{
    *descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*descriptor >= 0 && flock(*descriptor, mode) == 0)
        return true;
    error_from_errno(err, "cannot lock %s", folder);
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    return false;
}

bool blobs_lock(const Blobs *blobs, int mode, int *descriptor, Error *err)
{
    return lock_folder(blobs->folder, mode, descriptor, err);
}

int blobs_keep_backups_out(const Blobs *blobs)
{
    int lock;
    lock_folder(blobs->stored, LOCK_EX | LOCK_NB, &lock, &(Error){0});
    return lock;
}

bool blobs_hold(Blobs *blobs, Error *err)
{
    if (blobs->bucket.s3)
        return hold_bucket(blobs, HOUR_MS, err);
    return (blobs->holds[0] >= 0 || lock_folder(blobs->folder, LOCK_SH, &blobs->holds[0], err))
           && (blobs->holds[1] >= 0 || lock_folder(blobs->stored, LOCK_SH, &blobs->holds[1], err));
}

bool blobs_refresh(Blobs *blobs, const Hash *hash)
{
    if (blobs->bucket.s3)
        return bucket_refresh(&blobs->bucket, hash);
    int lock;
    Error unused;
    if (!blobs_lock(blobs, LOCK_SH, &lock, &unused))
        return false;
    bool present = utimensat(AT_FDCWD, blobs_path(blobs, hash).text, NULL, 0) == 0;
    close(lock);
    return present;
}

static bool is_blob(const DiskEntry *entry, Hash *hash)
{
    return S_ISREG(entry->mode) && hash_parse(entry->name, hash);
}

typedef struct {
    Blobs *blobs;
    int64_t before_ms;
    BlobInUse *in_use;
    void *context;
    BlobSweep *removed;
} Sweep;

static bool sweep_entry(void *context, const DiskEntry *entry, Error *err)
{
    Sweep *sweep = context;
    Hash hash;
    if (!is_blob(entry, &hash) || entry->modified_ms >= sweep->before_ms
        || sweep->in_use(sweep->context, &hash))
        return true;
    int lock;
    if (!blobs_lock(sweep->blobs, LOCK_EX, &lock, err))
        return false;
    /* Look again under the lock: someone may have written the same bytes since. */
    struct stat status;
    if (fstatat(entry->folder, entry->name, &status, 0) == 0
        && status.st_mtime * 1000 == entry->modified_ms && !sweep->in_use(sweep->context, &hash)
        && unlinkat(entry->folder, entry->name, 0) == 0) {
        sweep->removed->blobs++;
        sweep->removed->bytes += entry->size;
    }
    close(lock);
    return true;
}

bool blobs_sweep(Blobs *blobs, int64_t before_ms, BlobInUse *in_use, void *context, BlobSweep *out,
                 Error *err)
{
    *out = (BlobSweep){0};
    if (blobs->bucket.s3)
        return bucket_sweep(&blobs->bucket, clock_now_ms() - before_ms, out, err);
    return disk_walk(blobs->stored, sweep_entry, &(Sweep){blobs, before_ms, in_use, context, out},
                     err);
}

void blobs_drop_drafts(Blobs *blobs)
{
    disk_drop_drafts(blobs->folder);
    disk_remove(blobs->drafts);
    mkdir(blobs->drafts, 0700);
}
