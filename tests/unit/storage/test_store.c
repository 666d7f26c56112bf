#include "storage/blobs_disk.h"
#include "storage/builds.h"
#include "storage/clock.h"
#include "storage/disk.h"
#include "storage/holdings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct {
    Arena arena;
    char folder[32];
    Blobs *blobs;
    Catalog *catalog;
    Error err;
} Bench;

static int set_up(void **state)
{
    Bench *bench = *state = test_malloc(sizeof *bench);
    *bench = (Bench){.folder = "/tmp/kilnd-test-XXXXXX"};
    return !(mkdtemp(bench->folder) && blobs_open(bench->folder, &bench->blobs, &bench->err)
             && catalog_open(arena_printf(&bench->arena, "%s/catalog.db", bench->folder),
                             &bench->catalog, &bench->err));
}

static int tear_down(void **state)
{
    Bench *bench = *state;
    catalog_close(bench->catalog);
    blobs_close(bench->blobs);
    disk_remove(bench->folder);
    arena_destroy(&bench->arena);
    test_free(bench);
    return 0;
}

static Bytes pattern(Bench *bench, size_t size)
{
    uint8_t *data = arena_take(&bench->arena, size + 1, 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(i % 251);
    return (Bytes){data, size};
}

static Blob put(Bench *bench, Bytes data, bool commit)
{
    Blob blob = {0};
    BlobBatch *batch = blob_batch_create(bench->blobs);
    assert_true(blob_batch_write(batch, data, &bench->err)
                && blob_batch_end(batch, &blob, &bench->err));
    assert_true(!commit || blob_batch_commit(batch, &bench->err));
    blob_batch_destroy(batch);
    return blob;
}

static bool holds(Bench *bench, const Blob *blob, Bytes data)
{
    Buffer read = {.arena = &bench->arena};
    return blobs_load(bench->blobs, blob, &read, &bench->err)
           && bytes_equal(buffer_bytes(&read), data);
}

static void blobs_come_back_whole_at_every_size_around_a_piece(void **state)
{
    static const size_t SIZES[] = {0,
                                   1,
                                   BLOB_PIECE_BYTES - 1,
                                   BLOB_PIECE_BYTES,
                                   BLOB_PIECE_BYTES + 1,
                                   2 * (size_t)BLOB_PIECE_BYTES};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        Bytes data = pattern(*state, SIZES[i]);
        Blob blob = put(*state, data, true);
        assert_true(holds(*state, &blob, data));
    }
    assert_string_equal(put(*state, bytes_of_text("abc"), true).hash.hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static void a_batch_that_is_not_committed_stores_nothing(void **state)
{
    Blob blob = put(*state, bytes_of_text("draft"), false);
    assert_false(holds(*state, &blob, bytes_of_text("draft")));
}

static void sound_frames_under_the_wrong_name_are_damage(void **state)
{
    Bench *bench = *state;
    Blob one = put(bench, bytes_of_text("one"), true), two = put(bench, bytes_of_text("two"), true);
    assert_true(disk_copy(blobs_path(bench->blobs, &two.hash).text,
                          blobs_path(bench->blobs, &one.hash).text, &bench->err));
    assert_false(holds(bench, &one, bytes_of_text("two")));
    assert_string_equal(bench->err.code, "blob_damaged");
}

static bool never_in_use(void *context, const Hash *hash)
{
    (void)context, (void)hash;
    return false;
}

static void a_sweep_spares_what_is_younger_than_its_time(void **state)
{
    Bench *bench = *state;
    put(bench, bytes_of_text("new"), true);
    for (int64_t hours = -1; hours <= 1; hours += 2) {
        BlobSweep swept;
        assert_true(blobs_sweep(bench->blobs, clock_now_ms() + hours * HOUR_MS, never_in_use, NULL,
                                &swept, &bench->err));
        assert_int_equal(swept.blobs, hours > 0);
    }
}

static void one_failed_statement_undoes_its_whole_transaction(void **state)
{
    Bench *bench = *state;
    Party party = {"hub", ""};
    Blob blob = put(bench, bytes_of_text("held"), true);
    for (int attempt = 0; attempt < 2; attempt++) {
        bool sound = attempt == 1;
        Transaction *tx = catalog_begin(bench->catalog, CATALOG_WRITE, &bench->arena);
        holdings_add(tx, party, &blob);
        if (!sound)
            events_append(tx, "no such build", json_object());
        assert_int_equal(catalog_commit(tx, &bench->err), sound);

        tx = catalog_begin(bench->catalog, CATALOG_WRITE, &bench->arena);
        assert_int_equal(holdings_claim(tx, party, &blob), sound);
        assert_true(catalog_commit(tx, &bench->err));
        blob.size = strlen("held");
    }
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(blobs_come_back_whole_at_every_size_around_a_piece),
        STORE_TEST(a_batch_that_is_not_committed_stores_nothing),
        STORE_TEST(sound_frames_under_the_wrong_name_are_damage),
        STORE_TEST(a_sweep_spares_what_is_younger_than_its_time),
        STORE_TEST(one_failed_statement_undoes_its_whole_transaction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
