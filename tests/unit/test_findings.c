/* Each input that a fuzzer once found lies in tests/fuzz/findings/TARGET, and runs again here. */
#include "base/file.h"
#include "base/folder.h"
#include "tests/fuzz/fuzz.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char FOLDER[] = "tests/fuzz/findings";

static void no_finding_comes_back(void **state)
{
    (void)state;
    Arena arena = {0};
    TextList paths = folder_files(&arena, FOLDER);
    assert_true(paths.count > 0);
    for (size_t i = 0; i < paths.count; i++) {
        Bytes input;
        Error err;
        print_message("%s\n", paths.items[i]);
        assert_true(file_read(&arena, path_join(&arena, FOLDER, paths.items[i]), &input, &err));
        assert_true(fuzz_run(path_folder(&arena, paths.items[i]), input));
    }
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_finding_comes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
