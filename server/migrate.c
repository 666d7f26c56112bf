/* `kilnd migrate`: from a data folder into a database and a bucket. The blobs go first, and those
 * that are there are passed over; the catalog goes last, in one transaction. The folder keeps all
 * that it held. */
#include "base/text.h"
#include "contract/console.h"
#include "server/commands.h"
#include "server/store.h"
#include "server/stores.h"
#include "storage/copy.h"
#include "storage/objects.h"
#include "storage/outage.h"
#include "storage/public_keys.h"
#include "storage/remembered.h"

#define REMEMBERED_MIGRATED "migrated"

typedef struct {
    Arena *arena;
    Store from, to;
    const char *origin; /* tells this folder from others: the id of its first key */
    bool was_done;
    CopiedBlobs blobs;
    int64_t builds;
} Migration;

static bool open_source(Migration *migration, const Config *config, Error *err)
{
    Arena *arena = migration->arena;
    Config local = *config;
    local.database = local.blobs = NULL;
    if (!store_visit(arena, &local, &migration->from, err) || !store_keep_out(&migration->from, err)
        || !store_visit_blobs(arena, &local, &migration->from, err))
        return false;
    Transaction *tx = catalog_begin(migration->from.catalog, CATALOG_READ, arena);
    PublicKeyList keys = public_keys_list(tx);
    migration->origin = keys.count ? keys.items[keys.count - 1].id : "";
    return catalog_commit(tx, err);
}

static bool reserve_target(Migration *migration, Error *err)
{
    Transaction *tx = catalog_begin(migration->to.catalog, CATALOG_DURABLE, migration->arena);
    catalog_lock(tx, "start", "");
    const char *done = remembered_find(tx, REMEMBERED_MIGRATED);
    const char *begun = remembered_find(tx, REMEMBERED_MIGRATING);
    migration->was_done = done && text_equal(done, migration->origin);
    bool is_free = begun ? text_equal(begun, migration->origin) : !public_keys_list(tx).count;
    if (is_free)
        remembered_put(tx, REMEMBERED_MIGRATING, migration->origin);
    return catalog_commit(tx, err)
           && (is_free || migration->was_done
               || error_set(err, ERROR_USAGE, "wrong_store",
                            "the database holds another service already: give an empty one"));
}

static bool open_target(Migration *migration, const Config *config, Error *err)
{
    Store *to = &migration->to;
    return stores_open_catalog(config, NULL, &to->catalog, err)
           && stores_open_blobs(config, to->catalog, NULL, migration->from.scratch, &to->blobs, err)
           && stores_pair(migration->arena, &(Pairing){to->catalog, to->blobs}, err)
           && reserve_target(migration, err);
}

/* A crash of PostgreSQL between two batches undoes the listing of the first, and fails nothing. */
static void require_blobs(const Migration *migration, Transaction *to)
{
    if (objects_count_lacking(to) <= (int64_t)migration->blobs.damaged.count)
        return;
    Error cause;
    error_set(&cause, ERROR_SERVER, OUTAGE_OF_DATABASE,
              "the database has lost track of blobs that were copied: run this again");
    catalog_fail(to, &cause);
}

static bool move_catalog(Migration *migration, Error *err)
{
    Transaction *from = catalog_begin(migration->from.catalog, CATALOG_READ, migration->arena);
    Transaction *to = catalog_begin(migration->to.catalog, CATALOG_DURABLE, migration->arena);
    migration->builds = copy_catalog(from, to);
    require_blobs(migration, to);
    store_link_key(to, &migration->from);
    remembered_put(to, REMEMBERED_MIGRATING, NULL);
    remembered_put(to, REMEMBERED_MIGRATED, migration->origin);
    bool read = catalog_commit(from, err), written = catalog_commit(to, err);
    return read && written;
}

static json_t *summary_of(const Migration *migration)
{
    json_t *summary = copied_json(&migration->blobs);
    json_object_update_new(summary, json_pack("{sI sb}", "builds", (json_int_t)migration->builds,
                                              "done_before", migration->was_done));
    return summary;
}

bool command_migrate(const Arguments *arguments, Error *err)
{
    Config config;
    if (!command_config(arguments, &config, err) || !command_needs_cluster(arguments, &config, err))
        return false;
    config.blob_cache_bytes = 0;
    Migration migration = {arguments->arena, {.lock = -1}, {.lock = -1}};
    bool ok = open_source(&migration, &config, err) && open_target(&migration, &config, err)
              && (migration.was_done
                  || (copy_blobs(arguments->arena, migration.from.catalog, migration.from.blobs,
                                 migration.to.blobs, &migration.blobs, err)
                      && move_catalog(&migration, err)));
    if (ok)
        console_document(arguments->json, summary_of(&migration));
    store_close(&migration.to);
    store_close(&migration.from);
    return ok;
}
