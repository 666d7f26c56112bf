#include "compilers/umbra/turns.h"

#include "compilers/geometry/sort.h"
#include "compilers/umbra/flow.h"

#include <sched.h>
#include <stdatomic.h>

/* A cluster learns from those that started so long before it that they have likely ended: this many
 * turns, and more for one that takes many steps. It waits until it knows which is the case. The
 * more turns, the more threads can work at once, and the less is learnt. */
enum { LEAST_HEAD_START = 8, TURNS_FOR_USUAL_STEPS = 12 };

typedef struct {
    const Gates *gates;
    uint64_t *table;
    uint64_t *order; /* a cost in the high half, and a cluster in the low */
    uint32_t *turn_of_cluster;
    _Atomic uint64_t *progress; /* for each turn: twice its steps, plus 1 once it has ended */
    uint64_t steps_for_a_turn;
} Turns;

typedef struct {
    const Turns *turns;
    size_t turn;
} Viewpoint;

static const uint64_t *settled_row(const void *context, uint32_t cluster)
{
    const Viewpoint *viewpoint = context;
    const Turns *turns = viewpoint->turns;
    size_t turn = turns->turn_of_cluster[cluster];
    if (turn + LEAST_HEAD_START >= viewpoint->turn)
        return NULL;
    uint64_t most_steps = (viewpoint->turn - turn - LEAST_HEAD_START) * turns->steps_for_a_turn;
    for (;; sched_yield()) {
        uint64_t progress = atomic_load_explicit(&turns->progress[turn], memory_order_acquire);
        if (progress / 2 > most_steps)
            return NULL;
        if (progress % 2)
            return turns->table + cluster * turns->gates->words;
    }
}

static void on_steps(const void *context, uint64_t steps, bool is_end)
{
    const Viewpoint *viewpoint = context;
    atomic_store_explicit(&viewpoint->turns->progress[viewpoint->turn], 2 * steps + is_end,
                          memory_order_release);
}

static void take_turn(void *context, size_t turn, Worker *worker)
{
    const Turns *turns = context;
    uint32_t cluster = (uint32_t)turns->order[turn];
    flow_from_cluster(turns->gates, cluster,
                      (FlowPeers){settled_row, on_steps, &(Viewpoint){turns, turn}},
                      worker->scratch, turns->table + cluster * turns->gates->words);
}

/* On real levels, the steps of a cluster grow as the square of what it is known to see. */
static uint64_t usual_steps(const Gates *gates, const uint64_t *table)
{
    uint64_t known = bits_count(table, gates->cluster_count * gates->words) / gates->cluster_count;
    return known * known / 4;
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
                   arena_zeroed(job->arena, count, sizeof *turns.progress),
                   1 + usual_steps(gates, table) / TURNS_FOR_USUAL_STEPS};
    parallel_for(job->pool, count, estimate_cost, &turns);
    sort_keys(job->arena, turns.order, count);
    for (uint32_t turn = 0; turn < count; turn++)
        turns.turn_of_cluster[(uint32_t)turns.order[turn]] = turn;
    job_parallel_for(job, count, take_turn, &turns, 0, count);
}
