/* Where a disk store keeps things, for its own files:
 *
 *     FOLDER/sha256/HASH  the blobs, in one folder so that one sync covers a batch's names
 *     FOLDER/drafts/…     blobs being written
 *
 * Writers and backups hold a shared lock on FOLDER; a sweep removes under an exclusive one. */
#pragma once
#include "storage/blobs.h"

#include <limits.h>
#include <zstd.h>

struct Blobs {
    Arena arena;
    const char *folder, *stored, *drafts;
    int hold; /* the lock of blobs_hold, or -1 */
};

typedef struct {
    char text[PATH_MAX];
} BlobPath;

BlobPath blobs_path(const Blobs *blobs, const Hash *hash);

/* `mode` is LOCK_SH or LOCK_EX. Closing the descriptor unlocks. */
bool blobs_lock(const Blobs *blobs, int mode, int *descriptor, Error *err);

enum { BLOB_FRAME_BYTES = ZSTD_COMPRESSBOUND(BLOB_PIECE_BYTES) };
