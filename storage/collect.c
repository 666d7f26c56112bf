#include "storage/collect.h"

#include "storage/clock.h"
#include "storage/holdings.h"
#include "storage/objects.h"
#include "storage/pins.h"
#include "storage/sql.h"
#include "storage/task_cache.h"

/* Each statement takes a time, and removes a bounded number of rows so that no writer waits long.
 * It passes over rows that a writer holds, so the two cannot wait for each other. */
static const char OLD_BUILDS[] =
    "DELETE FROM builds WHERE number IN (SELECT number FROM builds"
    " WHERE ended > 0 AND ended < $1 AND pinned = 0 ORDER BY number LIMIT 100 {SKIP})";
static const char OLD_CACHE[] = "DELETE FROM cache WHERE (owner, key) IN"
                                " (SELECT owner, key FROM cache WHERE used < $1 LIMIT 5000 {SKIP})";
static const char OLD_TOKENS[] = "DELETE FROM tokens WHERE expires > 0 AND expires < $1";
static const char OLD_USAGE[] = "DELETE FROM usage WHERE time < $1";
static const char OLD_TURNS[] = "DELETE FROM turns WHERE served < $1";
static const char OLD_NODES[] = "DELETE FROM nodes WHERE alive = 0 AND expires < $1";
static const char UNUSED_HOLDINGS[] =
    "DELETE FROM holdings WHERE (owner, sha256, subject) IN (SELECT owner, sha256, subject"
    " FROM holdings h WHERE touched < $1 AND" HOLDING_IS_UNUSED " LIMIT 5000 {SKIP})";
/* A tree that was stored again while this ran has another time when it is locked, and is spared. */
static const char UNUSED_TREES[] =
    "DELETE FROM trees WHERE hash IN (SELECT hash FROM trees WHERE (hash, touched) IN"
    " (SELECT hash, touched FROM trees WHERE hash IN (SELECT hash FROM trees WHERE touched < $1"
    " EXCEPT SELECT upload FROM builds EXCEPT SELECT source FROM builds"
    " EXCEPT SELECT content FROM builds EXCEPT SELECT shared FROM builds"
    " EXCEPT SELECT outputs FROM cache EXCEPT SELECT tree FROM content_sets"
    " EXCEPT SELECT shared FROM nodes EXCEPT SELECT outputs FROM tasks"
    "  WHERE build IN (SELECT id FROM builds WHERE state IN ('queued', 'running')))"
    " LIMIT 5000) {SKIP})";
/* The same, asked of one tree. */
static const char USES_OF_TREE[] =
    "SELECT 1 FROM cache WHERE outputs = $1 UNION ALL SELECT 1 FROM builds WHERE upload = $1"
    " UNION ALL SELECT 1 FROM builds WHERE source = $1"
    " UNION ALL SELECT 1 FROM builds WHERE content = $1"
    " UNION ALL SELECT 1 FROM builds WHERE shared = $1"
    " UNION ALL SELECT 1 FROM content_sets WHERE tree = $1"
    " UNION ALL SELECT 1 FROM nodes WHERE shared = $1"
    " UNION ALL SELECT 1 FROM tasks WHERE outputs = $1"
    "  AND build IN (SELECT id FROM builds WHERE state = 'running') LIMIT 1";

typedef struct {
    Catalog *catalog;
    Blobs *blobs;
    Arena arena;
    int64_t now_ms;
} Collector;

/* Durable, or a power cut could bring back rows whose blobs are gone. */
static bool expire(Collector *collector, const char *statement, int64_t age_ms, int64_t *removed,
                   Error *err)
{
    for (int64_t count = 1; count > 0; *removed += count) {
        Transaction *tx = catalog_begin(collector->catalog, CATALOG_DURABLE, &collector->arena);
        catalog_allow_long_statements(tx);
        count = sql_count(tx, statement, WITH(INTEGER(collector->now_ms - age_ms)));
        if (!catalog_commit(tx, err))
            return false;
    }
    return true;
}

