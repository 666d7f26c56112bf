#include "storage/blobs_disk.h"
#include "storage/clock.h"
#include "storage/collect.h"
#include "storage/disk.h"
#include "storage/holdings.h"
#include "storage/outage.h"
#include "storage/pins.h"
#include "tests/unit/support/storage.h"

#include <setjmp.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cmocka.h>

/* Does not compress, so the stored size is the plain one. */
static Bytes noise(TestStorage *storage, size_t size, uint8_t seed)
{
    uint8_t *data = arena_take(&storage->arena, size + 1, 1);
    randombytes_buf_deterministic(data, size, (uint8_t[randombytes_SEEDBYTES]){seed});
    return (Bytes){data, size};
}

static Blob put(TestStorage *storage, Bytes data, bool commit)
{
    Blob blob = {0};
    BlobBatch *batch = blob_batch_create(storage->blobs);
    assert_true(blob_batch_write(batch, data, &storage->err)
                && blob_batch_end(batch, &blob, &storage->err));
    if (commit && !blob_batch_commit(batch, &storage->err))
        fail_msg("%s", storage->err.message);
    blob_batch_destroy(batch);
    return blob;
}

/* Through another store, whose cache is empty. */
static bool holds(TestStorage *storage, const Blob *blob, Bytes data)
{
    Buffer read = {.arena = &storage->arena};
    Blobs *other = storage_open_blobs(storage);
    bool ok = blobs_load(other, blob, &read, &storage->err);
    blobs_close(other);
    return ok && bytes_equal(buffer_bytes(&read), data);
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
        Bytes data = noise(*state, SIZES[i], 1);
        Blob blob = put(*state, data, true);
        assert_true(holds(*state, &blob, data));
    }
    assert_string_equal(put(*state, bytes_of_text("abc"), true).hash.hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static uint64_t bytes_on_disk(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (uint64_t)status.st_size;
}

/* A bucket is read in windows of 8 MiB, and the one after a full last window does not exist. */
static void a_blob_that_is_stored_in_exactly_eight_mebibytes_comes_back(void **state)
{
    TestStorage *storage = *state;
    enum { WANTED = 8 << 20 };
    Blobs *own = storage->blobs;
    assert_true(blobs_open(arena_printf(&storage->arena, "%s/gauge", storage->folder),
                           &storage->blobs, &storage->err));
    Bytes data = noise(storage, WANTED - 1000, 2);
    Blob blob = put(storage, data, true);
    data =
        noise(storage,
              data.size + WANTED - bytes_on_disk(blobs_path(storage->blobs, &blob.hash).text), 2);
    blob = put(storage, data, true);
    assert_int_equal(bytes_on_disk(blobs_path(storage->blobs, &blob.hash).text), WANTED);
    blobs_close(storage->blobs);
    storage->blobs = own;
    put(storage, data, true);
    assert_true(holds(storage, &blob, data));
}

static void a_blob_of_several_parts_is_read_whole_and_from_its_middle(void **state)
{
    TestStorage *storage = *state;
    enum { OFFSET = 35 * BLOB_PIECE_BYTES };
    Bytes data = noise(storage, 40 * (size_t)BLOB_PIECE_BYTES, 3);
    Blob blob = put(storage, data, true);
    assert_true(holds(storage, &blob, data));
    BlobReader *reader = NULL;
    BlobPiece piece = {0};
    assert_true(blob_reader_open(storage->blobs, &blob, OFFSET + 7, &reader, &storage->err)
                && blob_reader_next(reader, &piece, &storage->err));
    assert_true(bytes_equal(piece.plain, (Bytes){data.data + OFFSET, BLOB_PIECE_BYTES}));
    blob_reader_close(reader);
}

static void a_batch_that_is_not_committed_stores_nothing(void **state)
{
    TestStorage *storage = *state;
    Blob blob = put(storage, bytes_of_text("draft"), false);
    assert_false(holds(storage, &blob, bytes_of_text("draft")));
    assert_false(blobs_refresh(storage->blobs, &blob.hash));
    put(storage, bytes_of_text("draft"), true);
    assert_true(blobs_refresh(storage->blobs, &blob.hash));
}

static void sound_frames_under_the_wrong_name_are_damage_until_stored_again(void **state)
{
    TestStorage *storage = *state;
    Blobs *blobs = storage->blobs;
    Blob one = put(storage, bytes_of_text("one"), true),
         two = put(storage, bytes_of_text("two"), true);
    BlobPath frames = blobs_path(blobs, &two.hash);
    assert_true(
        blobs->bucket.s3
            ? bucket_put(&blobs->bucket, &(BlobFile){frames.text, one.hash}, 1, &storage->err)
            : disk_copy(frames.text, blobs_path(blobs, &one.hash).text, &storage->err));
    assert_false(holds(storage, &one, bytes_of_text("two")));
    assert_string_equal(storage->err.code, "blob_damaged");
    put(storage, bytes_of_text("one"), true);
    assert_true(holds(storage, &one, bytes_of_text("one")));
}

static uint64_t collect(TestStorage *storage, int64_t grace_ms)
{
    Collected collected;
    Retention retention = {.holdings_ms = DAY_MS, .grace_ms = grace_ms};
    if (!collect_garbage(storage->catalog, storage->blobs, retention, &collected, &storage->err))
        fail_msg("%s", storage->err.message);
    return collected.swept.blobs;
}

static void a_sweep_spares_what_is_young_or_named(void **state)
{
    TestStorage *storage = *state;
    Blob loose = put(storage, bytes_of_text("loose"), true),
         held = put(storage, bytes_of_text("held"), true);
    Transaction *tx = storage_begin(storage);
    holdings_add(tx, (Party){"hub", ""}, &held);
    storage_commit(storage, tx);
    assert_int_equal(collect(storage, HOUR_MS), 0);
    assert_int_equal(collect(storage, -HOUR_MS), 1);
    assert_false(holds(storage, &loose, bytes_of_text("loose")));
    assert_true(holds(storage, &held, bytes_of_text("held")));
}

static void a_sweep_of_a_folder_spares_what_is_pinned(void **state)
{
    TestStorage *storage = *state;
    if (storage->blobs->bucket.s3)
        skip(); /* a bucket has the checks of objects.h instead */
    TreeFile file = {"a", put(storage, bytes_of_text("pinned"), true)};
    BlobPin *pin = pins_hold(storage->blobs, &(Tree){&file, 1});
    uint64_t swept = collect(storage, -HOUR_MS);
    pins_release(pin);
    assert_int_equal(swept, 0);
    assert_int_equal(collect(storage, -HOUR_MS), 1);
}

static void a_sweep_goes_through_more_blobs_than_one_listing_holds(void **state)
{
    enum { COUNT = 1100 };
    TestStorage *storage = *state;
    BlobBatch *batch = blob_batch_create(storage->blobs);
    for (int i = 0; i < COUNT; i++)
        assert_true(blob_batch_write(batch, (Bytes){(const uint8_t *)&i, sizeof i}, &storage->err)
                    && blob_batch_end(batch, &(Blob){0}, &storage->err));
    assert_true(blob_batch_commit(batch, &storage->err));
    blob_batch_destroy(batch);
    assert_int_equal(collect(storage, -HOUR_MS), COUNT);
    assert_int_equal(collect(storage, -HOUR_MS), 0);
}

static const char *key_of(TestStorage *storage, const Blob *blob)
{
    const char *key = NULL;
    assert_true(bucket_find(&storage->blobs->bucket, &storage->arena,
                            &(BlobFile){.hash = blob->hash}, 1, &key, &storage->err));
    return key;
}

static void a_collected_object_cannot_be_named_and_its_late_delete_is_harmless(void **state)
{
    TestStorage *storage = *state;
    Blob blob = put(storage, bytes_of_text("slow"), true);
    S3Request late_delete = {"DELETE", key_of(storage, &blob)};
    assert_int_equal(collect(storage, -HOUR_MS), 1);
    Transaction *tx = storage_begin(storage);
    trees_store(tx, &(Tree){&(TreeFile){"a.map", blob}, 1});
    assert_false(catalog_commit(tx, &storage->err));
    assert_string_equal(storage->err.code, OUTAGE_BY_COLLECTION);

    put(storage, bytes_of_text("slow"), true);
    assert_true(
        s3_perform(storage->blobs->bucket.s3, &storage->arena, &late_delete, 1, &storage->err));
    assert_true(holds(storage, &blob, bytes_of_text("slow")));
}

static void an_object_that_the_bucket_has_lost_is_damage(void **state)
{
    TestStorage *storage = *state;
    Blob blob = put(storage, bytes_of_text("lost"), true);
    S3Request loss = {"DELETE", key_of(storage, &blob)};
    assert_true(s3_perform(storage->blobs->bucket.s3, &storage->arena, &loss, 1, &storage->err));
    assert_false(holds(storage, &blob, bytes_of_text("lost")));
    assert_string_equal(storage->err.code, "blob_damaged");
}

static void a_blob_that_is_being_named_is_not_collected(void **state)
{
    TestStorage *storage = *state;
    Blob blob = put(storage, bytes_of_text("wanted"), true);
    Transaction *tx = storage_begin(storage);
    trees_store(tx, &(Tree){&(TreeFile){"a.map", blob}, 1});
    assert_int_equal(collect(storage, -HOUR_MS), 0);
    storage_commit(storage, tx);
    assert_true(holds(storage, &blob, bytes_of_text("wanted")));
}

/* Amazon's continuation tokens and upload ids are base64. The store checks the signature. */
static void a_query_with_any_character_is_signed_rightly(void **state)
{
    TestStorage *storage = *state;
    const char *prefix = s3_escape(&storage->arena, "a+b c/=%~é");
    S3Request list = {"GET",
                      .query = arena_printf(&storage->arena, "list-type=2&prefix=%s", prefix)};
    S3 *s3 = storage->blobs->bucket.s3;
    if (!s3_perform(s3, &storage->arena, &list, 1, &storage->err))
        fail_msg("%s", storage->err.message);
    list.query = "list-type=2&prefix=a+b"; /* control: a store signs that as a%20b */
    assert_false(s3_perform(s3, &storage->arena, &list, 1, &storage->err));
    assert_non_null(strstr(storage->err.message, "SignatureDoesNotMatch"));
}

static void only_what_is_neither_pinned_nor_named_is_discarded(void **state)
{
    TestStorage *storage = *state;
    const Bytes texts[] = {bytes_of_text("loose"), bytes_of_text("pinned"), bytes_of_text("named")};
    Blob blobs[COUNT_OF(texts)];
    HashList hashes = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        blobs[i] = put(storage, texts[i], true);
        LIST_PUSH(&storage->arena, &hashes, blobs[i].hash);
    }
    BlobPin *pin = pins_hold(storage->blobs, &(Tree){&(TreeFile){.blob = blobs[1]}, 1});
    Transaction *tx = storage_begin(storage);
    holdings_add(tx, (Party){"hub", ""}, &blobs[2]);
    storage_commit(storage, tx);

    Blobs *backup = storage_open_blobs(storage);
    assert_true(blobs_hold(backup, &storage->err));
    assert_true(pins_discard(storage->blobs, storage->catalog, hashes, &storage->err));
    blobs_close(backup);
    assert_true(holds(storage, &blobs[0], texts[0]));

    assert_true(pins_discard(storage->blobs, storage->catalog, hashes, &storage->err));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(holds(storage, &blobs[i], texts[i]), i > 0);
    assert_true(pins_release_and_discard(pin, storage->catalog, &storage->err));
    assert_false(holds(storage, &blobs[1], texts[1]));
}

