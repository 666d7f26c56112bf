#include "compilers/umbra/turns.h"

#include "compilers/geometry/sort.h"
#include "compilers/umbra/flow.h"

#include <sched.h>
#include <stdatomic.h>

/* A cluster learns from those that started some turns before it, and waits in the rare case that
 * one is still running. The more turns, the more threads can work at once, and the less is learnt.
 */
enum { LEAST_HEAD_START = 16, CLUSTERS_FOR_ONE_MORE = 64 };

typedef struct {
    const Gates *gates;
    uint64_t *table;
    uint64_t *order; /* a cost in the high half, and a cluster in the low */
    uint32_t *turn_of_cluster;
    atomic_bool *has_ended; /* for each cluster */
    size_t head_start;
} Turns;

typedef struct {
    const Turns *turns;
    size_t turn;
} Viewpoint;

static const uint64_t *settled_row(const void *context, uint32_t cluster)
{
    const Viewpoint *viewpoint = context;
    const Turns *turns = viewpoint->turns;
    if (turns->turn_of_cluster[cluster] + turns->head_start > viewpoint->turn)
        return NULL;
    while (!atomic_load_explicit(&turns->has_ended[cluster], memory_order_acquire))
        sched_yield();
    return turns->table + cluster * turns->gates->words;
}

static void take_turn(void *context, size_t turn, Worker *worker)
{
    const Turns *turns = context;
    uint32_t cluster = (uint32_t)turns->order[turn];
    flow_from_cluster(turns->gates, cluster, settled_row, &(Viewpoint){turns, turn},
                      worker->scratch, turns->table + cluster * turns->gates->words);
    atomic_store_explicit(&turns->has_ended[cluster], true, memory_order_release);
}

/* Of two clusters, the earlier decides whether they see each other, and that is cheaper from the
 * one with the smaller gates. */
static void estimate_cost(void *context, size_t cluster, Worker *worker)
{
    const Turns *turns = context;
    const Gates *gates = turns->gates;
    (void)worker;
    float size = 0;
    for (uint32_t i = gates->first_block[cluster]; i < gates->first_block[cluster + 1]; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            size +=
                float3_dot(float3_of_lane(gates->blocks[i].panes.half, lane), (Float3){1, 1, 1});
    turns->order[cluster] = (uint64_t)smaller(size, INT32_MAX) << 32 | cluster;
}

void turns_flow_all(Job *job, const Gates *gates, uint64_t *table)
{
    uint32_t count = gates->cluster_count;
    Turns turns = {gates,
                   table,
                   NEW(job->arena, uint64_t, count),
                   NEW(job->arena, uint32_t, count),
                   NEW(job->arena, atomic_bool, count),
                   LEAST_HEAD_START + count / CLUSTERS_FOR_ONE_MORE};
    parallel_for(job->pool, count, estimate_cost, &turns);
    sort_keys(job->arena, turns.order, count);
    for (uint32_t turn = 0; turn < count; turn++)
        turns.turn_of_cluster[(uint32_t)turns.order[turn]] = turn;
    job_parallel_for(job, count, take_turn, &turns, 0, count);
}
