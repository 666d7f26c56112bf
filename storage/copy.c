#include "storage/copy.h"

#include "base/text.h"
#include "storage/engine.h"

enum { BATCH_BLOBS = 256, BATCH_BYTES = 64 << 20 };

typedef struct {
    const char *name;
    const char *key[3]; /* unique, and indexed */
} Table;

static const Table TABLES[] = {{"trees", {"hash"}},
                               {"tree_files", {"tree", "path"}},
                               {"holdings", {"owner", "sha256", "subject"}},
                               {"content_sets", {"owner", "name"}},
                               {"cache", {"owner", "key"}},
                               {"settings", {"name"}},
                               {"builds", {"number"}},
                               {"labels", {"build", "label"}},
                               {"events", {"build", "seq"}},
                               {"artifacts", {"build", "name"}},
                               {"tasks", {"build", "position"}},
                               {"task_needs", {"build", "position", "needs"}},
                               {"turns", {"owner", "subject"}},
                               {"tokens", {"id"}},
                               {"public_keys", {"id"}},
                               {"usage", {"owner", "time", "subject"}},
                               {"webhooks", {"id"}},
                               {"deliveries", {"id"}}};

static const char *placeholders(Arena *arena, size_t count)
{
    Buffer text = {.arena = arena};
    for (size_t i = 1; i <= count; i++)
        buffer_printf(&text, i > 1 ? ", $%zu" : "$%zu", i);
    return buffer_string(&text);
}

static size_t key_width(const Table *table)
{
    size_t width = 0;
    while (width < COUNT_OF(table->key) && table->key[width])
        width++;
    return width;
}

/* The rows after the key `last`, or from the start. Each begins with its key once more. */
static Rows next_page(Transaction *from, const Table *table, const Value *last)
{
    Arena *arena = from->arena;
    size_t width = key_width(table);
    const char *key = table->key[0];
    for (size_t i = 1; i < width; i++)
        key = arena_printf(arena, "%s, %s", key, table->key[i]);
    const char *after =
        last ? arena_printf(arena, "WHERE (%s) > (%s)", key, placeholders(arena, width)) : "";
    const char *statement =
        arena_printf(arena, "SELECT %s, t.* FROM %s t %s ORDER BY %.*s LIMIT 500", key, table->name,
                     after, (int)(3 * width - 2), "1, 2, 3");
    return sql_rows(from, statement, (Bindings){last, last ? width : 0});
}

/* Pages take turns in two arenas, since each needs the key that ended the one before. */
static int64_t copy_table(Transaction *from, Transaction *to, const Table *table)
{
    Arena pages[2] = {0}, *from_arena = from->arena, *to_arena = to->arena;
    size_t width = key_width(table);
    int64_t count = 0;
    const Value *last = NULL;
    for (size_t page = 0; !to->error.kind && (!page || last); page++) {
        from->arena = to->arena = &pages[page % 2];
        arena_rewind(from->arena, (ArenaMark){0});
        Rows rows = next_page(from, table, last);
        last = rows.count ? rows.items[rows.count - 1] : NULL;
        const char *insert =
            arena_printf(to->arena, "INSERT INTO %s VALUES (%s) ON CONFLICT DO NOTHING",
                         table->name, placeholders(to->arena, last ? rows.width - width : 0));
        for (size_t i = 0; i < rows.count; i++, count++)
            sql_run(to, insert, (Bindings){rows.items[i] + width, rows.width - width});
    }
    from->arena = from_arena;
    to->arena = to_arena;
    arena_destroy(&pages[0]);
    arena_destroy(&pages[1]);
    return count;
}

int64_t copy_catalog(Transaction *from, Transaction *to)
{
    catalog_be_patient(from);
    catalog_be_patient(to);
    int64_t builds = 0;
    for (const Table *table = TABLES; table < TABLES + COUNT_OF(TABLES); table++) {
        if (text_equal(table->name, "tokens")) /* one may come before its parent */
            sql_run(to, "{DEFER}", WITH_NOTHING);
        int64_t rows = copy_table(from, to, table);
        builds += text_equal(table->name, "builds") ? rows : 0;
    }
    catalog_fail(to, &from->error);
    catalog_fail(from, &to->error);
    return builds;
}

static bool back_up_by_rows(Catalog *catalog, const char *path, Error *err)
{
    Catalog *copy;
    if (!catalog_open(path, &copy, err))
        return false;
    Arena arena = {0};
    Transaction *from = catalog_begin(catalog, CATALOG_READ, &arena);
    Transaction *to = catalog_begin(copy, CATALOG_DURABLE, &arena);
    copy_catalog(from, to);
    bool read = catalog_commit(from, err), written = catalog_commit(to, err);
    catalog_close(copy);
    arena_destroy(&arena);
    return read && written;
}

bool catalog_backup(Catalog *catalog, const char *path, Error *err)
{
    return (catalog->engine->backup ? catalog->engine->backup : back_up_by_rows)(catalog, path,
                                                                                 err);
}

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

/* Copies the next blobs after `last`, and moves that on; at the end it is left empty. */
static bool copy_some(Copy *copy, Catalog *names, Hash *last, Error *err)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(names, CATALOG_READ, &arena);
    Rows rows = sql_rows(tx,
                         NAMED_BY("tree_files") " UNION " NAMED_BY("artifacts") " UNION " NAMED_BY(
                             "holdings") " ORDER BY 1 LIMIT $2",
                         WITH(TEXT(last->hex), INTEGER(BATCH_BLOBS)));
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
