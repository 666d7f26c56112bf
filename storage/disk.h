/* Files and folders that must survive a power cut, or that a hostile child has filled. */
#pragma once
#include "base/hash.h"

#include <sys/types.h>

/* Makes a folder unless it is there. */
bool disk_make_folder(const char *path, mode_t mode, Error *err);

/* Flushes a file or a folder's entries. */
bool disk_sync(const char *path, Error *err);

/* Replaces `path` whole and durably. */
bool disk_write(const char *path, Bytes data, mode_t mode, Error *err);

/* Removes from a folder what a crash amid disk_write has left, which may be a copy of a key. */
void disk_drop_drafts(const char *path);

/* Makes `to` a durable copy of `from`, readable by its owner alone. */
bool disk_copy(const char *from, const char *to, Error *err);

/* Hashes the rest of an open file. */
bool disk_hash(int descriptor, Hash *hash, uint64_t *size, Error *err);

/* What an unprivileged user may still write; 0 if that cannot be told. */
uint64_t disk_free_bytes(const char *path);

typedef struct {
    int folder;
    const char *name; /* in `folder` */
    const char *path; /* from the root of the walk */
    mode_t mode;      /* of the entry itself: a link is not followed */
    uint64_t size;
    int64_t modified_ms;
} DiskEntry;

/* Returning false ends the walk, and must fill `err`. */
typedef bool DiskVisitor(void *context, const DiskEntry *entry, Error *err);

/* Visits everything below `root`, a folder before its contents. Entries that vanish meanwhile are
 * passed over. Fails as ERROR_INPUT "invalid_path" on folders nested more than 64 deep. */
bool disk_walk(const char *root, DiskVisitor *visit, void *context, Error *err);

/* Removes a folder with all in it, whatever its depth and modes, and follows no link. */
void disk_remove(const char *path);