static bool is_in_use(void *context, const Hash *hash)
{
    Collector *collector = context;
    if (pins_have(collector->blobs, hash)) /* first: one that is released has been named */
        return true;
    ArenaMark mark = arena_mark(&collector->arena);
    Transaction *tx = catalog_begin(collector->catalog, CATALOG_READ, &collector->arena);
    bool named = objects_is_named(tx, hash);
    Error err;
    bool in_doubt = !catalog_commit(tx, &err);
    arena_rewind(&collector->arena, mark);
    return named || in_doubt;
}

bool collect_garbage(Catalog *catalog, Blobs *blobs, Retention retention, Collected *out,
                     Error *err)
{
    Collector collector = {.catalog = catalog, .blobs = blobs, .now_ms = clock_now_ms()};
    *out = (Collected){0};
    int64_t others = 0;
    bool ok = (!retention.builds_ms
               || expire(&collector, OLD_BUILDS, retention.builds_ms, &out->builds, err))
              && expire(&collector, OLD_CACHE, retention.cache_ms, &out->cache_entries, err)
              && expire(&collector, OLD_TOKENS, 0, &others, err)
              && expire(&collector, OLD_USAGE, DAY_MS, &others, err)
              && expire(&collector, OLD_TURNS, DAY_MS, &others, err)
              && expire(&collector, OLD_NODES, DAY_MS, &others, err)
              && expire(&collector, UNUSED_HOLDINGS, retention.holdings_ms, &others, err)
              && expire(&collector, UNUSED_TREES, retention.grace_ms, &others, err)
              && blobs_sweep(blobs, collector.now_ms - retention.grace_ms, is_in_use, &collector,
                             &out->swept, err);
    arena_destroy(&collector.arena);
    return ok;
}

json_t *collected_json(const Collected *collected)
{
    return json_pack("{sI sI sI sI}", "builds", (json_int_t)collected->builds, "cache_entries",
                     (json_int_t)collected->cache_entries, "blobs",
                     (json_int_t)collected->swept.blobs, "bytes",
                     (json_int_t)collected->swept.bytes);
}

static void add_blobs(Transaction *tx, const char *statement, const char *key, Remains *remains)
{
    TextList hashes = sql_texts(tx, statement, WITH(TEXT(key)));
    Hash hash;
    for (size_t i = 0; i < hashes.count; i++)
        if (hash_parse(hashes.items[i], &hash))
            LIST_PUSH(catalog_arena(tx), &remains->blobs, hash);
}

/* Whoever names a tree touches it. So once it is locked, a later statement sees all its uses. */
void collect_tree(Transaction *tx, const char *tree, Remains *out)
{
    Bindings key = WITH(TEXT(tree));
    if (!tree || !sql_row(tx, "SELECT 1 FROM trees WHERE hash = $1 {SKIP}", key)
        || sql_row(tx, USES_OF_TREE, key))
        return;
    add_blobs(tx, "SELECT sha256 FROM tree_files WHERE tree = $1", tree, out);
    sql_run(tx, "DELETE FROM trees WHERE hash = $1", key);
    LIST_PUSH(catalog_arena(tx), &out->trees, tree);
}

static void collect_trees(Transaction *tx, TextList trees, Remains *out)
{
    for (size_t i = 0; i < trees.count; i++)
        collect_tree(tx, trees.items[i], out);
}

void collect_build(Transaction *tx, const Build *build, Remains *out)
{
    TextList trees =
        sql_texts(tx, "SELECT outputs FROM tasks WHERE build = $1", WITH(TEXT(build->id)));
    LIST_PUSH(catalog_arena(tx), &trees, build->upload);
    LIST_PUSH(catalog_arena(tx), &trees, build->source);
    LIST_PUSH(catalog_arena(tx), &trees, build->content);
    add_blobs(tx, "SELECT sha256 FROM artifacts WHERE build = $1", build->id, out);
    builds_delete(tx, build->id);
    collect_trees(tx, trees, out);
}

int64_t collect_cache(Transaction *tx, Party party, int64_t bytes, Remains *out)
{
    TextList trees = {0};
    int64_t evicted = task_cache_evict(tx, party, bytes, &trees);
    collect_trees(tx, trees, out);
    return evicted;
}

int64_t collect_holdings(Transaction *tx, Party party, int64_t bytes, Remains *out)
{
    return holdings_evict(tx, party, bytes, &out->blobs);
}
