#include "server/scheduler.h"

#include "base/text.h"
#include "server/balancer.h"
#include "server/log.h"
#include "server/reclaim.h"
#include "server/work.h"
#include "storage/clock.h"
#include "storage/disk.h"
#include "storage/nodes.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    RETRY_MS = 1000,
    CONTENDED_MS = 5,
    IDLE_MS = 30,
    MOST_BACKOFF_MS = 1000,
    OVERBOOK_DELAY_MS = 10, /* about two claims over a network */
    FIRST_BUILD_SLOTS = 64, /* see ClaimRequest; it bounds what a claim must rank */
};

typedef struct {
    Server *server;
    Arena arena; /* holds the task */
    Task task;
    BalancedTask balanced; /* its `stop` is also for a task that is no longer ours */
    bool taken;            /* until the dispatcher has joined its thread */
    atomic_bool done;
    pthread_t thread;
} Slot;

struct Scheduler {
    Server *server;
    Balancer *balancer;
    Slot *slots;
    size_t slot_count;
    int64_t busy, long_running, claim_count;
    Claim last_claim;
    int64_t overbook_at_ms; /* when other nodes have had their chance; 0 unless we wait for that */
    bool must_audit;
    Watch queue, own; /* the second has the node's topic */
    int drained;
    pthread_t dispatcher;
};

static void *run_slot(void *context)
{
    Slot *slot = context;
    work_on(slot->server, slot->task, slot->balanced.stop, &slot->balanced.control);
    atomic_store(&slot->done, true);
    watchers_wake(catalog_watchers(slot->server->store.catalog), TOPIC_QUEUE);
    return NULL;
}

static void free_slots(Scheduler *scheduler, bool wait)
{
    for (Slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->slot_count; slot++) {
        if (!slot->taken || (!wait && !atomic_load(&slot->done)))
            continue;
        pthread_join(slot->thread, NULL);
        balancer_remove(scheduler->balancer, &slot->balanced);
        arena_destroy(&slot->arena);
        slot->taken = false;
        scheduler->busy--;
        scheduler->long_running -= slot->task.is_long;
    }
    assert(0 <= scheduler->long_running && scheduler->long_running <= scheduler->busy);
}

static bool is_at_work_on(const Slot *slot, const Task *task)
{
    return slot->taken && text_equal(slot->task.build, task->build)
           && slot->task.position == task->position && slot->task.claims == task->claims;
}

/* Makes the slots agree with the catalog. It stops tasks that were cancelled or given to another
 * node, and hands back those of a claim whose answer was lost. */
static bool audit(Scheduler *scheduler, Arena *arena, Error *err)
{
    Catalog *catalog = scheduler->server->store.catalog;
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, arena);
    TaskList ours = tasks_of_node(tx, scheduler->server->node);
    bool ok = catalog_commit(tx, err), *at_work = NEW(arena, bool, ours.count);
    for (Slot *slot = scheduler->slots; ok && slot < scheduler->slots + scheduler->slot_count;
         slot++) {
        size_t i = 0;
        while (i < ours.count && !is_at_work_on(slot, &ours.items[i]))
            i++;
        if (i < ours.count)
            at_work[i] = true;
        else if (slot->taken)
            eventfd_write(slot->balanced.stop, 1);
    }
    for (size_t i = 0; ok && i < ours.count; i++) {
        if (at_work[i])
            continue;
        tx = catalog_begin(catalog, CATALOG_WRITE, arena);
        if (lifecycle_still_claimed(tx, &ours.items[i], &(Build){0}))
            lifecycle_release(tx, &ours.items[i]);
        ok = catalog_commit(tx, err);
    }
    return ok;
}

static bool audit_if_due(Scheduler *scheduler, Error *err)
{
    Arena arena = {0};
    scheduler->must_audit = scheduler->must_audit && !audit(scheduler, &arena, err);
    arena_destroy(&arena);
    return !scheduler->must_audit;
}

static ClaimRequest next_request(Scheduler *scheduler, Arena *arena, bool may_overbook)
{
    const Server *server = scheduler->server;
    bool draining = atomic_load(&server->draining);
    bool takes = !draining || (server->role != ROLE_API && !atomic_load(&server->census.heirs));
    ClaimRequest request = {
        .node = server->node,
        .number = ++scheduler->claim_count,
        .compiler = takes && server->role != ROLE_API ? server->compiler.identity : NULL,
        .seals = takes && server->role != ROLE_WORKER,
        .new_builds = !draining,
        /* More would only be running in name, waiting for the same few jobs. */
        .owner_slots = 2 * atomic_load(&server->census.jobs),
        .first_build_slots = FIRST_BUILD_SLOTS};
    balancer_admit(scheduler->balancer, arena, may_overbook, &request);
    return request;
}

