#include "server/lifecycle.h"
#include "storage/clock.h"
#include "storage/copy.h"
#include "storage/nodes.h"
#include "storage/remembered.h"
#include "storage/sql.h"
#include "storage/tokens.h"
#include "tests/unit/support/storage.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const ClaimRequest ANY_TASK = {"node", 1, "kiln", true, true, true, .owner_slots = 1000};

static Build submit(TestStorage *storage, const char *owner, const char *subject)
{
    Build build = {.party = {owner, subject},
                   .name = "a.map",
                   .options = "{}",
                   .labels = "{}",
                   .compiler = "kiln"};
    Transaction *tx = storage_begin(storage);
    lifecycle_submit(tx, &build, (TextList){0});
    storage_commit(storage, tx);
    return build;
}

/* Its `build` is NULL if none was due. */
static Task claim(TestStorage *storage, ClaimRequest request)
{
    Task task = {0};
    Transaction *tx = storage_begin(storage);
    lifecycle_claim(tx, &request, &task);
    storage_commit(storage, tx);
    return task;
}

static void one_failed_statement_undoes_its_whole_transaction(void **state)
{
    TestStorage *storage = *state;
    for (int sound = 0; sound <= 1; sound++) {
        Transaction *tx = storage_begin(storage);
        remembered_put(tx, "name", "value");
        if (!sound)
            events_append(tx, "no such build", json_object());
        assert_int_equal(catalog_commit(tx, &storage->err), sound);

        tx = storage_begin(storage);
        assert_int_equal(remembered_find(tx, "name") != NULL, sound);
        storage_commit(storage, tx);
    }
}

static void text_that_is_not_utf8_finds_nothing(void **state)
{
    Transaction *tx = storage_begin(*state);
    assert_false(builds_find(tx, "\xff'", &(Build){0}));
    storage_commit(*state, tx);
}

static void owners_take_turns_and_so_do_their_subjects(void **state)
{
    Build first = submit(*state, "hub", "ann"), second = submit(*state, "hub", "ann");
    Build bobs = submit(*state, "hub", "bob"), others = submit(*state, "other", "");
    const char *const order[] = {first.id, others.id, bobs.id, second.id};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_string_equal(claim(*state, ANY_TASK).build, order[i]);
    assert_null(claim(*state, ANY_TASK).build);
}

static void a_task_goes_only_to_its_compiler(void **state)
{
    submit(*state, "hub", "");
    ClaimRequest other = ANY_TASK, none = ANY_TASK;
    other.compiler = "newer kiln";
    none.compiler = NULL;
    for (int round = 0; round < 2; round++) { /* queued, then running */
        assert_null(claim(*state, other).build);
        assert_null(claim(*state, none).build);
        Task task = claim(*state, ANY_TASK);
        assert_non_null(task.build);
        Transaction *tx = storage_begin(*state);
        lifecycle_release(tx, &task);
        storage_commit(*state, tx);
    }
}

enum { CLAIMERS = 4 };

typedef struct {
    Catalog *catalog;
    ClaimRequest request;
    pthread_t thread;
    int claimed;
    bool failed;
} Claimer;

static void *claim_until_none(void *context)
{
    Claimer *claimer = context;
    for (Claim claim = CLAIM_TASK; claim != CLAIM_NONE && !claimer->failed;) {
        Arena arena = {0};
        Transaction *tx = catalog_begin(claimer->catalog, CATALOG_WRITE, &arena);
        claim = lifecycle_claim(tx, &claimer->request, &(Task){0});
        claimer->failed = !catalog_commit(tx, &(Error){0});
        claimer->claimed += claim >= CLAIM_TASK;
        arena_destroy(&arena);
    }
    return NULL;
}

static int claim_at_once(TestStorage *storage, int64_t owner_slots)
{
    Claimer claimers[CLAIMERS];
    for (size_t i = 0; i < CLAIMERS; i++) {
        claimers[i] = (Claimer){storage->catalog, ANY_TASK};
        claimers[i].request.owner_slots = owner_slots;
        assert_int_equal(pthread_create(&claimers[i].thread, NULL, claim_until_none, &claimers[i]),
                         0);
    }
    int claimed = 0;
    for (size_t i = 0; i < CLAIMERS; i++) {
        pthread_join(claimers[i].thread, NULL);
        claimed += claimers[i].claimed;
    }
    for (size_t i = 0; i < CLAIMERS; i++)
        assert_false(claimers[i].failed);
    return claimed;
}

static void claims_at_once_take_each_task_once_and_keep_to_the_slots(void **state)
{
    TestStorage *storage = *state;
    for (int i = 0; i < 60; i++)
        submit(storage, i % 2 ? "hub" : "other", arena_printf(&storage->arena, "%d", i));
    for (int64_t slots = 1; slots <= 20; slots++)
        assert_int_equal(claim_at_once(storage, slots), 2);
    assert_int_equal(claim_at_once(storage, 1000), 20);
}

static bool reports(TestStorage *storage, Task task, int64_t count)
{
    task.reports = count;
    Transaction *tx = storage_begin(storage);
    bool taken = lifecycle_report(tx, &task, &(Build){0});
    storage_commit(storage, tx);
    return taken;
}

