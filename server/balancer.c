#include "server/balancer.h"

#include "server/log.h"
#include "server/sandbox/host.h"
#include "storage/clock.h"

#include <assert.h>
#include <errno.h>
#include <sys/eventfd.h>
#include <time.h>

enum {
    ROUND_MS = 50,
    /* Without a wait, an evicted task would start again at once and meet the same end. */
    EVICTION_WAIT_MS = 10000,
    EVICTION_MEMORY_MS = 60000,
};

/* The user's next task of the kind inherits the age of the one that was evicted. Otherwise it would
 * always be the youngest, and give way for as long as anybody else had work. */
typedef struct {
    ActiveTask task;
    int64_t time_ms;
    bool waits; /* the user gets no slot of that kind yet */
} Eviction;

struct Balancer {
    Server *server;
    Capacity capacity;
    pthread_t thread;

    pthread_mutex_t mutex; /* guards all below, and the tasks' `active` and `evicted` */
    pthread_cond_t changed;
    bool stops;
    ActiveTasks tasks;
    CpuHistory history;
    int64_t charged_until_ms;
    LIST(Eviction) evictions;
    Arena eviction_arena;
};

static BalancedTask *task_at(const Balancer *balancer, size_t index)
{
    return (BalancedTask *)balancer->tasks.items[index];
}

static void charge(Balancer *balancer)
{
    int64_t now_ms = clock_steady_ms();
    fairness_charge(&balancer->history, balancer->tasks, now_ms - balancer->charged_until_ms);
    balancer->charged_until_ms = now_ms;
}

/* Without a child, a task is one of our own threads that fetches its inputs or stores outputs. */
static void measure(BalancedTask *task)
{
    SandboxUse use;
    task->active.cores = sandbox_use(&task->control, &use) ? use.cores : 1;
    task->active.memory_bytes = task->evicted ? 0 : use.memory_bytes;
}

static Party copy_party(Arena *arena, Party party)
{
    return (Party){arena_printf(arena, "%s", party.owner),
                   arena_printf(arena, "%s", party.subject)};
}

static void evict(Balancer *balancer, BalancedTask *task)
{
    assert(!task->evicted);
    Arena *arena = &balancer->eviction_arena;
    Eviction eviction = {task->active, clock_steady_ms(), .waits = true};
    eviction.task.party = copy_party(arena, task->active.party);
    LIST_PUSH(arena, &balancer->evictions, eviction);
    task->evicted = true;
    task->active.memory_bytes = 0;
    eventfd_write(task->stop, 1);
    metrics_add(&balancer->server->metrics, METRIC_TASKS_EVICTED, 1);
    log_write("warning", "memory is short, so a task goes back to the queue",
              json_pack("{ss}", "owner", task->active.party.owner));
}

static void forget_eviction(Balancer *balancer, size_t index)
{
    balancer->evictions.items[index] = balancer->evictions.items[--balancer->evictions.count];
    if (balancer->evictions.count)
        return;
    arena_rewind(&balancer->eviction_arena, (ArenaMark){0});
    balancer->evictions.items = NULL;
    balancer->evictions.capacity = 0;
}

/* A node without tasks has all its memory back, and nobody need wait. */
static void age_evictions(Balancer *balancer)
{
    for (size_t i = balancer->evictions.count; i--;) {
        Eviction *eviction = &balancer->evictions.items[i];
        int64_t age_ms = clock_steady_ms() - eviction->time_ms;
        if (eviction->waits && (age_ms >= EVICTION_WAIT_MS || !balancer->tasks.count)) {
            eviction->waits = false;
            watchers_wake(catalog_watchers(balancer->server->store.catalog), TOPIC_QUEUE);
        }
        if (age_ms >= EVICTION_MEMORY_MS)
            forget_eviction(balancer, i);
    }
}

static void inherit_age(Balancer *balancer, ActiveTask *task)
{
    for (size_t i = 0; i < balancer->evictions.count; i++) {
        const ActiveTask *evicted = &balancer->evictions.items[i].task;
        if (evicted->user_key == task->user_key && evicted->is_long == task->is_long) {
            task->number = evicted->number;
            forget_eviction(balancer, i);
            return;
        }
    }
}

