/* Where a disk store keeps things, for its own files:
 *
 *     FOLDER/ab/ab12…     a blob, under the first two digits of its hash
 *     FOLDER/drafts/…     blobs being written
 *
 * Writers and backups hold a shared lock on FOLDER; a sweep removes under an exclusive one. */
#pragma once
#include "storage/blobs.h"

#include <limits.h>
#include <zstd.h>

struct Blobs {
    Arena arena;
    const char *folder, *drafts;
    int hold; /* the lock of blobs_hold, or -1 */
};

typedef struct {
    char text[PATH_MAX];
} BlobPath;

BlobPath blobs_path(const Blobs *blobs, const Hash *hash);

/* `mode` is LOCK_SH or LOCK_EX. Closing the descriptor unlocks. */
bool blobs_lock(const Blobs *blobs, int mode, int *descriptor, Error *err);

enum { BLOB_FRAME_BYTES = ZSTD_COMPRESSBOUND(BLOB_PIECE_BYTES) };
