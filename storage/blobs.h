/* Bytes named by their SHA-256. The store knows nothing of owners or uses: the catalog does.
 *
 * A blob is stored as a row of zstd frames, each of BLOB_PIECE_BYTES of plain data but the last,
 * and each with a checksum. So a reader can seek, needs little memory, and hands out no piece that
 * it has not checked (piece_sums.h tells that it is also in its place); and the row as a whole is a
 * valid zstd stream.
 *
 * A store is a folder, or a bucket with a folder for its cache. With a bucket, any call may fail
 * with an outage (outage.h), and none may be made with a transaction open.
 *
 * A store may be used from any thread, and by several processes. A batch or a reader belongs to one
 * thread. */
#pragma once
#include "base/hash.h"
#include "storage/catalog.h"
#include "storage/s3.h"

enum { BLOB_PIECE_BYTES = 1 << 20 };

typedef struct Blobs Blobs;

typedef struct {
    Hash hash;
    uint64_t size; /* of the plain bytes */
} Blob;

typedef LIST(Hash) HashList;

/* What a blob counts as in a quota: its plain size, but no less than a file takes on a disk. */
enum { BLOB_LEAST_FOOTPRINT = 4096 };
uint64_t blob_footprint(uint64_t size);

bool blobs_open(const char *folder, Blobs **out, Error *err);

/* Sends nothing yet. `folder` is emptied, and is this process's alone. */
bool blobs_open_bucket(const S3Setup *setup, Catalog *catalog, const char *folder,
                       uint64_t cache_bytes, Blobs **out, Error *err);
void blobs_close(Blobs *blobs);

/* A word kept beside the blobs, by which a catalog knows its own store. NULL if there is none. */
bool blobs_read_mark(Blobs *blobs, Arena *arena, const char **mark, Error *err);
bool blobs_write_mark(Blobs *blobs, const char *mark, Error *err);

/* Fails while a bucket is away. It is asked at most a few times a second, and without `always` only
 * if its last request has failed. */
bool blobs_check(Blobs *blobs, bool always, Error *err);

/* Blobs that become durable together, at the price of few syncs. */
typedef struct BlobBatch BlobBatch;

BlobBatch *blob_batch_create(Blobs *blobs);

/* Appends to the current blob. */
bool blob_batch_write(BlobBatch *batch, Bytes data, Error *err);

/* Ends the current blob, which may be empty. The next write starts another. */
bool blob_batch_end(BlobBatch *batch, Blob *out, Error *err);

/* Forgets what was written since the last blob ended. */
void blob_batch_drop_current(BlobBatch *batch);

/* Adds the rest of an open file as one blob. */
bool blob_batch_add_file(BlobBatch *batch, int descriptor, Blob *out, Error *err);

/* Makes the ended blobs readable and durable. A damaged blob of the same name is replaced. After
 * an outage it may be called again. */
bool blob_batch_commit(BlobBatch *batch, Error *err);

/* Drops whatever was not committed. Takes NULL. */
void blob_batch_destroy(BlobBatch *batch);

typedef struct BlobReader BlobReader;

/* Both last until the next read. At the end of the blob both are empty. */
typedef struct {
    Bytes plain, packed;
} BlobPiece;

/* Reading starts with the piece that holds `offset`. A blob that is missing or damaged fails with
 * the code "blob_damaged". */
bool blob_reader_open(Blobs *blobs, const Blob *blob, uint64_t offset, BlobReader **out,
                      Error *err);
bool blob_reader_next(BlobReader *reader, BlobPiece *out, Error *err);

/* For a caller who finds that a piece is not what it should be. Fails as a read would. */
bool blob_reader_reject(const BlobReader *reader, Error *err);

/* Frees the last piece, and with it nearly all of the reader's memory until the next read. */
void blob_reader_rest(BlobReader *reader);
void blob_reader_close(BlobReader *reader);

/* Fetches the first few of these blobs from a bucket at once, ahead of their being read, and says
 * how many of them, at least one, need no further call. */
bool blobs_prefetch(Blobs *blobs, const Blob *wanted, size_t count, size_t *covered, Error *err);

/* Hands all the plain bytes to `consume`, in order. It fails by filling `err`. */
typedef bool BlobConsumer(void *context, Bytes piece, Error *err);
bool blobs_read(Blobs *blobs, const Blob *blob, BlobConsumer *consume, void *context, Error *err);

/* Appends the plain bytes to a buffer. */
bool blobs_load(Blobs *blobs, const Blob *blob, Buffer *out, Error *err);

/* If the blob is there, counts it as written now, which keeps a sweep from it. */
bool blobs_refresh(Blobs *blobs, const Hash *hash);

/* Must answer true when in doubt. */
typedef bool BlobInUse(void *context, const Hash *hash);

typedef struct {
    uint64_t blobs, bytes;
} BlobSweep;

/* Removes the blobs that were written before `before_ms` and are not in use. A writer thus has
 * from its commit until then to tell the catalog. A bucket asks its catalog, not `in_use`. */
bool blobs_sweep(Blobs *blobs, int64_t before_ms, BlobInUse *in_use, void *context, BlobSweep *out,
                 Error *err);

/* Keeps every sweep off until the store is closed; of a bucket, for an hour at most, unless it is
 * called again. */
bool blobs_hold(Blobs *blobs, Error *err);

/* Empties a bucket's cache. */
void blobs_drop_cache(Blobs *blobs);

/* Removes what killed writers left. Only for the one process that writes to this folder. */
void blobs_drop_drafts(Blobs *blobs);
