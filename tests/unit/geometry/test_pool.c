#include "compilers/core/geometry/pool.h"
#include "compilers/core/geometry/sort.h"
#include "tests/unit/support/probe.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { FAN = 5, LEVELS = 5 };

typedef struct {
    Pool *pool;
    int level;
    unsigned caller;
    size_t leaves[FAN];
    bool first_ran_on_caller;
} Fork;

static void fork_again(void *context, size_t index, Worker *worker)
{
    Fork *outer = context;
    if (index == 0)
        outer->first_ran_on_caller = worker->index == outer->caller;
    outer->leaves[index] = 1;
    size_t *kept = NEW(worker->scratch, size_t, 1);
    *kept = index + 100;
    if (outer->level == LEVELS)
        return;
    Fork inner = {outer->pool, outer->level + 1, worker->index};
    parallel_for(inner.pool, FAN, fork_again, &inner);
    outer->leaves[index] = 0;
    for (int i = 0; i < FAN && inner.first_ran_on_caller && *kept == index + 100; i++)
        outer->leaves[index] += inner.leaves[i];
}

static void nested_loops_run_each_item_once_and_keep_their_scratch(void **state)
{
    (void)state;
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        Arena arena = {0};
        Fork top = {pool_create(&arena, threads), 1};
        parallel_for(top.pool, FAN, fork_again, &top);
        for (int i = 0; i < FAN; i++)
            assert_int_equal(top.leaves[i], FAN * FAN * FAN * FAN);
        pool_destroy(top.pool);
        arena_destroy(&arena);
    }
}

static void keys_come_out_in_order_and_none_is_lost(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 0; count < 3000; count = count * 2 + 1) {
        Arena arena = {0};
        uint64_t *keys = NEW(&arena, uint64_t, count);
        bool *seen = NEW(&arena, bool, count);
        for (size_t i = 0; i < count; i++)
            keys[i] = (uint64_t)(probe_random(&seed) * 700) << 40 | i;
        sort_keys(&arena, keys, count);
        for (size_t i = 0; i < count; i++) {
            assert_true(i == 0 || keys[i - 1] < keys[i]);
            assert_false(seen[(uint32_t)keys[i]]);
            seen[(uint32_t)keys[i]] = true;
        }
        arena_destroy(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops_run_each_item_once_and_keep_their_scratch),
        cmocka_unit_test(keys_come_out_in_order_and_none_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
