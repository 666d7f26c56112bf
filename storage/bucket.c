#include "storage/bucket.h"

#include "storage/objects.h"
#include "storage/outage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define FOLDER "sha256/"

enum {
    PART_BYTES = 16 << 20, /* S3 wants 5 MiB or more in each part but the last */
    MOST_PARTS = 10000,
    MOST_OPEN_FILES = 64,
};

static const char *key_of(Arena *arena, const Hash *hash, const char *generation)
{
    return arena_printf(arena, FOLDER "%s.%s", hash->hex, generation);
}

static bool misanswered(const char *what, Error *err)
{
    return error_set(err, ERROR_SERVER, OUTAGE_OF_STORE, "the store's answer lacks %s", what);
}

static bool put_parts(S3 *s3, Arena *arena, const S3Request *whole, const char *upload_id,
                      Error *err)
{
    const S3Span *file = whole->upload;
    uint64_t size = file->size / MOST_PARTS < PART_BYTES ? PART_BYTES : file->size / MOST_PARTS + 1;
    size_t count = (file->size + size - 1) / size;
    S3Request *parts = NEW(arena, S3Request, count);
    S3Span *spans = NEW(arena, S3Span, count);
    for (size_t i = 0; i < count; i++) {
        spans[i] =
            (S3Span){file->descriptor, i * size, i + 1 < count ? size : file->size - i * size};
        parts[i] = (S3Request){"PUT", whole->key,
                               arena_printf(arena, "partNumber=%zu&%s", i + 1, upload_id),
                               .upload = &spans[i]};
    }
    if (!s3_perform(s3, arena, parts, count, err))
        return false;
    Buffer list = {.arena = arena};
    buffer_text(&list,
                "<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].etag)
            return misanswered("a part's ETag", err);
        buffer_printf(&list, "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", i + 1,
                      parts[i].etag);
    }
    buffer_text(&list, "</CompleteMultipartUpload>");
    S3Request complete = {"POST", whole->key, upload_id, buffer_bytes(&list)};
    return s3_perform(s3, arena, &complete, 1, err)
           && (s3_element(arena, complete.text, "ETag") || misanswered("the object's ETag", err));
}

static bool put_in_parts(S3 *s3, Arena *arena, const S3Request *whole, Error *err)
{
    S3Request start = {"POST", whole->key, "uploads="};
    if (!s3_perform(s3, arena, &start, 1, err))
        return false;
    const char *id = s3_element(arena, start.text, "UploadId");
    if (!id)
        return misanswered("an UploadId", err);
    const char *upload_id = arena_printf(arena, "uploadId=%s", s3_escape(arena, id));
    if (put_parts(s3, arena, whole, upload_id, err))
        return true;
    s3_perform(s3, arena, &(S3Request){"DELETE", whole->key, upload_id, .once = true}, 1,
               &(Error){0});
    return false;
}

static bool put_objects(const Bucket *bucket, Arena *arena, const BlobFile *files,
                        const Listing *listings, size_t count, Error *err)
{
    bool ok = true;
    S3Span spans[MOST_OPEN_FILES];
    S3Request small[MOST_OPEN_FILES];
    size_t opened = 0, small_count = 0;
    for (size_t i = 0; ok && i < count; i++) {
        if (i && hash_equal(&files[i].hash, &files[i - 1].hash))
            continue;
        int descriptor = open(files[i].path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0) {
            ok = error_from_errno(err, "cannot read %s", files[i].path);
            break;
        }
        S3Span *span = &spans[opened++];
        *span = (S3Span){descriptor, 0, (uint64_t)lseek(descriptor, 0, SEEK_END)};
        S3Request put = {"PUT", key_of(arena, &files[i].hash, listings[i].generation),
                         .upload = span};
        if (span->size > PART_BYTES)
            ok = put_in_parts(bucket->s3, arena, &put, err);
        else
            small[small_count++] = put;
    }
    ok = ok && s3_perform(bucket->s3, arena, small, small_count, err);
    while (opened)
        close(spans[--opened].descriptor);
    return ok;
}

/* One that is written already is written again, which mends it if it was damaged. */
static bool put_files(const Bucket *bucket, Arena *arena, const BlobFile *files, size_t count,
                      Error *err)
{
    Listing listings[MOST_OPEN_FILES];
    bool all_written = true;
    Transaction *tx = catalog_begin(bucket->catalog, CATALOG_WRITE, arena);
    for (size_t i = 0; i < count; i++) {
        listings[i] = objects_list(tx, &files[i].hash);
        all_written = all_written && listings[i].written;
    }
    if (!catalog_commit(tx, err) || !put_objects(bucket, arena, files, listings, count, err))
        return false;
    if (all_written)
        return true;
    tx = catalog_begin(bucket->catalog, CATALOG_WRITE, arena);
    for (size_t i = 0; i < count; i++)
        objects_confirm(tx, &files[i].hash, listings[i].generation);
    return catalog_commit(tx, err);
}

static int compare_hashes(const void *a, const void *b)
{
    return strcmp(((const BlobFile *)a)->hash.hex, ((const BlobFile *)b)->hash.hex);
}

bool bucket_put(const Bucket *bucket, BlobFile *files, size_t count, Error *err)
{
    qsort(files, count, sizeof *files, compare_hashes);
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += MOST_OPEN_FILES) {
        Arena arena = {0};
        ok = put_files(bucket, &arena, files + done,
                       count - done < MOST_OPEN_FILES ? count - done : MOST_OPEN_FILES, err);
        arena_destroy(&arena);
    }
    return ok;
}

