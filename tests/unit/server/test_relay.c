#include "server/relay.h"
#include "storage/encoding.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Feeds the text a byte at a time, and expects these events or this error code. */
static void expect(const char *text, uint64_t most_bytes, const char *expected)
{
    Arena arena = {0};
    Relay relay = {"umbra", most_bytes, {.arena = &arena}};
    json_t *events = json_array();
    Error err;
    bool ok = true;
    for (const char *at = text; ok && *at; at++)
        ok = relay_feed(&relay, (Bytes){(const uint8_t *)at, 1}, events, &err);
    const char *relayed = encode_json_new(&arena, events);
    assert_string_equal(ok ? relayed : err.code, expected);
    arena_destroy(&arena);
}

static void only_known_members_pass_under_the_tasks_own_stage(void **state)
{
    (void)state;
    expect("{\"type\":\"progress\",\"stage\":\"vault\",\"seq\":3,\"done\":1,\"total\":2}\n", 100,
           "[{\"type\":\"progress\",\"stage\":\"umbra\",\"done\":1,\"total\":2}]");
}

static void members_of_the_wrong_shape_are_refused(void **state)
{
    (void)state;
    static const char *const LINES[] = {
        "[]\n",
        "{\"type\":\"state\",\"state\":\"succeeded\"}\n",
        "{\"type\":\"log\"}\n",
        "{\"type\":\"progress\",\"done\":-1,\"total\":2}\n",
        "{\"type\":\"diagnostic\",\"severity\":\"error\",\"code\":\"<b>\",\"message\":\"\"}\n",
        ("{\"type\":\"diagnostic\",\"severity\":\"note\",\"code\":\"a\",\"message\":\"\","
         "\"path\":[[1,2]]}\n")};
    for (size_t i = 0; i < COUNT_OF(LINES); i++)
        expect(LINES[i], 1000, "invalid_event");
}

static void a_line_without_an_end_counts_against_the_limit(void **state)
{
    (void)state;
    expect("0123456789", 10, "[]");
    expect("0123456789", 9, "log_limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_known_members_pass_under_the_tasks_own_stage),
        cmocka_unit_test(members_of_the_wrong_shape_are_refused),
        cmocka_unit_test(a_line_without_an_end_counts_against_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
