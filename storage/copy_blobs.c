/* Copies the blobs that a catalog names, in batches and in the order of their hashes. */
#include "base/text.h"
#include "storage/copy.h"
#include "storage/sql.h"

enum { BATCH_BLOBS = 256, BATCH_BYTES = 64 << 20 };

typedef struct {
    Arena *arena;
    Blobs *from, *to;
    BlobBatch *batch;
    uint64_t batch_bytes;
    CopiedBlobs *copied;
} Copy;

static bool write_piece(void *batch, Bytes piece, Error *err)
{
    return blob_batch_write(batch, piece, err);
}

static bool copy_blob(Copy *copy, const Blob *blob, Error *err)
{
    if (blobs_refresh(copy->to, &blob->hash)) {
        copy->copied->present++;
        return true;
    }
    if (!blobs_read(copy->from, blob, write_piece, copy->batch, err)) {
        blob_batch_drop_current(copy->batch);
        LIST_PUSH(copy->arena, &copy->copied->damaged,
                  arena_text(copy->arena, blob->hash.hex, HASH_DIGITS));
        return text_equal(err->code, "blob_damaged");
    }
    copy->copied->copied++;
    copy->copied->bytes += blob->size;
    copy->batch_bytes += blob->size;
    if (!blob_batch_end(copy->batch, &(Blob){0}, err))
        return false;
    if (copy->batch_bytes < BATCH_BYTES)
        return true;
    copy->batch_bytes = 0;
    return blob_batch_commit(copy->batch, err);
}

#define NAMED_BY(table) \
    "SELECT * FROM (SELECT DISTINCT sha256, size FROM " table " WHERE sha256 > $1" \
    " ORDER BY sha256 LIMIT $2) " table

/* clang-format off */
static const char NEXT_BLOBS[] =
    NAMED_BY("tree_files") " UNION " NAMED_BY("artifacts") " UNION " NAMED_BY("holdings")
    " ORDER BY 1 LIMIT $2";
/* clang-format on */

/* Copies the next blobs after `last`, and moves that on; at the end it is left empty. */
static bool copy_some(Copy *copy, Catalog *names, Hash *last, Error *err)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(names, CATALOG_READ, &arena);
    Rows rows = sql_rows(tx, NEXT_BLOBS, WITH(TEXT(last->hex), INTEGER(BATCH_BLOBS)));
    bool ok = catalog_commit(tx, err);
    copy->batch = blob_batch_create(copy->to);
    *last = (Hash){0};
    for (size_t i = 0; ok && i < rows.count; i++) {
        hash_parse(rows.items[i][0].text, last);
        ok = copy_blob(copy, &(Blob){*last, (uint64_t)rows.items[i][1].integer}, err);
    }
    ok = ok && blob_batch_commit(copy->batch, err);
    blob_batch_destroy(copy->batch);
    arena_destroy(&arena);
    return ok;
}

bool copy_blobs(Arena *arena, Catalog *names, Blobs *from, Blobs *to, CopiedBlobs *out, Error *err)
{
    *out = (CopiedBlobs){0};
    Copy copy = {arena, from, to, .copied = out};
    Hash last = {0};
    do {
        if (!blobs_hold(from, err) || !copy_some(&copy, names, &last, err))
            return false;
    } while (*last.hex);
    return true;
}

json_t *copied_json(const CopiedBlobs *copied)
{
    json_t *damaged = json_array();
    for (size_t i = 0; i < copied->damaged.count; i++)
        json_array_append_new(damaged, json_string(copied->damaged.items[i]));
    return json_pack("{sI sI sI so}", "blobs_copied", (json_int_t)copied->copied, "bytes_copied",
                     (json_int_t)copied->bytes, "blobs_present", (json_int_t)copied->present,
                     "blobs_damaged", damaged);
}
