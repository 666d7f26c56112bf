#include "server/stores.h"

#include "base/text.h"
#include "storage/encoding.h"
#include "storage/public_keys.h"
#include "storage/remembered.h"

#include <stdlib.h>

#define REMEMBERED_UNMARKED "store_unmarked"

bool stores_open_catalog(const Config *config, const char *path, Catalog **out, Error *err)
{
    if (!config->database)
        return catalog_open(path, out, err);
    /* A frozen node must let go of its locks before those who wait for them lose their leases. */
    DatabaseSetup setup = {config->database, config->database_connections,
                           config->database_timeout_ms, .stall_ms = config->lease_ms / 2};
    return catalog_connect(&setup, out, err);
}

static const char *or_variable(const char *value, const char *name)
{
    const char *variable = getenv(name);
    return value ? value : variable && *variable ? variable : NULL;
}

bool stores_open_blobs(const Config *config, Catalog *catalog, const char *folder,
                       const char *cache, Blobs **out, Error *err)
{
    if (!config->blobs)
        return blobs_open(folder, out, err);
    const char *region = or_variable(config->s3_region, "AWS_REGION");
    S3Setup setup = {.url = config->blobs,
                     .endpoint = or_variable(config->s3_endpoint, "AWS_ENDPOINT_URL"),
                     .region = region ? region : "us-east-1",
                     .access_key = or_variable(NULL, "AWS_ACCESS_KEY_ID"),
                     .secret_key = or_variable(NULL, "AWS_SECRET_ACCESS_KEY"),
                     .session_token = or_variable(NULL, "AWS_SESSION_TOKEN"),
                     .timeout_ms = config->s3_timeout_ms};
    return blobs_open_bucket(&setup, catalog, cache, (uint64_t)config->blob_cache_bytes, out, err);
}

static bool refuse(const char *why, Error *err)
{
    return error_set(err, ERROR_USAGE, "wrong_store", "%s", why);
}

/* The catalog has no mark. Gives it one, which is written to the blobs only after the commit, so
 * that a start that is cut short leaves no mark that no catalog knows. */
static bool pair_anew(Transaction *tx, const Pairing *pairing, const char *found, Error *err)
{
    if (found)
        return refuse("these blobs belong to another catalog: check database and blobs, or give "
                      "a prefix that is empty",
                      err);
    if (pairing->is_local)
        return true;
    if (public_keys_list(tx).count)
        return refuse("this catalog's blobs are in its data folder: `kilnd migrate` moves them",
                      err);
    if (pairing->if_new)
        return refuse(pairing->if_new, err);
    remembered_put(tx, REMEMBERED_MARK, random_id(catalog_arena(tx)));
    remembered_put(tx, REMEMBERED_UNMARKED, "");
    return true;
}

static bool check_pair(Transaction *tx, const Pairing *pairing, Error *err)
{
    catalog_lock(tx, "start", "");
    const char *mark = remembered_find(tx, REMEMBERED_MARK), *found;
    if (!blobs_read_mark(pairing->blobs, catalog_arena(tx), &found, err))
        return false;
    if (!mark)
        return pair_anew(tx, pairing, found, err);
    bool unmarked = remembered_find(tx, REMEMBERED_UNMARKED);
    if (found ? !text_equal(found, mark) : !unmarked || pairing->is_local)
        return refuse("this catalog keeps its blobs elsewhere: give the same blobs as when it was "
                      "first started. Several machines need s3://",
                      err);
    /* One that will store blobs writes it in any case. A worker whose keys may only read would
     * otherwise start, take tasks, and keep them for ever. */
    if (!(found && pairing->if_new) && !blobs_write_mark(pairing->blobs, mark, err))
        return false;
    if (unmarked)
        remembered_put(tx, REMEMBERED_UNMARKED, NULL);
    return true;
}

bool stores_pair(Arena *arena, const Pairing *pairing, Error *err)
{
    for (bool is_unmarked = true; is_unmarked;) {
        Transaction *tx = catalog_begin(pairing->catalog, CATALOG_DURABLE, arena);
        catalog_be_patient(tx);
        bool paired = check_pair(tx, pairing, err);
        is_unmarked = remembered_find(tx, REMEMBERED_UNMARKED);
        if (!catalog_commit(tx, err) || !paired)
            return false;
    }
    return true;
}
