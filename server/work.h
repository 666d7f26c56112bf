/* One attempt at one claimed task. work.c has its steps, and calls on the others here. */
#pragma once
#include "server/cpu_quota.h"
#include "server/lifecycle.h"
#include "server/server.h"

/* Runs the task, or takes it from the cache, and records its end. A long task that was given a
 * quick slot, and is not in the cache, goes back to the queue as deferred. Any goes back when the
 * server stops, when an outage keeps it from starting, or when `stop` turns readable while it is
 * still ours. */
void work_on(Server *server, Task task, int stop, SandboxControl *control);

/* The wall time that a `check` or a `fast` build has for all its tasks. */
typedef struct {
    const char *quality; /* NULL for a build without such a limit */
    int64_t most_ms, left_ms;
} BuildTime;

/* A whole folder of the build, which the task reads from a shared checkout. */
typedef struct {
    const char *name, *tree;
} Share;

typedef struct {
    Arena *arena;
    Server *server;
    Task task;
    Build build;
    json_t *spec;
    int stop;
    SandboxControl *control;
    bool hands_back; /* the task goes back to the queue, and its outcome is dropped */
    bool met_outage;
    int64_t store_away_since_ms; /* by the steady clock; 0 if it never was */

    const char *task_json;
    Tree files; /* its inputs outside of the shares */
    LIST(Share) shares;
    Hash cache_key;

    BuildTime build_time;
    CpuQuota cpu_quota;
    int64_t recorded_cpu_ms; /* the part of the task's that is in its party's usage already */
    Error overrun;           /* set once either is used up */

    const char *folder; /* where it ran, or NULL */
    Outcome outcome;
    bool is_short_of_room; /* so room_judge must look */
} Work;

/* If `cause` is an outage, waits a moment and returns whether to try again. */
bool work_outlasts(Work *work, const Error *cause);

/* Fills in the task's description, its inputs and its cache key. */
void inputs_resolve(Transaction *tx, Work *work);

/* Runs the program, streams its events and stores its outputs. What the program does wrong is the
 * outcome's failure; this fails only for faults of our own. */
bool execute_task(Work *work, Error *err);

/* Stores what the task has left in `folder`, as far as its contract names it. */
bool outputs_store(Work *work, const char *folder, Error *err);

/* Signs the outputs that are artifacts, and reads the output of `plan`. */
bool outputs_interpret(Work *work, Error *err);

/* Makes room for `bytes` of outputs that are about to be stored, or fills in `refusal`. */
bool room_for_outputs(Work *work, uint64_t bytes, Error *refusal, Error *err);

/* The first makes room for what the build is to keep of the outcome. The second opens the
 * transaction that records it, and fails it as "quota_storage" if that does not fit. */
void room_make(Work *work);
void room_judge(Transaction *tx, Work *work);

/* For a build that has ended: what only its tasks needed may now be evicted. */
void room_fit_cache(const Work *work);

/* Does the task `seal`: stores and signs report.json and manifest.json. */
bool seal_build(Work *work, Error *err);
