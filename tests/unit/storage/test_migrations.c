/* The mechanism, on a schema of its own: this file's schema_migration is linked in place of the
 * real one. */
#include "storage/sql.h"
#include "tests/unit/support/storage.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char *const SCRIPTS[] = {
    "CREATE TABLE maps (name TEXT); INSERT INTO maps VALUES ('a')",
    "ALTER TABLE maps ADD faces INTEGER DEFAULT 7", "DELETE FROM maps; no SQL"};

static int known_scripts; /* which release this is */

const char *schema_migration(int version)
{
    return version < known_scripts ? SCRIPTS[version] : NULL;
}

/* The answer to `question` in a release that knows so many scripts; -1 if it refuses the file. */
static int64_t ask(TestStorage *storage, int scripts, const char *question)
{
    known_scripts = scripts;
    Catalog *catalog;
    if (!storage_open_catalog(storage, &catalog))
        return -1;
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, &storage->arena);
    int64_t answer = sql_value(tx, question, WITH_NOTHING).integer;
    storage_commit(storage, tx);
    catalog_close(catalog);
    return answer;
}

static void each_script_runs_once_and_whole_and_never_backwards(void **state)
{
    TestStorage *storage = *state;
    assert_int_equal(ask(storage, 1, "SELECT count(*) FROM maps"), 1);
    assert_int_equal(ask(storage, 2, "SELECT sum(faces) FROM maps"), 7);
    assert_int_equal(ask(storage, 3, "SELECT 1"), -1);
    assert_int_equal(ask(storage, 1, "SELECT 1"), -1);
    assert_string_equal(storage->err.code, "newer_data");
    assert_int_equal(ask(storage, 2, "SELECT sum(faces) FROM maps"), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_script_runs_once_and_whole_and_never_backwards,
                                        storage_set_up_place, storage_tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
