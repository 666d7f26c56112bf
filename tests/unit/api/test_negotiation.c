#include "api/negotiation.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void ranges_of_ten_bytes(void **state)
{
    (void)state;
    static const struct {
        const char *header;
        Range range;
    } CASES[] = {
        {"bytes=0-0", {RANGE_PART, 0, 1}},
        {"bytes=4-", {RANGE_PART, 4, 6}},
        {"bytes=4-99999999999999999999999", {RANGE_PART, 4, 6}},
        {"bytes=-3", {RANGE_PART, 7, 3}},
        {"bytes=-30", {RANGE_PART, 0, 10}},
        {"bytes=10-", {RANGE_UNSATISFIABLE}},
        {"bytes=-0", {RANGE_UNSATISFIABLE}},
        {"bytes=5-4", {RANGE_WHOLE, 0, 10}},
        {"bytes=0-1,3-4", {RANGE_WHOLE, 0, 10}},
        {"bytes=", {RANGE_WHOLE, 0, 10}},
        {"lines=1-2", {RANGE_WHOLE, 0, 10}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Range range = range_parse(CASES[i].header, 10);
        assert_int_equal(range.kind, CASES[i].range.kind);
        assert_int_equal(range.start, CASES[i].range.start);
        assert_int_equal(range.size, CASES[i].range.size);
    }
}

static void zstd_is_sent_only_to_those_who_take_it(void **state)
{
    (void)state;
    assert_true(accepts_coding("gzip, ZSTD, br;q=0", "zstd"));
    assert_true(accepts_coding("zstd;q=0.5", "zstd"));
    assert_false(accepts_coding("zstd; q=0, gzip", "zstd"));
    assert_false(accepts_coding("gzip", "zstd"));
    assert_false(accepts_coding(NULL, "zstd"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_of_ten_bytes),
        cmocka_unit_test(zstd_is_sent_only_to_those_who_take_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
