/* A catalog and blobs for one test: SQLite and a folder, or PostgreSQL and S3 where the environment
 * names them, as under `make test-cluster`. */
#pragma once
#include "storage/blobs.h"

enum { TEST_CACHE_BYTES = 8 << 20 };

typedef struct {
    Arena arena;
    const char *folder;
    const char *name;     /* of its schema and its prefix */
    const char *database; /* NULL for SQLite */
    S3Setup bucket;       /* all zeros for a folder */
    Catalog *catalog;
    Blobs *blobs;
    Error err;
} TestStorage;

/* For cmocka. The first leaves the catalog and the blobs unopened. */
int storage_set_up_place(void **state);
int storage_set_up(void **state);
int storage_tear_down(void **state);

/* One more way into the same catalog or blobs, as another process would have. */
bool storage_open_catalog(TestStorage *storage, Catalog **out);
Blobs *storage_open_blobs(TestStorage *storage);

Transaction *storage_begin(TestStorage *storage);
void storage_commit(TestStorage *storage, Transaction *tx);

#define STORAGE_TEST(test) cmocka_unit_test_setup_teardown(test, storage_set_up, storage_tear_down)
