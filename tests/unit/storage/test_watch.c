#include "storage/clock.h"
#include "storage/watch.h"

#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { CROWD = 101, PATIENCE_MS = 20000 };

typedef struct {
    Watchers watchers;
    Watch crowd[CROWD], other; /* the crowd's first is woken last */
} Audience;

static int gather(void **state)
{
    Audience *audience = *state = malloc(sizeof *audience);
    *audience = (Audience){.watchers.mutex = PTHREAD_MUTEX_INITIALIZER};
    Error err;
    for (size_t i = 0; i < CROWD; i++)
        assert_true(watch_open(&audience->watchers, "news", &audience->crowd[i], &err));
    return !watch_open(&audience->watchers, "other", &audience->other, &err);
}

static int disperse(void **state)
{
    Audience *audience = *state;
    for (size_t i = 0; i < CROWD; i++)
        watch_close(&audience->crowd[i]);
    watch_close(&audience->other);
    free(audience);
    return 0;
}

static bool wakes_within(const Watch *watch, int wait_ms)
{
    return poll(&(struct pollfd){watch->descriptor, POLLIN}, 1, wait_ms) == 1;
}

static void a_crowd_wakes_one_by_one_and_nobody_else_does(void **state)
{
    Audience *audience = *state;
    int64_t start_ms = clock_steady_ms();
    watchers_wake(&audience->watchers, "news");
    for (size_t i = 0; i < CROWD; i++)
        assert_true(wakes_within(&audience->crowd[i], PATIENCE_MS));
    assert_true(clock_steady_ms() - start_ms >= (CROWD - 1) * WATCH_GAP_US / 1000);
    assert_false(wakes_within(&audience->other, 0));
}

static void a_busy_topic_reaches_its_last_watcher_again_and_again(void **state)
{
    Audience *audience = *state;
    Watch *last = &audience->crowd[0];
    for (int round = 0; round < 2; round++) {
        assert_false(wakes_within(last, 0));
        for (int tries = 0; !wakes_within(last, 1); tries++) {
            assert_true(tries < PATIENCE_MS);
            watchers_wake(&audience->watchers, "news");
        }
        watch_clear(last);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_crowd_wakes_one_by_one_and_nobody_else_does, gather,
                                        disperse),
        cmocka_unit_test_setup_teardown(a_busy_topic_reaches_its_last_watcher_again_and_again,
                                        gather, disperse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
