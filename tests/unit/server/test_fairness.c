#include "server/fairness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_TASKS = 64, ROUND_MS = 50, MINUTE_ROUNDS = 60000 / ROUND_MS };

typedef struct {
    Capacity capacity;
    CpuHistory history;
    ActiveTask tasks[MOST_TASKS], *order[MOST_TASKS];
    double cpu_ms[MOST_TASKS];
    size_t count;
} Machine;

static ActiveTasks tasks_of(Machine *machine)
{
    return (ActiveTasks){machine->order, machine->count};
}

static ActiveTask *add(Machine *machine, const char *owner, const char *subject, int64_t cores)
{
    ActiveTask *task = &machine->tasks[machine->count];
    *task = fairness_task((Party){owner, subject}, (int64_t)machine->count, true);
    task->cores = cores;
    machine->order[machine->count++] = task;
    return task;
}

static void run(Machine *machine, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        fairness_share_cores(&machine->history, &machine->capacity, tasks_of(machine));
        fairness_charge(&machine->history, tasks_of(machine), ROUND_MS);
        for (size_t i = 0; i < machine->count; i++)
            machine->cpu_ms[i] += machine->tasks[i].cpu_share * ROUND_MS;
    }
}

/* Of a minute of the whole machine. */
static float part_of(const Machine *machine, size_t first, size_t count)
{
    double cpu_ms = 0;
    for (size_t i = first; i < first + count; i++)
        cpu_ms += machine->cpu_ms[i];
    return (float)(cpu_ms / 60000 / (double)machine->capacity.cores);
}

static void owners_get_equal_parts_and_so_do_their_subjects(void **state)
{
    (void)state;
    Machine machine = {{8, 8}};
    for (int i = 0; i < 8; i++)
        add(&machine, "hub", "ann", 8);
    add(&machine, "hub", "bob", 8);
    add(&machine, "other", "", 8);
    run(&machine, MINUTE_ROUNDS);
    assert_float_equal(part_of(&machine, 0, 8), 0.25, 0.02);
    assert_float_equal(part_of(&machine, 8, 1), 0.25, 0.02);
    assert_float_equal(part_of(&machine, 9, 1), 0.5, 0.02);
}

static void no_core_idles_and_no_task_starves_beside_a_user_who_wants_few(void **state)
{
    (void)state;
    Machine machine = {{4, 16}};
    for (int i = 0; i < 4; i++)
        add(&machine, "heavy", "", 16);
    add(&machine, "serial", "", 1);
    add(&machine, "asleep", "", 0);
    run(&machine, MINUTE_ROUNDS);
    assert_float_equal(part_of(&machine, 0, 6), 1, 0.001);
    for (size_t i = 0; i < 4; i++)
        assert_float_equal(part_of(&machine, i, 1), 0.25, 0.02);
    assert_true(part_of(&machine, 4, 1) > 0.9 / 16);
}

static void a_crowd_takes_turns_two_at_a_time(void **state)
{
    (void)state;
    Machine machine = {{10, 2}};
    for (int i = 0; i < 10; i++)
        add(&machine, "hub", "", 2);
    run(&machine, MINUTE_ROUNDS);
    int running = 0;
    for (size_t i = 0; i < machine.count; i++) {
        assert_float_equal(part_of(&machine, i, 1), 0.1, 0.01);
        running += !machine.tasks[i].paused;
    }
    assert_int_equal(running, 2);
}

static void a_newcomer_has_the_cores_at_once(void **state)
{
    (void)state;
    Machine machine = {{2, 2}};
    const ActiveTask *heavy = add(&machine, "hub", "ann", 2);
    run(&machine, 100);
    assert_false(heavy->paused);
    const ActiveTask *one = add(&machine, "hub", "bob", 1), *two = add(&machine, "hub", "cy", 1);
    run(&machine, 1);
    assert_true(heavy->paused);
    assert_false(one->paused || two->paused);
}