static bool start_slot(Scheduler *scheduler, Slot *slot, Error *err)
{
    eventfd_read(slot->balanced.stop, &(eventfd_t){0});
    atomic_store(&slot->done, false);
    balancer_add(scheduler->balancer, &slot->balanced, &slot->task);
    while ((errno = pthread_create(&slot->thread, NULL, run_slot, slot))) {
        error_from_errno(err, "cannot start a thread");
        log_failure("a task waits", err, NULL);
        if (server_stops_within(scheduler->server, RETRY_MS)) {
            balancer_remove(scheduler->balancer, &slot->balanced);
            return false;
        }
    }
    slot->taken = true;
    scheduler->busy++;
    scheduler->long_running += slot->task.is_long;
    return true;
}

/* Leaves the slot empty if no task is due. */
static bool fill_slot(Scheduler *scheduler, Slot *slot, bool may_overbook, Error *err)
{
    assert(!slot->taken);
    Server *server = scheduler->server;
    ClaimRequest request = next_request(scheduler, &slot->arena, may_overbook);
    int64_t start_ms = clock_steady_ms();
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, &slot->arena);
    scheduler->last_claim = lifecycle_claim(tx, &request, &slot->task);
    bool ok = catalog_commit(tx, err);
    scheduler->must_audit |= !ok;
    bool claimed = ok && scheduler->last_claim >= CLAIM_TASK;
    metrics_add(&server->metrics, claimed ? METRIC_CLAIMS_TAKEN : METRIC_CLAIMS_IN_VAIN, 1);
    if (!claimed) {
        arena_rewind(&slot->arena, (ArenaMark){0});
        return ok;
    }
    assert(request.long_tasks || !slot->task.is_long);
    metrics_add(&server->metrics, METRIC_CLAIM_MS, clock_steady_ms() - start_ms);
    return start_slot(scheduler, slot, err);
}

/* The most that a worker backs off: a millisecond for each other one. */
static int64_t most_backoff_ms(const Scheduler *scheduler)
{
    int64_t others = atomic_load(&scheduler->server->census.workers) - 1;
    return others < 0 ? 0 : others < MOST_BACKOFF_MS ? others : MOST_BACKOFF_MS;
}

/* A long task is better off on a worker with a free job, so a full one waits for those first. */
static void delay_overbooking(Scheduler *scheduler)
{
    if (!scheduler->overbook_at_ms && scheduler->long_running >= scheduler->server->config->jobs)
        scheduler->overbook_at_ms =
            clock_steady_ms() + most_backoff_ms(scheduler) + OVERBOOK_DELAY_MS;
}

static bool is_overbooking_due(Scheduler *scheduler)
{
    bool is_due = scheduler->overbook_at_ms && scheduler->overbook_at_ms <= clock_steady_ms();
    if (is_due)
        scheduler->overbook_at_ms = 0;
    return is_due || !most_backoff_ms(scheduler);
}

static bool fill_slots(Scheduler *scheduler, bool may_overbook, Error *err)
{
    /* Uploads stop at the floor. Accepted builds may use half of what that leaves. */
    Server *server = scheduler->server;
    reclaim_disk(server, 0);
    if (disk_free_bytes(server->store.folder) < (uint64_t)server->config->min_free_disk_bytes / 2)
        return error_set(err, ERROR_SERVER, "disk_full", "%s is nearly full", server->store.folder);
    if (!blobs_check(server->store.blobs, false, err))
        return false;
    for (Slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->slot_count; slot++) {
        if (slot->taken)
            continue;
        if (!fill_slot(scheduler, slot, may_overbook, err))
            return false;
        if (!slot->taken)
            break;
    }
    return true;
}

/* Every new task wakes every idle worker, and all but one then ask in vain. Backing off after
 * that, the longer the more they are, keeps such claims near two a millisecond in all. */
static void back_off(const Scheduler *scheduler)
{
    int64_t most_ms = most_backoff_ms(scheduler);
    if (scheduler->last_claim < CLAIM_TASK && most_ms)
        server_stops_within(scheduler->server, randombytes_uniform((uint32_t)most_ms));
}