static bool add_size(void *total, const DiskEntry *entry, Error *err)
{
    (void)err;
    *(uint64_t *)total += S_ISREG(entry->mode) ? entry->size : 0;
    return true;
}

static void the_cache_stays_within_its_bound_and_answers_without_the_bucket(void **state)
{
    TestStorage *storage = *state;
    Blob blob = {0};
    for (uint8_t seed = 0; seed < 24; seed++) {
        blob = put(storage, noise(storage, BLOB_PIECE_BYTES, seed), true);
        uint64_t cached = 0;
        assert_true(disk_walk(storage->blobs->folder, add_size, &cached, &storage->err));
        assert_in_range(cached, BLOB_PIECE_BYTES, TEST_CACHE_BYTES);
    }
    assert_int_equal(collect(storage, -HOUR_MS), 24);
    assert_true(
        blobs_load(storage->blobs, &blob, &(Buffer){.arena = &storage->arena}, &storage->err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORAGE_TEST(blobs_come_back_whole_at_every_size_around_a_piece),
        STORAGE_TEST(a_blob_that_is_stored_in_exactly_eight_mebibytes_comes_back),
        STORAGE_TEST(a_blob_of_several_parts_is_read_whole_and_from_its_middle),
        STORAGE_TEST(a_batch_that_is_not_committed_stores_nothing),
        STORAGE_TEST(sound_frames_under_the_wrong_name_are_damage_until_stored_again),
        STORAGE_TEST(a_sweep_spares_what_is_young_or_named),
        STORAGE_TEST(a_sweep_of_a_folder_spares_what_is_pinned),
        STORAGE_TEST(a_sweep_goes_through_more_blobs_than_one_listing_holds),
        STORAGE_TEST(only_what_is_neither_pinned_nor_named_is_discarded),
    };
    const struct CMUnitTest of_buckets[] = {
        STORAGE_TEST(a_collected_object_cannot_be_named_and_its_late_delete_is_harmless),
        STORAGE_TEST(an_object_that_the_bucket_has_lost_is_damage),
        STORAGE_TEST(a_blob_that_is_being_named_is_not_collected),
        STORAGE_TEST(the_cache_stays_within_its_bound_and_answers_without_the_bucket),
        STORAGE_TEST(a_query_with_any_character_is_signed_rightly),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    if (getenv("KILND_TEST_S3"))
        return failed + cmocka_run_group_tests(of_buckets, NULL, NULL);
    print_message("The tests of buckets are left to `make test-cluster`, which starts a store.\n");
    return failed;
}
