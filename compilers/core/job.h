/* What one run of one stage carries with it: options, memory, threads, and where its events go.
 * Only the thread that owns the job reports, never a work item, so events keep one order. */
#pragma once
#include "compilers/core/geometry/pool.h"
#include "contract/event.h"
#include "contract/options.h"

/* Borrows the event. */
typedef void EventSink(void *context, const json_t *event);

typedef struct {
    const char *stage; /* "cleave", "umbra" and so on */
    const Options *options;
    Arena *arena; /* holds the stage's outputs, and whatever it leaves behind */
    Pool *pool;
    EventSink *sink; /* may be NULL */
    void *sink_context;
    /* May be NULL. Unlike the sink it is called from any thread, and often. Only Radiance's steps
     * ask it; a whole stage is cancelled by ending its process. */
    bool (*is_cancelled)(void *context);
    void *cancel_context;
} Job;

void job_log(Job *job, const char *format, ...) PRINTF_LIKE(2, 3);
void job_progress(Job *job, uint64_t done, uint64_t total);
void job_diagnose(Job *job, const Diagnostic *diagnostic);

/* A warning that has no place in the source. `position` (x y z) may be NULL. */
void job_warn(Job *job, const char *code, const double *position, const char *hint,
              const char *format, ...) PRINTF_LIKE(5, 6);

/* parallel_for, with a progress event every tenth of a second.
 * The items are `first` to `first + count` of the stage's `total`. */
void job_parallel_for(Job *job, size_t count, WorkItem *item, void *context, uint64_t first,
                      uint64_t total);
