/* The thread pool under all stages. Only this module sees pthreads.
 *
 * Output must not depend on the thread count: a work item writes only its own slot, seeds any
 * randomness from its index, and leaves sums to be taken in index order afterwards. */
#pragma once
#include "base/arena.h"

typedef struct Pool Pool;

typedef struct {
    unsigned index; /* the calling thread is 0 */
    Arena *scratch; /* rewound after each item */
    Arena *results; /* lasts until pool_release_results */
} Worker;

typedef void WorkItem(void *context, size_t index, Worker *worker);

/* `threads` 0 means one for each core that we may use. Arenas fail the way `model` does. If the
 * system refuses a thread, the pool is just smaller. */
Pool *pool_create(Arena *model, unsigned threads);
void pool_destroy(Pool *pool);

/* Runs items 0 to count - 1, starting them in order, and returns when all are done. Item 0 runs on
 * the calling thread. An item may call this in turn; apart from that, one thread calls it at a
 * time. */
void parallel_for(Pool *pool, size_t count, WorkItem *item, void *context);

typedef void WorkStep(void *context, Worker *worker);

/* Runs two different steps side by side, the first on the calling thread. */
void parallel_pair(Pool *pool, WorkStep *first, WorkStep *second, void *context);

/* An arena for each worker, for what items make that has a lifetime of its own: unlike `results`,
 * no other stage on the same pool frees it. */
typedef struct WorkerArenas WorkerArenas;

/* The handle lives in `arena`. Clear it before that goes. */
WorkerArenas *worker_arenas_create(Arena *arena, const Pool *pool);
Arena *worker_arena(WorkerArenas *arenas, const Worker *worker);

/* Frees all that was taken. They can be used again. */
void worker_arenas_clear(WorkerArenas *arenas);

/* Frees every worker's `results`. A stage calls it when it has written its output. */
void pool_release_results(Pool *pool);
