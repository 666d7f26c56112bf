#include "compilers/core/geometry/pool.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    CACHE_LINE_BYTES = 64,
    /* Trees are walked by recursion, and their depth is the map's to choose. */
    STACK_BYTES = 8 << 20,
    /* Small enough that the last batches even out, large enough that claiming one costs little. */
    BATCHES_PER_THREAD = 1024,
};

/* One call of parallel_for, on its caller's stack. */
typedef struct Loop Loop;
struct Loop {
    WorkItem *item;
    void *context;
    size_t count, batch;
    const Loop *outer; /* whose item made the call */
    Loop *younger;
    unsigned helpers;
    char padding[CACHE_LINE_BYTES];
    atomic_size_t next;
};

typedef struct {
    Pool *pool;
    pthread_t thread;
    Worker worker;
    Arena scratch, results;
    const Loop *inside;
    char padding[2 * CACHE_LINE_BYTES]; /* keeps neighbours' arenas off each other's lines */
} Member;

struct Pool {
    Member *members;
    unsigned size;
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a loop has opened, or lost its last helper */
    Loop *oldest;
    bool closing;
};

/* Runs the batch that starts at `first`, and then whatever else it can claim. */
static void work(Member *member, Loop *loop, size_t first)
{
    const Loop *before = member->inside;
    ArenaMark mark = arena_mark(&member->scratch);
    member->inside = loop;
    for (; first < loop->count; first = atomic_fetch_add(&loop->next, loop->batch)) {
        for (size_t i = first; i < first + loop->batch && i < loop->count; i++) {
            loop->item(loop->context, i, &member->worker);
            arena_rewind(&member->scratch, mark);
        }
    }
    member->inside = before;
}

static bool is_within(const Loop *loop, const Loop *outer)
{
    while (loop && loop != outer)
        loop = loop->outer;
    return loop == outer;
}

/* With the lock held, does some work or sleeps. The oldest loop has the largest items. A thread
 * that waits for `awaited` takes only work that stands in its way, so it is free when that ends. */
static void help(Member *member, const Loop *awaited)
{
    Pool *pool = member->pool;
    Loop *loop = pool->oldest;
    while (loop && (atomic_load(&loop->next) >= loop->count || !is_within(loop, awaited)))
        loop = loop->younger;
    if (!loop) {
        pthread_cond_wait(&pool->changed, &pool->lock);
        return;
    }
    loop->helpers++;
    pthread_mutex_unlock(&pool->lock);
    work(member, loop, atomic_fetch_add(&loop->next, loop->batch));
    pthread_mutex_lock(&pool->lock);
    if (--loop->helpers == 0)
        pthread_cond_broadcast(&pool->changed);
}

static void *serve(void *argument)
{
    Member *member = argument;
    pthread_mutex_lock(&member->pool->lock);
    while (!member->pool->closing)
        help(member, NULL);
    pthread_mutex_unlock(&member->pool->lock);
    return NULL;
}

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

Pool *pool_create(Arena *model, unsigned threads)
{
    threads = threads ? threads : usable_cores();
    Pool *pool = NEW(model, Pool, 1);
    pool->members = NEW(model, Member, threads);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (; pool->size < threads; pool->size++) {
        Member *member = &pool->members[pool->size];
        *member = (Member){.pool = pool,
                           .worker = {pool->size, &member->scratch, &member->results},
                           .scratch = arena_like(model),
                           .results = arena_like(model)};
        if (pool->size && pthread_create(&member->thread, &attributes, serve, member) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    return pool;
}

void pool_destroy(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 1; i < pool->size; i++)
        pthread_join(pool->members[i].thread, NULL);
    pool_release_results(pool);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

static Member *calling_member(Pool *pool)
{
    for (unsigned i = 1; i < pool->size; i++)
        if (pthread_equal(pool->members[i].thread, pthread_self()))
            return &pool->members[i];
    return &pool->members[0];
}

static Loop **link_to(Pool *pool, const Loop *loop)
{
    Loop **link = &pool->oldest;
    while (*link != loop)
        link = &(*link)->younger;
    return link;
}

void parallel_for(Pool *pool, size_t count, WorkItem *item, void *context)
{
    Member *member = calling_member(pool);
    size_t batch = 1 + count / ((size_t)pool->size * BATCHES_PER_THREAD);
    Loop loop = {item, context, count, batch, member->inside, .next = batch};
    if (count < 2 || pool->size == 1) {
        work(member, &loop, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = &loop;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);

    work(member, &loop, 0);

    pthread_mutex_lock(&pool->lock);
    *link_to(pool, &loop) = loop.younger;
    while (loop.helpers)
        help(member, &loop);
    pthread_mutex_unlock(&pool->lock);
}

typedef struct {
    WorkStep *steps[2];
    void *context;
} StepPair;

static void take_step(void *context, size_t index, Worker *worker)
{
    const StepPair *pair = context;
    pair->steps[index](pair->context, worker);
}

void parallel_pair(Pool *pool, WorkStep *first, WorkStep *second, void *context)
{
    parallel_for(pool, 2, take_step, &(StepPair){{first, second}, context});
}

struct WorkerArenas {
    unsigned count;
    struct {
        Arena arena;
        char padding[2 * CACHE_LINE_BYTES];
    } of_worker[];
};

WorkerArenas *worker_arenas_create(Arena *arena, const Pool *pool)
{
    WorkerArenas *arenas =
        arena_take(arena, 1, sizeof *arenas + pool->size * sizeof *arenas->of_worker);
    arenas->count = pool->size;
    for (unsigned i = 0; i < pool->size; i++)
        arenas->of_worker[i].arena = arena_like(arena);
    return arenas;
}

Arena *worker_arena(WorkerArenas *arenas, const Worker *worker)
{
    assert(worker->index < arenas->count);
    return &arenas->of_worker[worker->index].arena;
}

void worker_arenas_clear(WorkerArenas *arenas)
{
    for (unsigned i = 0; i < arenas->count; i++)
        arena_destroy(&arenas->of_worker[i].arena);
}

void pool_release_results(Pool *pool)
{
    for (unsigned i = 0; i < pool->size; i++) {
        arena_destroy(&pool->members[i].scratch);
        arena_destroy(&pool->members[i].results);
    }
}
