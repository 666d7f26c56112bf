/* The queue of tasks, and the cache of their results.
 *
 *     waiting ─→ ready ⇄ running ─→ succeeded | failed | cancelled
 *        └─────────┴─→ skipped
 */
#pragma once
#include "storage/catalog.h"

/* Woken when a task may have become claimable. */
#define TOPIC_QUEUE "queue"

/* What running a task gave. */
typedef struct {
    const char *outputs;     /* a tree */
    const char *diagnostics; /* a JSON array */
    const char *failure;     /* JSON, or NULL */
} TaskResult;

typedef struct {
    const char *build;
    int64_t position; /* unique in its build, and after all that it needs */
    const char *id, *stage;
    const char *spec; /* JSON: the task as a plan has it */
    const char *status;
    bool quick;     /* runs without a slot for long tasks */
    bool deferred;  /* is not in the cache, and waits for such a slot */
    int64_t claims; /* tells a worker whether the task is still its own */
    int64_t interruptions;
    const char *outputs, *diagnostics; /* as in TaskResult; NULL until it ends */
    bool cached;
    int64_t wall_ms, cpu_ms, peak_rss_kb;
} Task;

typedef LIST(Task) TaskList;

/* Adds it as waiting. `needs` are positions. */
void tasks_insert(Transaction *tx, const Task *task, IndexList needs);

/* Stores everything from `status` on. */
void tasks_update(Transaction *tx, const Task *task);

/* Readies the waiting tasks of a build whose needs have all succeeded. */
void tasks_promote(Transaction *tx, const char *build);

bool tasks_find(Transaction *tx, const char *build, int64_t position, Task *out);
TaskList tasks_of_build(Transaction *tx, const char *build);
TaskList tasks_running(Transaction *tx);
int64_t tasks_count_ready(Transaction *tx);

/* The output trees of the tasks that it needs. */
TextList tasks_needed_outputs(Transaction *tx, const Task *task);

/* Whether any of the build's tasks is waiting, ready or running. */
bool tasks_remain(Transaction *tx, const char *build);

typedef struct {
    bool deferred;   /* a slot for a long task is free */
    bool new_builds; /* queued builds may start */
} Appetite;

/* Marks the task that is due as running. Turns go to the owner with the fewest running tasks, then
 * to the one served longest ago; in the same way among its subjects; then to a quick task, and then
 * to the oldest build. */
bool tasks_claim(Transaction *tx, Appetite appetite, Task *out);

/* A hit counts as a use. */
bool cache_find(Transaction *tx, const char *owner, const char *key, TaskResult *out);
void cache_put(Transaction *tx, const char *owner, const char *key, const TaskResult *result);

/* Drops the entries that gave a build its files, and the one with `key`. */
void cache_forget(Transaction *tx, const char *owner, const char *build, const char *key);
