/* Where a disk store keeps things, for its own files:
 *
 *     FOLDER/sha256/HASH  the blobs, in one folder so that one sync covers a batch's names
 *     FOLDER/drafts/…     blobs being written
 *     FOLDER/kilnd.mark   see blobs_read_mark
 *
 * Writers and backups hold a shared lock on FOLDER; a sweep removes under an exclusive one. Backups
 * also hold one on FOLDER/sha256, for pins.c, which must not wait for writers. */
#pragma once
#include "storage/bucket.h"

#include <limits.h>
#include <stdatomic.h>
#include <zstd.h>

struct Blobs {
    Arena arena;
    const char *folder, *stored, *drafts;
    int holds[2]; /* the locks of blobs_hold, or -1 */
    pthread_mutex_t pin_mutex;
    struct BlobPin *pins;

    Bucket bucket; /* all zeros, or the folder is only its cache */
    bool holds_bucket;
    _Atomic int64_t checked_ms;
    pthread_mutex_t cache_mutex;
    uint64_t cache_bytes, cached_bytes; /* the most, and no less than there is */
};

typedef struct {
    char text[PATH_MAX];
} BlobPath;

BlobPath blobs_path(const Blobs *blobs, const Hash *hash);

bool blobs_create_draft(const Blobs *blobs, Arena *arena, const char **path, int *descriptor,
                        Error *err);

/* `mode` is LOCK_SH or LOCK_EX. Closing the descriptor unlocks. */
bool blobs_lock(const Blobs *blobs, int mode, int *descriptor, Error *err);

/* A lock like those, or -1 while a backup runs. */
int blobs_keep_backups_out(const Blobs *blobs);

enum { BLOB_FRAME_BYTES = ZSTD_COMPRESSBOUND(BLOB_PIECE_BYTES) };
