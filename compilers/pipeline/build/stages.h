/* Every kind of task, by the name that a plan gives it. */
#pragma once
#include "compilers/pipeline/task/task.h"

typedef struct {
    const char *name;
    bool (*run)(Task *task, Error *err);
    unsigned read_by; /* which options it reads */
    bool rays;
    /* It keeps nothing in the pool's results, so that several can run at once in one process. */
    bool side_by_side;
} Stage;

/* NULL if there is none. */
const Stage *stage_named(const char *name);

/* Runs the job's stage, and writes its outputs into `out` if it has one.
 * A failure has been sent as a diagnostic, so `err->reported` is set.
 * With the parameter `findings` the task also writes STAGE.findings, the severity of each code
 * that it reported. That holds no lines, so an edit elsewhere in the map spoils no cache. */
bool task_run(Task *task, Error *err);
