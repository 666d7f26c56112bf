#include "storage/blobs_disk.h"

#include "storage/disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool blobs_open(const char *folder, Blobs **out, Error *err)
{
    Arena arena = {0};
    Blobs *blobs = NEW(&arena, Blobs, 1);
    blobs->folder = arena_printf(&arena, "%s", folder);
    blobs->stored = arena_printf(&arena, "%s/sha256", folder);
    blobs->drafts = arena_printf(&arena, "%s/drafts", folder);
    blobs->hold = -1;
    blobs->arena = arena;
    if (!disk_make_folder(folder, 0700, err) || !disk_make_folder(blobs->stored, 0700, err)
        || !disk_make_folder(blobs->drafts, 0700, err) || !disk_sync(folder, err)) {
        blobs_close(blobs);
        return false;
    }
    *out = blobs;
    return true;
}

void blobs_close(Blobs *blobs)
{
    if (!blobs)
        return;
    if (blobs->hold >= 0)
        close(blobs->hold);
    Arena arena = blobs->arena;
    arena_destroy(&arena);
}

BlobPath blobs_path(const Blobs *blobs, const Hash *hash)
{
    BlobPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", blobs->stored, hash->hex);
    return path;
}

bool blobs_lock(const Blobs *blobs, int mode, int *descriptor, Error *err)
{
    *descriptor = open(blobs->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*descriptor >= 0 && flock(*descriptor, mode) == 0)
        return true;
    error_from_errno(err, "cannot lock %s", blobs->folder);
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    return false;
}

bool blobs_hold(Blobs *blobs, Error *err)
{
    return blobs_lock(blobs, LOCK_SH, &blobs->hold, err);
}

bool blobs_refresh(Blobs *blobs, const Hash *hash)
{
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
        && status.st_mtime * 1000 == entry->modified_ms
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
    return disk_walk(blobs->stored, sweep_entry, &(Sweep){blobs, before_ms, in_use, context, out},
                     err);
}

typedef struct {
    Blobs *from, *to;
} Backup;

static bool copy_entry(void *context, const DiskEntry *entry, Error *err)
{
    const Backup *backup = context;
    Hash hash;
    return !is_blob(entry, &hash)
           || disk_copy(blobs_path(backup->from, &hash).text, blobs_path(backup->to, &hash).text,
                        err);
}

bool blobs_backup(Blobs *blobs, const char *folder, Error *err)
{
    Backup backup = {.from = blobs};
    bool ok =
        blobs_open(folder, &backup.to, err) && disk_walk(blobs->stored, copy_entry, &backup, err);
    blobs_close(backup.to);
    return ok;
}

void blobs_drop_drafts(Blobs *blobs)
{
    disk_remove(blobs->drafts);
    mkdir(blobs->drafts, 0700);
}
