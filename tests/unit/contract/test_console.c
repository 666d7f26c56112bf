#include "contract/console.h"

#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

/* How many bytes a step of progress puts on standard output. */
static long printed_for_progress(Console *console)
{
    FILE *file = tmpfile();
    int before = dup(STDOUT_FILENO);
    json_t *event = event_progress("umbra", 1, 2);
    fflush(stdout);
    dup2(fileno(file), STDOUT_FILENO);
    console_event(console, event);
    long size = (long)lseek(STDOUT_FILENO, 0, SEEK_CUR);
    dup2(before, STDOUT_FILENO);
    close(before);
    fclose(file);
    json_decref(event);
    return size;
}

static void a_pipe_gets_progress_only_after_a_silence(void **state)
{
    (void)state;
    Console console = {.last_line = time(NULL) + 60};
    assert_int_equal(printed_for_progress(&console), 0);
    console.last_line = time(NULL) - 60;
    assert_int_equal(printed_for_progress(&console), sizeof "umbra: 50%");
    assert_true(console.last_line > time(NULL) - 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_pipe_gets_progress_only_after_a_silence)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
