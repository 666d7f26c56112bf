/* Blobs as the objects of a bucket: PREFIX/sha256/HASH.GENERATION, with the bytes of a disk store's
 * file. objects.h explains the generations. Call none of these with a transaction open. */
#pragma once
#include "storage/blobs.h"
#include "storage/catalog.h"
#include "storage/s3.h"

typedef struct {
    S3 *s3;
    Catalog *catalog;
} Bucket;

typedef struct {
    const char *path;
    Hash hash;
} BlobFile;

/* Sorts the files. */
bool bucket_put(const Bucket *bucket, BlobFile *files, size_t count, Error *err);

/* Gives each file's key, or NULL if its object is not written. */
bool bucket_find(const Bucket *bucket, Arena *arena, const BlobFile *files, size_t count,
                 const char **keys, Error *err);

/* For a blob that was not found under `key`, which may be NULL. Succeeds if it is lost, and fails
 * with an outage if it was only collected before anything named it. */
bool bucket_confirm_loss(const Bucket *bucket, Arena *arena, const Hash *hash, const char *key,
                         Error *err);

/* As blobs_refresh. */
bool bucket_refresh(const Bucket *bucket, const Hash *hash);

/* Removes the blobs that are older than `age_ms` and that the catalog does not name. */
bool bucket_sweep(const Bucket *bucket, int64_t age_ms, BlobSweep *out, Error *err);

/* Removes those of these blobs that the catalog does not name, whatever their age. */
bool bucket_discard(const Bucket *bucket, Arena *arena, HashList hashes, Error *err);
