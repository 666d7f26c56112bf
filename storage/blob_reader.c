#include "storage/blob_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct BlobReader {
    Arena arena;
    Blobs *blobs;
    Blob blob;
    Fetch fetch; /* all zeros unless the blob comes from a bucket */
    int descriptor;
    off_t file_offset; /* of the next frame */
    uint64_t offset;   /* of the next piece */
    bool from_start, ended;
    Hasher hasher;
    Arena buffers;
    ZSTD_DCtx *decompressor; /* NULL at rest, like the buffers */
    uint8_t *piece, *frame;
};

bool blob_reader_reject(const BlobReader *reader, Error *err)
{
    if (reader->blobs->bucket.s3) /* the bucket's own may be sound, or be mended later */
        unlink(blobs_path(reader->blobs, &reader->blob.hash).text);
    return error_set(err, ERROR_SERVER, "blob_damaged", "the blob %s is missing or damaged",
                     reader->blob.hash.hex);
}

static bool wake(BlobReader *reader, Error *err)
{
    if (reader->decompressor)
        return true;
    reader->piece = arena_take(&reader->buffers, BLOB_PIECE_BYTES, 1);
    reader->frame = arena_take(&reader->buffers, BLOB_FRAME_BYTES, 1);
    reader->decompressor = ZSTD_createDCtx();
    return reader->decompressor
           || error_from_errno(err, "cannot read the blob %s", reader->blob.hash.hex);
}

void blob_reader_rest(BlobReader *reader)
{
    ZSTD_freeDCtx(reader->decompressor);
    reader->decompressor = NULL;
    arena_destroy(&reader->buffers);
}

static bool read_frame(BlobReader *reader, Bytes *frame, Error *err)
{
    if (!wake(reader, err)
        || !fetch_reach(reader->blobs, &reader->fetch, (uint64_t)reader->file_offset,
                        BLOB_FRAME_BYTES, err))
        return false;
    ssize_t got = pread(reader->descriptor, reader->frame, BLOB_FRAME_BYTES, reader->file_offset);
    if (got < 0)
        return error_from_errno(err, "cannot read the blob %s", reader->blob.hash.hex);
    *frame = (Bytes){reader->frame, ZSTD_findFrameCompressedSize(reader->frame, (size_t)got)};
    if (ZSTD_isError(frame->size))
        return blob_reader_reject(reader, err);
    reader->file_offset += (off_t)frame->size;
    return true;
}

static bool open_file(BlobReader *reader, const char *path, Error *err)
{
    bool is_cache = reader->blobs->bucket.s3;
    reader->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (reader->descriptor >= 0) {
        if (is_cache)
            futimens(reader->descriptor, NULL);
        return true;
    }
    if (errno != ENOENT)
        return error_from_errno(err, "cannot open %s", path);
    if (!is_cache)
        return blob_reader_reject(reader, err);
    reader->fetch = (Fetch){&reader->arena, .draft.hash = reader->blob.hash};
    bool ok = fetch_start(reader->blobs, &reader->fetch, err);
    reader->descriptor = reader->fetch.descriptor;
    return ok;
}

static bool start_at(BlobReader *reader, const char *path, uint64_t offset, Error *err)
{
    if (!open_file(reader, path, err))
        return false;
    for (Bytes frame; reader->offset + BLOB_PIECE_BYTES <= offset;
         reader->offset += BLOB_PIECE_BYTES)
        if (!read_frame(reader, &frame, err))
            return false;
    reader->from_start = reader->offset == 0;
    return true;
}

bool blob_reader_open(Blobs *blobs, const Blob *blob, uint64_t offset, BlobReader **out, Error *err)
{
    Arena arena = {0};
    BlobReader *reader = NEW(&arena, BlobReader, 1);
    *reader = (BlobReader){.arena = arena, .blobs = blobs, .blob = *blob};
    if (!start_at(reader, blobs_path(blobs, &blob->hash).text, offset, err)) {
        blob_reader_close(reader);
        return false;
    }
    *out = reader;
    return true;
}

bool blob_reader_next(BlobReader *reader, BlobPiece *out, Error *err)
{
    *out = (BlobPiece){0};
    if (reader->ended)
        return true;
    Bytes frame = {0};
    if (!read_frame(reader, &frame, err))
        return false;
    uint64_t left = reader->blob.size - reader->offset;
    Bytes plain = {reader->piece, left < BLOB_PIECE_BYTES ? left : BLOB_PIECE_BYTES};
    if (ZSTD_decompressDCtx(reader->decompressor, reader->piece, plain.size, frame.data, frame.size)
        != plain.size)
        return blob_reader_reject(reader, err);
    reader->offset += plain.size;
    reader->ended = reader->offset == reader->blob.size;

    if (reader->from_start)
        hasher_add(&reader->hasher, plain);
    if (reader->from_start && reader->ended) {
        Hash found = hasher_finish(&reader->hasher);
        if (!hash_equal(&found, &reader->blob.hash))
            return blob_reader_reject(reader, err);
    }
    *out = (BlobPiece){plain, frame};
    return true;
}

void blob_reader_close(BlobReader *reader)
{
    if (!reader)
        return;
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    fetch_close(&reader->fetch);
    hasher_finish(&reader->hasher);
    blob_reader_rest(reader);
    Arena arena = reader->arena;
    arena_destroy(&arena);
}

bool blobs_read(Blobs *blobs, const Blob *blob, BlobConsumer *consume, void *context, Error *err)
{
    BlobReader *reader = NULL;
    bool ok = blob_reader_open(blobs, blob, 0, &reader, err);
    for (BlobPiece piece; ok && !reader->ended;)
        ok = blob_reader_next(reader, &piece, err) && consume(context, piece.plain, err);
    blob_reader_close(reader);
    return ok;
}

static bool append_piece(void *buffer, Bytes piece, Error *err)
{
    (void)err;
    buffer_append(buffer, piece.data, piece.size);
    return true;
}

bool blobs_load(Blobs *blobs, const Blob *blob, Buffer *out, Error *err)
{
    return blobs_read(blobs, blob, append_piece, out, err);
}
