/* Numbers, UTF-8, and events as text. */
#include "contract/event.h"
#include "tests/unit/support/scenes.h"

#include <stdlib.h>

static void numbers_read_exactly_as_the_c_library_reads_them(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int round = 0; round < 50000; round++) {
        char text[64];
        double exact = (probe_random(&random) - 0.5) * pow(10, round % 9), value;
        int length = snprintf(text, sizeof text, round % 5 ? "%.*f" : "%.*g", round % 21, exact);
        assert_ptr_equal(text_scan_number(text, text + length, &value), text + length);
        assert_true(value == strtod(text, NULL));
    }
}

static void a_list_holds_numbers_and_nothing_else(void **state)
{
    (void)state;
    static const char *const REFUSED[] = {"1 2 3 4", "1x", "nan", "inf", "1e999", "-", ".", "0x10"};
    double values[3];
    assert_int_equal(text_numbers(" [-.5, +2. (3e1)] ", values, 3), 3);
    assert_true(values[0] == -0.5 && values[1] == 2 && values[2] == 30);
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++)
        assert_int_equal(text_numbers(REFUSED[i], values, 3), -1);
}

static void an_invalid_byte_becomes_the_code_point_of_its_value(void **state)
{
    Arena *arena = &((Sketch *)*state)->arena;
    assert_string_equal(text_as_utf8(arena, "\xE2\x82\xAC \xF0\x9F\x94\xA5"),
                        "\xE2\x82\xAC \xF0\x9F\x94\xA5");
    assert_string_equal(text_as_utf8(arena, "\xE9t\xE2\x82"), "\xC3\xA9t\xC3\xA2\xC2\x82");
    assert_string_equal(text_as_utf8(arena, "\xED\xA0\x80"),
                        "\xC3\xAD\xC2\xA0\xC2\x80"); /* a surrogate */
}

static void a_diagnostic_prints_with_a_caret_and_no_control_codes(void **state)
{
    (void)state;
    json_t *event =
        event_diagnostic("cleave", &(Diagnostic){SEVERITY_ERROR, "syntax", "bad \x1B[2J",
                                                 "Mend it.", "a.map", 3, 6, "\t\xC3\xA9 x7,5"});
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    event_print_text(out, event);
    fclose(out);
    json_decref(event);
    assert_string_equal(text, "a.map:3:6: error: bad ?[2J [syntax]\n"
                              "    |  \xC3\xA9 x7,5\n"
                              "    |     ^\n"
                              "    hint: Mend it.\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(numbers_read_exactly_as_the_c_library_reads_them),
        SKETCH_TEST(a_list_holds_numbers_and_nothing_else),
        SKETCH_TEST(an_invalid_byte_becomes_the_code_point_of_its_value),
        SKETCH_TEST(a_diagnostic_prints_with_a_caret_and_no_control_codes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
