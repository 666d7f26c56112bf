#include "compilers/formats/archive/vault.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* One file, a.txt, that holds "hi". */
static const char SAMPLE[] = "KVLT\1\0\0\0\0\0\0\0\1\0\0\0\x1b\0\0\0"
                             "\x43\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\0\0\0\0"
                             "\5\0a.txt\xac\x2a\x93\xd8\0\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0hi";
enum { SAMPLE_BYTES = sizeof SAMPLE - 1, KEY_AT = 42 };

static void the_known_layout_is_written(void **state)
{
    (void)state;
    Arena arena = {0};
    Vault vault = {0};
    LIST_PUSH(&arena, &vault, (VaultEntry){"a.txt", bytes_of_text("hi")});
    Bytes file = vault_write(&arena, &vault);
    assert_int_equal(file.size, SAMPLE_BYTES);
    assert_memory_equal(file.data, SAMPLE, SAMPLE_BYTES);
    arena_destroy(&arena);
}

static void damage_is_found(void **state)
{
    (void)state;
    Arena arena = {0};
    uint8_t *data = arena_copy(&arena, SAMPLE, SAMPLE_BYTES, 1);
    Vault vault;
    Error err;
    for (size_t size = 0; size < SAMPLE_BYTES; size++)
        assert_false(vault_open(&arena, (Bytes){data, size}, &vault, &err));
    assert_true(vault_open(&arena, (Bytes){data, SAMPLE_BYTES}, &vault, &err));
    assert_true(vault_entry_is_intact(vault_find(&vault, "a.txt")));
    data[SAMPLE_BYTES - 1] ^= 1;
    assert_false(vault_entry_is_intact(vault_find(&vault, "a.txt")));
    memcpy(data + KEY_AT, "../", 3);
    assert_false(vault_open(&arena, (Bytes){data, SAMPLE_BYTES}, &vault, &err));
    arena_destroy(&arena);
}

static void a_key_is_the_plain_lower_case_path(void **state)
{
    (void)state;
    Arena arena = {0};
    assert_string_equal(vault_key(&arena, "/Maps\\./old/..//Hall.KBSP"), "maps/hall.kbsp");
    assert_null(vault_key(&arena, "a/../../b"));
    assert_null(vault_key(&arena, "c:/a"));
    assert_null(vault_key(&arena, "./"));
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_known_layout_is_written),
        cmocka_unit_test(damage_is_found),
        cmocka_unit_test(a_key_is_the_plain_lower_case_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
