#include "tests/unit/support/storage.h"

#include "storage/disk.h"
#include "storage/encoding.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <libpq-fe.h>

enum { TIMEOUT_MS = 60000 };

static const char *new_database(TestStorage *storage, const char *url)
{
    PGconn *link = PQconnectdb(url);
    PGresult *result =
        PQexec(link, arena_printf(&storage->arena, "CREATE SCHEMA %s", storage->name));
    assert_int_equal(PQresultStatus(result), PGRES_COMMAND_OK);
    PQclear(result);
    PQfinish(link);
    return arena_printf(&storage->arena, "%s?options=-csearch_path%%3D%s", url, storage->name);
}

int storage_set_up_place(void **state)
{
    TestStorage *storage = *state = test_calloc(1, sizeof *storage);
    Arena *arena = &storage->arena;
    storage->folder = mkdtemp(arena_printf(arena, "/tmp/kilnd-test-XXXXXX"));
    storage->name = arena_printf(arena, "test_%s", random_id(arena));
    const char *postgres = getenv("KILND_TEST_POSTGRES"), *s3 = getenv("KILND_TEST_S3");
    if (postgres)
        storage->database = new_database(storage, postgres);
    if (s3)
        storage->bucket = (S3Setup){arena_printf(arena, "s3://kilnd/%s", storage->name),
                                    s3,
                                    "us-east-1",
                                    getenv("AWS_ACCESS_KEY_ID"),
                                    getenv("AWS_SECRET_ACCESS_KEY"),
                                    .timeout_ms = TIMEOUT_MS};
    return !storage->folder;
}

bool storage_open_catalog(TestStorage *storage, Catalog **out)
{
    if (storage->database)
        return catalog_connect(&(DatabaseSetup){storage->database, 8, TIMEOUT_MS, TIMEOUT_MS}, out,
                               &storage->err);
    return catalog_open(arena_printf(&storage->arena, "%s/catalog.db", storage->folder), out,
                        &storage->err);
}

Blobs *storage_open_blobs(TestStorage *storage)
{
    Blobs *blobs = NULL;
    const char *cache =
        arena_printf(&storage->arena, "%s/%s", storage->folder, random_id(&storage->arena));
    assert_true(storage->bucket.url ? blobs_open_bucket(&storage->bucket, storage->catalog, cache,
                                                        TEST_CACHE_BYTES, &blobs, &storage->err)
                                    : blobs_open(storage->folder, &blobs, &storage->err));
    return blobs;
}

int storage_set_up(void **state)
{
    if (storage_set_up_place(state))
        return 1;
    TestStorage *storage = *state;
    if (!storage_open_catalog(storage, &storage->catalog))
        fail_msg("%s", storage->err.message);
    storage->blobs = storage_open_blobs(storage);
    return 0;
}

int storage_tear_down(void **state)
{
    TestStorage *storage = *state;
    blobs_close(storage->blobs);
    catalog_close(storage->catalog);
    disk_remove(storage->folder);
    arena_destroy(&storage->arena);
    test_free(storage);
    return 0;
}

Transaction *storage_begin(TestStorage *storage)
{
    return catalog_begin(storage->catalog, CATALOG_WRITE, &storage->arena);
}

void storage_commit(TestStorage *storage, Transaction *tx)
{
    if (!catalog_commit(tx, &storage->err))
        fail_msg("%s", storage->err.message);
}
