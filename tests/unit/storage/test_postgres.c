/* What only PostgreSQL can get wrong. */
#include "storage/objects.h"
#include "storage/remembered.h"
#include "storage/sql.h"
#include "tests/unit/support/storage.h"

#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { STALL_MS = 1000, TIMEOUT_MS = 60000 };

static bool is_free(TestStorage *storage, const char *name)
{
    Transaction *tx = storage_begin(storage);
    bool locked = catalog_try_lock(tx, "test", name);
    storage_commit(storage, tx);
    return locked;
}

/* Takes a lock, takes a last step, and falls silent. */
static void assert_a_frozen_writer_lets_go(TestStorage *storage, void (*last_step)(Transaction *))
{
    Catalog *frozen = NULL;
    DatabaseSetup setup = {storage->database, 2, TIMEOUT_MS, STALL_MS};
    assert_true(catalog_connect(&setup, &frozen, &storage->err));
    Transaction *tx = catalog_begin(frozen, CATALOG_WRITE, &storage->arena);
    assert_true(catalog_try_lock(tx, "test", storage->name));
    last_step(tx);
    for (int waited_ms = 0; !is_free(storage, storage->name); waited_ms += 100) {
        assert_in_range(waited_ms, 0, 20 * STALL_MS);
        assert_true(catalog_end_stalled(frozen, &storage->arena, &storage->err));
        poll(NULL, 0, 100);
    }
    assert_false(catalog_commit(tx, &storage->err));
    assert_string_equal(storage->err.code, "database_unavailable");
    catalog_close(frozen);
}

static void look_for_garbage(Transaction *tx)
{
    objects_strike_unused(tx, 0);
}

static void queue_many_statements(Transaction *tx)
{
    for (int i = 0; i < 400; i++)
        remembered_put(tx, "name", "value");
}

static void a_writer_that_freezes_between_statements_loses_its_locks(void **state)
{
    assert_a_frozen_writer_lets_go(*state, look_for_garbage);
}

/* libpq sends a part of them, so the server does not count the session as idle. */
static void so_does_one_that_freezes_amid_a_batch_of_them(void **state)
{
    assert_a_frozen_writer_lets_go(*state, queue_many_statements);
}

static void the_server_probes_a_connection_that_is_silent(void **state)
{
    Transaction *tx = storage_begin(*state);
    Value seconds = sql_value(tx, "SELECT current_setting('tcp_keepalives_idle')", WITH_NOTHING);
    storage_commit(*state, tx);
    assert_string_equal(seconds.text, "30");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORAGE_TEST(a_writer_that_freezes_between_statements_loses_its_locks),
        STORAGE_TEST(so_does_one_that_freezes_amid_a_batch_of_them),
        STORAGE_TEST(the_server_probes_a_connection_that_is_silent),
    };
    if (getenv("KILND_TEST_POSTGRES"))
        return cmocka_run_group_tests(tests, NULL, NULL);
    print_message("These tests are left to `make test-cluster`, which starts PostgreSQL.\n");
    return 0;
}
