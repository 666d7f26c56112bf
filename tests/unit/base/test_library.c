#include "base/library.h"
#include "tests/unit/support/scenes.h"

static void a_function_is_found_and_can_be_called(void **state)
{
    (void)state;
    double (*root)(double) = NULL;
    const LibraryFunction functions[] = {{"sqrt", &root}, {0}};
    assert_true(library_load("libm.so.6", functions, "system", &(Error){0}));
    assert_true(root(9) == 3);
}

static void a_missing_library_or_function_is_named(void **state)
{
    (void)state;
    Error err;
    double (*root)(double);
    const LibraryFunction functions[] = {{"no_such_root", &root}, {"sqrt", &root}, {0}};
    assert_false(library_load("libnowhere.so.1", functions, "system", &err));
    assert_non_null(strstr(err.message, "libnowhere.so.1"));
    assert_false(library_load("libm.so.6", functions, "system", &err));
    assert_non_null(strstr(err.message, "no_such_root"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_is_found_and_can_be_called),
        cmocka_unit_test(a_missing_library_or_function_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