static const char *written_key(Transaction *tx, const Hash *hash)
{
    Listing listing = objects_find(tx, hash);
    return listing.written ? key_of(catalog_arena(tx), hash, listing.generation) : NULL;
}

bool bucket_find(const Bucket *bucket, Arena *arena, const BlobFile *files, size_t count,
                 const char **keys, Error *err)
{
    Transaction *tx = catalog_begin(bucket->catalog, CATALOG_READ, arena);
    for (size_t i = 0; i < count; i++)
        keys[i] = written_key(tx, &files[i].hash);
    return catalog_commit(tx, err);
}

bool bucket_confirm_loss(const Bucket *bucket, Arena *arena, const Hash *hash, const char *key,
                         Error *err)
{
    Transaction *tx = catalog_begin(bucket->catalog, CATALOG_READ, arena);
    const char *current = written_key(tx, hash);
    bool is_lost = current ? key && text_equal(key, current) : objects_is_named(tx, hash);
    return catalog_commit(tx, err) && (is_lost || objects_collected(err));
}

bool bucket_refresh(const Bucket *bucket, const Hash *hash)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(bucket->catalog, CATALOG_WRITE, &arena);
    bool present = objects_refresh(tx, hash);
    present = catalog_commit(tx, &(Error){0}) && present;
    arena_destroy(&arena);
    return present;
}

/* Gives a key's part below the prefix if it is a blob's and is not listed; else NULL. */
static const char *unlisted_key(Transaction *tx, const char *prefix, const char *whole)
{
    if (!bytes_start_with(bytes_of_text(whole), prefix))
        return NULL;
    char *generation = arena_printf(catalog_arena(tx), "%s", whole + strlen(prefix));
    Hash hash;
    if (!hash_parse(strsep(&generation, "."), &hash) || !generation
        || generation[strspn(generation, "0123456789abcdef")])
        return NULL;
    const char *listed = objects_find(tx, &hash).generation;
    return listed && text_equal(listed, generation) ? NULL
                                                    : key_of(catalog_arena(tx), &hash, generation);
}

/* Moves `page`, a query's first part, on to the next page; to NULL after the last. */
static bool sweep_page(const Bucket *bucket, Arena *arena, const char **page, BlobSweep *out,
                       Error *err)
{
    const char *prefix = arena_printf(arena, "%s" FOLDER, s3_prefix(bucket->s3));
    S3Request list = {"GET", .query = arena_printf(arena, "%slist-type=2&prefix=%s", *page,
                                                   s3_escape(arena, prefix))};
    TextList keys, sizes;
    if (!s3_perform(bucket->s3, arena, &list, 1, err))
        return false;
    if (!s3_elements(arena, list.text, "Key", &keys)
        || !s3_elements(arena, list.text, "Size", &sizes) || keys.count != sizes.count)
        return misanswered("a list of objects", err);
    const char *token = s3_element(arena, list.text, "NextContinuationToken");
    *page = token && *token ? arena_printf(arena, "continuation-token=%s&", s3_escape(arena, token))
                            : NULL;

    LIST(S3Request) deletions = {0};
    Transaction *tx = catalog_begin(bucket->catalog, CATALOG_READ, arena);
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = unlisted_key(tx, prefix, keys.items[i]);
        if (!key)
            continue;
        LIST_PUSH(arena, &deletions, (S3Request){"DELETE", key});
        out->blobs++;
        out->bytes += strtoull(sizes.items[i], NULL, 10);
    }
    return catalog_commit(tx, err)
           && s3_perform(bucket->s3, arena, deletions.items, deletions.count, err);
}

static bool strike_unused(const Bucket *bucket, int64_t age_ms, Error *err)
{
    bool ok = true;
    for (bool more = true; ok && more;) {
        Arena arena = {0};
        Transaction *tx = catalog_begin(bucket->catalog, CATALOG_DURABLE, &arena);
        more = objects_strike_unused(tx, age_ms);
        ok = catalog_commit(tx, err);
        arena_destroy(&arena);
    }
    return ok;
}

bool bucket_sweep(const Bucket *bucket, int64_t age_ms, BlobSweep *out, Error *err)
{
    bool ok = strike_unused(bucket, age_ms, err);
    Arena arena = {0};
    for (const char *page = ""; ok && page;) {
        Arena last = arena; /* holds `page` */
        arena = (Arena){0};
        ok = sweep_page(bucket, &arena, &page, out, err);
        arena_destroy(&last);
    }
    arena_destroy(&arena);
    return ok;
}

bool bucket_discard(const Bucket *bucket, Arena *arena, HashList hashes, Error *err)
{
    LIST(S3Request) deletions = {0};
    Transaction *tx = catalog_begin(bucket->catalog, CATALOG_DURABLE, arena);
    for (size_t i = 0; i < hashes.count; i++) {
        const char *generation = objects_strike(tx, &hashes.items[i]);
        if (generation)
            LIST_PUSH(arena, &deletions,
                      (S3Request){"DELETE", key_of(arena, &hashes.items[i], generation)});
    }
    return catalog_commit(tx, err)
           && s3_perform(bucket->s3, arena, deletions.items, deletions.count, err);
}
