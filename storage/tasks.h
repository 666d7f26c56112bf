/* The queue of tasks.
 *
 *     waiting ─→ ready ⇄ running ─→ succeeded | failed | cancelled
 *        └─────────┴─→ skipped
 */
#pragma once
#include "storage/catalog.h"

/* Woken when a task may have become claimable. */
#define TOPIC_QUEUE TOPIC_FOR_WORKERS "queue"

/* server/lifecycle.h says what these tasks are. */
enum { POSITION_UNPACK, POSITION_PLAN, POSITION_GRAPH, POSITION_SEAL = 1 << 30 };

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
    int64_t claims; /* its last claim's number, which with `node` tells whose it is */
    const char *node;
    int64_t reports; /* the batches of events that this claim has stored */
    int64_t interruptions;
    const char *outputs, *diagnostics; /* as in TaskResult; NULL until it ends */
    bool cached;
    int64_t wall_ms, cpu_ms, peak_rss_kb; /* its wall time leaves out pauses */

    /* These two are not stored, and only claims_take fills them in. */
    Party party;
    bool is_long; /* it was given a slot for a long task */
} Task;

typedef LIST(Task) TaskList;

/* Adds it as waiting. `needs` are positions. */
void tasks_insert(Transaction *tx, const Task *task, IndexList needs);

/* Stores everything from `status` to `peak_rss_kb`. */
void tasks_update(Transaction *tx, const Task *task);

/* Readies the waiting tasks of a build whose needs have all succeeded. */
void tasks_promote(Transaction *tx, const char *build);

bool tasks_find(Transaction *tx, const char *build, int64_t position, Task *out);
TaskList tasks_of_build(Transaction *tx, const char *build);
TaskList tasks_of_node(Transaction *tx, const char *node); /* that are running */

/* Those that run on a node that was given up. */
TaskList tasks_abandoned(Transaction *tx);

int64_t tasks_count_ready(Transaction *tx);
int64_t tasks_count_running(Transaction *tx);

/* Those from POSITION_GRAPH on. */
void tasks_delete_planned(Transaction *tx, const char *build);

/* The output trees of the tasks that it needs. */
TextList tasks_needed_outputs(Transaction *tx, const Task *task);

/* The sum over those of the build's tasks that have succeeded. */
int64_t tasks_wall_ms(Transaction *tx, const char *build);

/* About what tasks_of_build reads. */
int64_t tasks_text_bytes(Transaction *tx, const char *build);

/* Whether any of the build's tasks is waiting, ready or running. */
bool tasks_remain(Transaction *tx, const char *build);
