/* The mechanism, on a schema of its own: this file's schema_migration is linked in place of the
 * real one. */
#include "storage/disk.h"
#include "storage/sql.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
static int64_t ask(const char *path, int scripts, const char *question, Error *err)
{
    known_scripts = scripts;
    Catalog *catalog;
    if (!catalog_open(path, &catalog, err))
        return -1;
    Arena arena = {0};
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, &arena);
    int64_t answer = sql_value(tx, question, WITH_NOTHING).integer;
    assert_true(catalog_commit(tx, err));
    catalog_close(catalog);
    arena_destroy(&arena);
    return answer;
}

static void each_script_runs_once_and_whole_and_never_backwards(void **state)
{
    (void)state;
    char folder[] = "/tmp/kilnd-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/catalog.db", folder);
    Error err;
    assert_int_equal(ask(path, 1, "SELECT count(*) FROM maps", &err), 1);
    assert_int_equal(ask(path, 2, "SELECT sum(faces) FROM maps", &err), 7);
    assert_int_equal(ask(path, 3, "SELECT 1", &err), -1);
    assert_int_equal(ask(path, 1, "SELECT 1", &err), -1);
    assert_string_equal(err.code, "newer_data");
    assert_int_equal(ask(path, 2, "SELECT sum(faces) FROM maps", &err), 7);
    disk_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_script_runs_once_and_whole_and_never_backwards)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