/* When to claim again even if nothing wakes us; -1 for never. */
static int retry_wait_ms(const Scheduler *scheduler, bool has_failed)
{
    if (has_failed)
        return -1;
    if (scheduler->last_claim == CLAIM_CONTENDED)
        return CONTENDED_MS;
    int64_t left_ms = scheduler->overbook_at_ms - clock_steady_ms();
    return !scheduler->overbook_at_ms ? -1 : left_ms > 0 ? (int)left_ms : 0;
}

/* Returns whether the server stops. An idle moment is the time to make ready for the next build. */
static bool await_work(Scheduler *scheduler, bool has_failed)
{
    Server *server = scheduler->server;
    struct pollfd waits[] = {{scheduler->queue.descriptor, POLLIN},
                             {scheduler->own.descriptor, POLLIN},
                             {server->stopping, POLLIN}};
    back_off(scheduler);
    int retry_ms = retry_wait_ms(scheduler, has_failed);
    if (!poll(waits, COUNT_OF(waits), retry_ms >= 0 ? retry_ms : IDLE_MS) && retry_ms < 0) {
        if (server->role != ROLE_API)
            sandbox_stock_up(server->compiler.sandbox);
        poll(waits, COUNT_OF(waits), has_failed ? RETRY_MS : -1);
    }
    if (waits[1].revents) {
        watch_clear(&scheduler->own);
        scheduler->must_audit = true;
    }
    return waits[2].revents;
}

static void *dispatch(void *context)
{
    Scheduler *scheduler = context;
    for (bool was_ok = true, stops = false; !stops;) {
        watch_clear(&scheduler->queue);
        free_slots(scheduler, false);
        Error err;
        bool may_overbook = is_overbooking_due(scheduler);
        bool ok = audit_if_due(scheduler, &err) && fill_slots(scheduler, may_overbook, &err);
        if (!may_overbook)
            delay_overbooking(scheduler);
        if (!ok && was_ok)
            log_failure("cannot start tasks; trying every second", &err, NULL);
        was_ok = ok;
        if (!scheduler->busy && scheduler->last_claim != CLAIM_CONTENDED
            && atomic_load(&scheduler->server->draining))
            eventfd_write(scheduler->drained, 1);
        stops = await_work(scheduler, !ok);
    }
    free_slots(scheduler, true);
    return NULL;
}

static void release(Scheduler *scheduler)
{
    balancer_stop(scheduler->balancer);
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        arena_destroy(&scheduler->slots[i].arena);
        if (scheduler->slots[i].balanced.stop >= 0)
            close(scheduler->slots[i].balanced.stop);
    }
    watch_close(&scheduler->own);
    watch_close(&scheduler->queue);
    if (scheduler->drained >= 0)
        close(scheduler->drained);
}

bool scheduler_start(Arena *arena, Server *server, Scheduler **out, Error *err)
{
    Scheduler *scheduler = NEW(arena, Scheduler, 1);
    scheduler->server = server;
    if (!balancer_start(arena, server, &scheduler->balancer, err))
        return false;
    scheduler->slot_count = balancer_slot_count(scheduler->balancer);
    scheduler->slots = NEW(arena, Slot, scheduler->slot_count);
    scheduler->drained = eventfd(0, EFD_CLOEXEC);
    bool ok = scheduler->drained >= 0;
    for (Slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->slot_count; slot++) {
        slot->server = server;
        slot->balanced.stop = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        ok = ok && slot->balanced.stop >= 0;
    }
    Watchers *watchers = catalog_watchers(server->store.catalog);
    if (!ok || !watch_open(watchers, TOPIC_QUEUE, &scheduler->queue, err)
        || !watch_open(watchers, nodes_topic(arena, server->node), &scheduler->own, err)
        || (errno = pthread_create(&scheduler->dispatcher, NULL, dispatch, scheduler))) {
        error_from_errno(err, "cannot start the scheduler");
        release(scheduler);
        return false;
    }
    *out = scheduler;
    return true;
}

int scheduler_drain(Scheduler *scheduler)
{
    watchers_wake(catalog_watchers(scheduler->server->store.catalog), TOPIC_QUEUE);
    return scheduler->drained;
}

void scheduler_join(Scheduler *scheduler)
{
    if (!scheduler)
        return;
    pthread_join(scheduler->dispatcher, NULL);
    release(scheduler);
}
