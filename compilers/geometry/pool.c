#include "compilers/geometry/pool.h"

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

typedef struct {
    Pool *pool;
    pthread_t thread;
    Worker worker;
    Arena scratch, results;
    char padding[2 * CACHE_LINE_BYTES]; /* keeps neighbours' arenas off each other's lines */
} Member;

struct Pool {
    Member *members;
    unsigned size;
    pthread_mutex_t lock;
    pthread_cond_t started, finished;
    uint64_t round;
    unsigned busy;
    bool closing;

    WorkItem *item;
    void *context;
    size_t count, batch;
    char padding[CACHE_LINE_BYTES];
    atomic_size_t next;
};

static void work(Member *member)
{
    Pool *pool = member->pool;
    ArenaMark mark = arena_mark(&member->scratch);
    for (size_t first; (first = atomic_fetch_add(&pool->next, pool->batch)) < pool->count;) {
        for (size_t i = first; i < first + pool->batch && i < pool->count; i++) {
            pool->item(pool->context, i, &member->worker);
            arena_rewind(&member->scratch, mark);
        }
    }
}

static void *serve(void *argument)
{
    Member *member = argument;
    Pool *pool = member->pool;
    pthread_mutex_lock(&pool->lock);
    for (uint64_t done = 0;; done = pool->round) {
        while (pool->round == done && !pool->closing)
            pthread_cond_wait(&pool->started, &pool->lock);
        if (pool->closing)
            break;
        pthread_mutex_unlock(&pool->lock);
        work(member);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->finished);
    }
    pthread_mutex_unlock(&pool->lock);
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
    pthread_cond_init(&pool->started, NULL);
    pthread_cond_init(&pool->finished, NULL);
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
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 1; i < pool->size; i++)
        pthread_join(pool->members[i].thread, NULL);
    pool_release_results(pool);
    pthread_cond_destroy(&pool->started);
    pthread_cond_destroy(&pool->finished);
    pthread_mutex_destroy(&pool->lock);
}

void parallel_for(Pool *pool, size_t count, WorkItem *item, void *context)
{
    pthread_mutex_lock(&pool->lock);
    pool->item = item;
    pool->context = context;
    pool->count = count;
    pool->batch = 1 + count / ((size_t)pool->size * BATCHES_PER_THREAD);
    atomic_store(&pool->next, 0);
    if (count > 1) {
        pool->busy = pool->size - 1;
        pool->round++;
        pthread_cond_broadcast(&pool->started);
    }
    pthread_mutex_unlock(&pool->lock);

    work(&pool->members[0]);

    pthread_mutex_lock(&pool->lock);
    while (pool->busy)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_release_results(Pool *pool)
{
    for (unsigned i = 0; i < pool->size; i++) {
        arena_destroy(&pool->members[i].scratch);
        arena_destroy(&pool->members[i].results);
    }
}
