#include "server/scheduler.h"

#include "server/log.h"
#include "server/work.h"
#include "storage/disk.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { QUICK_THREADS = 2, RETRY_MS = 1000, LULL_MS = 30 };

typedef struct {
    Server *server;
    Arena arena; /* holds the task */
    Task task;
    bool may_run, is_long;
    bool taken; /* until the dispatcher has joined its thread */
    atomic_bool done;
    pthread_t thread;
} Slot;

struct Scheduler {
    Server *server;
    Slot *slots;
    size_t slot_count;
    int64_t busy, long_running;
    Watch queue;
    int drained;
    pthread_t dispatcher;
};

static void *run_slot(void *context)
{
    Slot *slot = context;
    work_on(slot->server, slot->task, slot->may_run);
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
        arena_destroy(&slot->arena);
        slot->taken = false;
        scheduler->busy--;
        scheduler->long_running -= slot->is_long;
    }
}

/* Leaves the slot empty if no task is due. */
static bool fill_slot(Scheduler *scheduler, Slot *slot, Error *err)
{
    Server *server = scheduler->server;
    Appetite appetite = {.deferred = scheduler->long_running < server->config->jobs,
                         .new_builds = !atomic_load(&server->draining)};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, &slot->arena);
    bool claimed = lifecycle_claim(tx, appetite, &slot->task);
    bool ok = catalog_commit(tx, err);
    if (!ok || !claimed) {
        arena_rewind(&slot->arena, (ArenaMark){0});
        return ok;
    }
    slot->is_long = !slot->task.quick && appetite.deferred;
    slot->may_run = slot->task.quick || slot->is_long;
    atomic_store(&slot->done, false);
    while ((errno = pthread_create(&slot->thread, NULL, run_slot, slot))) {
        error_from_errno(err, "cannot start a thread");
        log_failure("a task waits", err, NULL);
        if (server_stops_within(server, RETRY_MS))
            return false;
    }
    slot->taken = true;
    scheduler->busy++;
    scheduler->long_running += slot->is_long;
    return true;
}

static bool fill_slots(Scheduler *scheduler, Error *err)
{
    /* Uploads stop at the floor. Accepted builds may use half of what that leaves. */
    const Server *server = scheduler->server;
    if (disk_free_bytes(server->store.folder) < (uint64_t)server->config->min_free_disk_bytes / 2)
        return error_set(err, ERROR_SERVER, "disk_full", "%s is nearly full", server->store.folder);
    for (Slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->slot_count; slot++) {
        if (slot->taken)
            continue;
        if (!fill_slot(scheduler, slot, err))
            return false;
        if (!slot->taken)
            break;
    }
    return true;
}

/* Returns whether the server stops. A lull is the time to make ready for the next build. */
static bool await_work(Scheduler *scheduler, int timeout_ms)
{
    struct pollfd waits[] = {{scheduler->queue.descriptor, POLLIN},
                             {scheduler->server->stopping, POLLIN}};
    if (!poll(waits, COUNT_OF(waits), LULL_MS)) {
        sandbox_stock_up(scheduler->server->compiler.sandbox);
        poll(waits, COUNT_OF(waits), timeout_ms);
    }
    return waits[1].revents;
}

static void *dispatch(void *context)
{
    Scheduler *scheduler = context;
    for (bool was_ok = true, stops = false; !stops;) {
        watch_clear(&scheduler->queue);
        free_slots(scheduler, false);
        Error err;
        bool ok = fill_slots(scheduler, &err);
        if (!ok && was_ok)
            log_failure("cannot start tasks; trying every second", &err, NULL);
        was_ok = ok;
        if (!scheduler->busy && atomic_load(&scheduler->server->draining))
            eventfd_write(scheduler->drained, 1);
        stops = await_work(scheduler, ok ? -1 : RETRY_MS);
    }
    free_slots(scheduler, true);
    return NULL;
}

static void release(Scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->slot_count; i++)
        arena_destroy(&scheduler->slots[i].arena);
    watch_close(&scheduler->queue);
    if (scheduler->drained >= 0)
        close(scheduler->drained);
}

bool scheduler_start(Arena *arena, Server *server, Scheduler **out, Error *err)
{
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_DURABLE, arena);
    lifecycle_recover(tx);
    if (!catalog_commit(tx, err))
        return false;

    Scheduler *scheduler = NEW(arena, Scheduler, 1);
    scheduler->server = server;
    scheduler->slot_count = (size_t)server->config->jobs + QUICK_THREADS;
    scheduler->slots = NEW(arena, Slot, scheduler->slot_count);
    for (size_t i = 0; i < scheduler->slot_count; i++)
        scheduler->slots[i].server = server;
    scheduler->drained = eventfd(0, EFD_CLOEXEC);
    if (scheduler->drained < 0
        || !watch_open(catalog_watchers(server->store.catalog), TOPIC_QUEUE, &scheduler->queue, err)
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
    atomic_store(&scheduler->server->draining, true);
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