static void an_endless_row_of_new_subjects_starves_nobody(void **state)
{
    (void)state;
    Arena arena = {0};
    Machine machine = {{2, 2}};
    add(&machine, "hub", "ann", 2);
    run(&machine, 100);
    machine.cpu_ms[0] = 0;
    ActiveTask *fresh = add(&machine, "hub", "", 2);
    for (int round = 0; round < MINUTE_ROUNDS; round++) {
        *fresh = fairness_task((Party){"hub", arena_printf(&arena, "%d", round)}, round + 1, true);
        run(&machine, 1);
    }
    assert_true(part_of(&machine, 0, 1) > 0.01);
    arena_destroy(&arena);
}

static void the_user_with_most_memory_gives_way_but_never_the_oldest_task(void **state)
{
    (void)state;
    Machine machine = {{2, 2, 100}};
    add(&machine, "heavy", "", 1)->memory_bytes = 70;
    ActiveTask *second = add(&machine, "heavy", "", 1), *light = add(&machine, "light", "", 1);
    second->memory_bytes = 10;
    light->memory_bytes = 20;
    assert_null(fairness_pick_eviction(&machine.capacity, tasks_of(&machine)));
    light->memory_bytes = 40;
    assert_ptr_equal(fairness_pick_eviction(&machine.capacity, tasks_of(&machine)), second);
    second->memory_bytes = 0;
    assert_ptr_equal(fairness_pick_eviction(&machine.capacity, tasks_of(&machine)), light);
}

static bool admits(Machine *machine, const char *owner, const char *subject)
{
    Arena arena = {0};
    ClaimRequest request = {0};
    fairness_admit(&arena, &machine->capacity, tasks_of(machine), true, &request);
    bool admitted = request.long_tasks;
    for (size_t i = 0; i < request.no_long.count; i++) {
        Party barred = request.no_long.items[i];
        admitted &= strcmp(barred.owner, owner) != 0
                    || (barred.subject && strcmp(barred.subject, subject) != 0);
    }
    arena_destroy(&arena);
    return admitted;
}

static size_t fill(Machine *machine, const char *owner, const char *subject)
{
    size_t before = machine->count;
    while (admits(machine, owner, subject))
        add(machine, owner, subject, 1);
    return machine->count - before;
}

static void a_full_node_gives_each_newcomer_its_share_of_the_jobs(void **state)
{
    (void)state;
    Machine machine = {{8, 8, 100}};
    assert_int_equal(fill(&machine, "hub", "ann"), 8);
    assert_int_equal(fill(&machine, "other", ""), 4);
    assert_int_equal(fill(&machine, "hub", "bob"), 2);
    machine.tasks[0].memory_bytes = 80;
    assert_int_equal(fill(&machine, "third", ""), 1);
}

static void one_owners_subjects_leave_slots_for_other_owners(void **state)
{
    (void)state;
    Arena arena = {0};
    Machine machine = {{2, 2, 100}};
    for (int i = 0; i < 100; i++)
        fill(&machine, "hub", arena_printf(&arena, "%d", i));
    assert_in_range(machine.count, 16, 18);
    assert_int_equal(fill(&machine, "other", ""), 1);
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owners_get_equal_parts_and_so_do_their_subjects),
        cmocka_unit_test(no_core_idles_and_no_task_starves_beside_a_user_who_wants_few),
        cmocka_unit_test(a_crowd_takes_turns_two_at_a_time),
        cmocka_unit_test(a_newcomer_has_the_cores_at_once),
        cmocka_unit_test(an_endless_row_of_new_subjects_starves_nobody),
        cmocka_unit_test(the_user_with_most_memory_gives_way_but_never_the_oldest_task),
        cmocka_unit_test(a_full_node_gives_each_newcomer_its_share_of_the_jobs),
        cmocka_unit_test(one_owners_subjects_leave_slots_for_other_owners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