static void balance(Balancer *balancer)
{
    for (size_t i = 0; i < balancer->tasks.count; i++)
        measure(task_at(balancer, i));
    for (ActiveTask *task; (task = fairness_pick_eviction(&balancer->capacity, balancer->tasks));)
        evict(balancer, (BalancedTask *)task);
    fairness_share_cores(&balancer->history, &balancer->capacity, balancer->tasks);
    int64_t paused = 0;
    for (size_t i = 0; i < balancer->tasks.count; i++) {
        sandbox_pause(&task_at(balancer, i)->control, balancer->tasks.items[i]->paused);
        paused += balancer->tasks.items[i]->paused;
    }
    metrics_set(&balancer->server->metrics, METRIC_TASKS_PAUSED, paused);
}

static void await_round(Balancer *balancer)
{
    if (!balancer->tasks.count) {
        pthread_cond_wait(&balancer->changed, &balancer->mutex);
        return;
    }
    int64_t until_ms = clock_steady_ms() + ROUND_MS;
    struct timespec until = {until_ms / SECOND_MS, until_ms % SECOND_MS * 1000000};
    pthread_cond_clockwait(&balancer->changed, &balancer->mutex, CLOCK_MONOTONIC, &until);
}

static void *balancer_main(void *context)
{
    Balancer *balancer = context;
    pthread_mutex_lock(&balancer->mutex);
    while (!balancer->stops) {
        charge(balancer);
        age_evictions(balancer);
        balance(balancer);
        await_round(balancer);
    }
    pthread_mutex_unlock(&balancer->mutex);
    return NULL;
}

bool balancer_start(Arena *arena, Server *server, Balancer **out, Error *err)
{
    Balancer *balancer = NEW(arena, Balancer, 1);
    *balancer = (Balancer){
        .server = server,
        .capacity = {server->config->jobs, host_cores(), server->config->all_tasks_memory_bytes},
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .charged_until_ms = clock_steady_ms()};
    LIST_RESERVE(arena, &balancer->tasks, balancer_slot_count(balancer));
    if ((errno = pthread_create(&balancer->thread, NULL, balancer_main, balancer)))
        return error_from_errno(err, "cannot start a thread");
    *out = balancer;
    return true;
}

void balancer_stop(Balancer *balancer)
{
    if (!balancer)
        return;
    pthread_mutex_lock(&balancer->mutex);
    assert(!balancer->tasks.count);
    balancer->stops = true;
    pthread_cond_signal(&balancer->changed);
    pthread_mutex_unlock(&balancer->mutex);
    pthread_join(balancer->thread, NULL);
    arena_destroy(&balancer->eviction_arena);
}

size_t balancer_slot_count(const Balancer *balancer)
{
    return fairness_slot_count(&balancer->capacity);
}

void balancer_admit(Balancer *balancer, Arena *arena, bool may_overbook, ClaimRequest *request)
{
    pthread_mutex_lock(&balancer->mutex);
    fairness_admit(arena, &balancer->capacity, balancer->tasks, may_overbook, request);
    for (size_t i = 0; i < balancer->evictions.count; i++) {
        const Eviction *eviction = &balancer->evictions.items[i];
        PartyList *barred = eviction->task.is_long ? &request->no_long : &request->no_quick;
        if (eviction->waits)
            LIST_PUSH(arena, barred, copy_party(arena, eviction->task.party));
    }
    pthread_mutex_unlock(&balancer->mutex);
}

void balancer_add(Balancer *balancer, BalancedTask *task, const Task *claimed)
{
    pthread_mutex_lock(&balancer->mutex);
    assert(balancer->tasks.count < balancer_slot_count(balancer));
    charge(balancer);
    task->active = fairness_task(claimed->party, claimed->claims, claimed->is_long);
    inherit_age(balancer, &task->active);
    task->control = SANDBOX_CONTROL;
    task->evicted = false;
    balancer->tasks.items[balancer->tasks.count++] = &task->active;
    balance(balancer);
    if (balancer->tasks.count == 1)
        pthread_cond_signal(&balancer->changed);
    pthread_mutex_unlock(&balancer->mutex);
}

void balancer_remove(Balancer *balancer, BalancedTask *task)
{
    pthread_mutex_lock(&balancer->mutex);
    charge(balancer);
    size_t at = 0;
    while (at < balancer->tasks.count && task_at(balancer, at) != task)
        at++;
    assert(at < balancer->tasks.count);
    balancer->tasks.items[at] = balancer->tasks.items[--balancer->tasks.count];
    pthread_mutex_unlock(&balancer->mutex);
}