static void a_report_that_is_sent_again_is_not_taken_again(void **state)
{
    submit(*state, "hub", "");
    Task task = claim(*state, ANY_TASK);
    assert_true(reports(*state, task, 1));
    assert_false(reports(*state, task, 1));
    assert_true(reports(*state, task, 2));
}

static size_t interrupt_after_lease(TestStorage *storage, int64_t lease_ms)
{
    Transaction *tx = storage_begin(storage);
    nodes_renew(tx, &(Node){ANY_TASK.node, ANY_TASK.compiler, .jobs = 1}, lease_ms);
    nodes_expire(tx);
    TaskList abandoned = tasks_abandoned(tx);
    for (size_t i = 0; i < abandoned.count; i++)
        lifecycle_interrupt(tx, &abandoned.items[i]);
    storage_commit(storage, tx);
    return abandoned.count;
}

static void a_claim_is_void_once_its_lease_has_run_out(void **state)
{
    submit(*state, "hub", "");
    Task old = claim(*state, ANY_TASK);
    assert_int_equal(interrupt_after_lease(*state, HOUR_MS), 0);
    assert_true(reports(*state, old, 1));
    assert_int_equal(interrupt_after_lease(*state, -SECOND_MS), 1);
    assert_false(reports(*state, old, 2));
    ClaimRequest later = ANY_TASK;
    later.number++;
    Task again = claim(*state, later);
    assert_false(reports(*state, old, 2));
    assert_true(reports(*state, again, 1));
}

static int64_t count_rows(TestStorage *storage, Catalog *catalog, const char *table)
{
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, &storage->arena);
    const char *statement = arena_printf(&storage->arena, "SELECT count(*) FROM %s", table);
    int64_t count = sql_value(tx, statement, WITH_NOTHING).integer;
    storage_commit(storage, tx);
    return count;
}

/* One row in each table that the builds and tokens below leave empty. */
static const char OTHER_ROWS[] =
    "INSERT INTO trees VALUES ('t', 1); INSERT INTO tree_files VALUES ('t', 'a', 'h', 1);"
    "INSERT INTO holdings VALUES ('o', '', 'h', 1, 1, 1); INSERT INTO settings VALUES ('n', 'v');"
    "INSERT INTO content_sets VALUES ('o', 'n', 't', 1, 1); INSERT INTO turns VALUES ('o', '', 1);"
    "INSERT INTO cache VALUES ('o', 'k', 't', '[]', NULL, 1, 's', 1);"
    "INSERT INTO labels SELECT id, 'a:b' FROM builds; INSERT INTO public_keys VALUES ('i', 'k', 1);"
    "INSERT INTO artifacts SELECT id, 'a', 'h', 1, '', 1, 'x' FROM builds;"
    "INSERT INTO task_needs SELECT id, 1, 0 FROM builds;"
    "INSERT INTO webhooks VALUES ('w', 'o', 'u', 's', 1);"
    "INSERT INTO deliveries VALUES ('d', 'w', '{}', 0, 1)";

static void fill_every_table(TestStorage *storage)
{
    Build build = submit(storage, "hub", "");
    Transaction *tx = storage_begin(storage);
    for (int i = 0; i < 1200; i++) /* several pages */
        events_append(tx, build.id, json_object());
    Token token = {.party = {"hub", ""}, .note = ""};
    for (int i = 0; i < 20; i++, token.parent = token.id)
        tokens_create(tx, &token);
    sql_script(tx, OTHER_ROWS);
    storage_commit(storage, tx);
}

static void a_copy_holds_every_row_of_every_table(void **state)
{
    TestStorage *storage = *state;
    fill_every_table(storage);
    Catalog *copy = NULL;
    assert_true(catalog_open(arena_printf(&storage->arena, "%s/copy.db", storage->folder), &copy,
                             &storage->err));
    Transaction *from = catalog_begin(storage->catalog, CATALOG_READ, &storage->arena);
    Transaction *to = catalog_begin(copy, CATALOG_WRITE, &storage->arena);
    assert_int_equal(copy_catalog(from, to), 1);
    TextList tables = sql_texts(to,
                                "SELECT name FROM sqlite_master WHERE type = 'table'"
                                " AND name NOT IN ('nodes', 'objects')",
                                WITH_NOTHING);
    storage_commit(storage, from);
    storage_commit(storage, to);
    assert_true(tables.count > 0);
    for (size_t i = 0; i < tables.count; i++) {
        int64_t count = count_rows(storage, storage->catalog, tables.items[i]);
        if (!count || count != count_rows(storage, copy, tables.items[i]))
            fail_msg("%s is empty in this test, or was not copied whole", tables.items[i]);
    }
    catalog_close(copy);
}

int main(void)
{
    json_object_seed(0);
    const struct CMUnitTest tests[] = {
        STORAGE_TEST(one_failed_statement_undoes_its_whole_transaction),
        STORAGE_TEST(text_that_is_not_utf8_finds_nothing),
        STORAGE_TEST(owners_take_turns_and_so_do_their_subjects),
        STORAGE_TEST(a_task_goes_only_to_its_compiler),
        STORAGE_TEST(claims_at_once_take_each_task_once_and_keep_to_the_slots),
        STORAGE_TEST(a_report_that_is_sent_again_is_not_taken_again),
        STORAGE_TEST(a_claim_is_void_once_its_lease_has_run_out),
        STORAGE_TEST(a_copy_holds_every_row_of_every_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
