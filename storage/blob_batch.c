#include "base/file.h"
#include "storage/blob_cache.h"
#include "storage/disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    COMPRESSION_LEVEL = 1,  /* a build waits for this, and higher levels gain a tenth */
    MOST_SINGLE_SYNCS = 64, /* beyond it, one sync of the whole file system is quicker */
};

struct BlobBatch {
    Arena arena;
    Blobs *blobs;
    LIST(BlobFile) drafts; /* the last is the current one while `descriptor` is open */
    size_t published;
    int descriptor;
    uint64_t size;
    Hasher hasher;
    ZSTD_CCtx *compressor;
    uint8_t *piece, *frame;
    size_t piece_size;
};

BlobBatch *blob_batch_create(Blobs *blobs)
{
    Arena arena = {0};
    BlobBatch *batch = NEW(&arena, BlobBatch, 1);
    *batch = (BlobBatch){.arena = arena, .blobs = blobs, .descriptor = -1};
    batch->piece = arena_take(&batch->arena, BLOB_PIECE_BYTES, 1);
    batch->frame = arena_take(&batch->arena, BLOB_FRAME_BYTES, 1);
    batch->compressor = ZSTD_createCCtx();
    if (!batch->compressor)
        abort(); /* no memory: as an arena does */
    ZSTD_CCtx_setParameter(batch->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(batch->compressor, ZSTD_c_checksumFlag, 1);
    return batch;
}

static bool start_draft(BlobBatch *batch, Error *err)
{
    BlobFile draft = {0};
    if (!blobs_create_draft(batch->blobs, &batch->arena, &draft.path, &batch->descriptor, err))
        return false;
    LIST_PUSH(&batch->arena, &batch->drafts, draft);
    return true;
}

static bool write_frame(BlobBatch *batch, Error *err)
{
    if (batch->descriptor < 0 && !start_draft(batch, err))
        return false;
    size_t size = ZSTD_compress2(batch->compressor, batch->frame, BLOB_FRAME_BYTES, batch->piece,
                                 batch->piece_size);
    if (ZSTD_isError(size))
        return error_set(err, ERROR_SERVER, "system", "cannot compress a blob: %s",
                         ZSTD_getErrorName(size));
    batch->piece_size = 0;
    return file_write_all(batch->descriptor, (Bytes){batch->frame, size})
           || error_from_errno(err, "cannot write a blob");
}

bool blob_batch_write(BlobBatch *batch, Bytes data, Error *err)
{
    hasher_add(&batch->hasher, data);
    batch->size += data.size;
    for (size_t done = 0; done < data.size;) {
        if (batch->piece_size == BLOB_PIECE_BYTES && !write_frame(batch, err))
            return false;
        size_t room = BLOB_PIECE_BYTES - batch->piece_size;
        size_t size = data.size - done < room ? data.size - done : room;
        memcpy(batch->piece + batch->piece_size, data.data + done, size);
        batch->piece_size += size;
        done += size;
    }
    return true;
}

bool blob_batch_end(BlobBatch *batch, Blob *out, Error *err)
{
    if (!write_frame(batch, err))
        return false;
    *out = (Blob){hasher_finish(&batch->hasher), batch->size};
    batch->drafts.items[batch->drafts.count - 1].hash = out->hash;
    /* Start the disk now, so that the commit waits for all drafts at once. */
    if (!batch->blobs->bucket.s3)
        sync_file_range(batch->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    bool ok = close(batch->descriptor) == 0 || error_from_errno(err, "cannot write a blob");
    batch->descriptor = -1;
    batch->size = 0;
    return ok;
}

void blob_batch_drop_current(BlobBatch *batch)
{
    if (batch->descriptor >= 0) {
        close(batch->descriptor);
        unlink(batch->drafts.items[--batch->drafts.count].path);
    }
    hasher_finish(&batch->hasher);
    batch->descriptor = -1;
    batch->size = batch->piece_size = 0;
}

bool blob_batch_add_file(BlobBatch *batch, int descriptor, Blob *out, Error *err)
{
    uint8_t chunk[64 << 10];
    for (ssize_t got; (got = read(descriptor, chunk, sizeof chunk)) != 0;) {
        if (got < 0)
            return error_from_errno(err, "cannot read a file to store it");
        if (!blob_batch_write(batch, (Bytes){chunk, (size_t)got}, err))
            return false;
    }
    return blob_batch_end(batch, out, err);
}

static bool sync_contents(BlobBatch *batch, int lock, Error *err)
{
    if (batch->drafts.count > MOST_SINGLE_SYNCS)
        return syncfs(lock) == 0 || error_from_errno(err, "cannot sync the blobs");
    for (size_t i = 0; i < batch->drafts.count; i++)
        if (!disk_sync(batch->drafts.items[i].path, err))
            return false;
    return true;
}

static bool publish(BlobBatch *batch, Error *err)
{
    for (; batch->published < batch->drafts.count; batch->published++) {
        const BlobFile *draft = &batch->drafts.items[batch->published];
        BlobPath path = blobs_path(batch->blobs, &draft->hash);
        if (rename(draft->path, path.text) != 0)
            return error_from_errno(err, "cannot store %s", path.text);
    }
    return true;
}

static bool commit_to_bucket(BlobBatch *batch, Error *err)
{
    if (!bucket_put(&batch->blobs->bucket, batch->drafts.items, batch->drafts.count, err))
        return false;
    for (size_t i = 0; i < batch->drafts.count; i++)
        blob_cache_adopt(batch->blobs, &batch->drafts.items[i]);
    batch->drafts.count = 0;
    return true;
}

bool blob_batch_commit(BlobBatch *batch, Error *err)
{
    if (!batch->drafts.count)
        return true;
    if (batch->blobs->bucket.s3)
        return commit_to_bucket(batch, err);
    int lock;
    if (!blobs_lock(batch->blobs, LOCK_SH, &lock, err))
        return false;
    /* Contents before names, or a crash can leave a final name on half a file. */
    bool ok = sync_contents(batch, lock, err) && publish(batch, err)
              && disk_sync(batch->blobs->stored, err);
    close(lock);
    if (ok)
        batch->drafts.count = batch->published = 0;
    return ok;
}

void blob_batch_destroy(BlobBatch *batch)
{
    if (!batch)
        return;
    blob_batch_drop_current(batch);
    for (size_t i = batch->published; i < batch->drafts.count; i++)
        unlink(batch->drafts.items[i].path);
    ZSTD_freeCCtx(batch->compressor);
    Arena arena = batch->arena;
    arena_destroy(&arena);
}
