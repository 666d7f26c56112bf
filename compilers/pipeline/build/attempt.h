/* One planned task, run in this process or taken from the cache. */
#pragma once
#include "compilers/pipeline/build/cache.h"

typedef struct {
    /* Given. */
    const GraphTask *planned;
    Job job; /* its pool, threads, and the sink; with no sink, the events are kept */
    const Places *places;
    const TaskFiles *files; /* of the earlier tasks */
    const Cache *cache;     /* NULL: outputs stay in memory */
    const json_t *digests;

    Arena arena;
    json_t *events;
    CacheEntry entry;
    TaskFiles outputs;
    bool ok, is_cached;
    json_int_t wall_ms;
    Error err;
} Attempt;

/* A task sees only the options and files that the plan gives it, as it does in the service. Safe on
 * any thread for a stage that is `side_by_side`. */
void attempt_run(Attempt *attempt);
