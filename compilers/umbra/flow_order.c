#include "compilers/umbra/flow_order.h"

#include "compilers/core/geometry/sort.h"
#include "compilers/umbra/flow.h"

#include <assert.h>
#include <sched.h>
#include <stdatomic.h>

/* A cluster's rank is its place in the order of starting. A flow may reuse the result of an earlier
 * one, but "whichever has finished by now" would make the output depend on timing. So the rule
 * counts work instead: the flow of rank r reuses that of rank q exactly if q needs no more than
 *
 *     (r - q - LEAST_RANK_GAP) * steps_per_rank
 *
 * steps in all. If q is still running and still under that count, r waits until q either finishes
 * or passes it. Only earlier ranks are waited for, and they start first, so there is no deadlock.
 * Wider gaps let more threads work without waiting, and reuse less. */
enum { LEAST_RANK_GAP = 8, RANKS_FOR_USUAL_STEPS = 12 };

typedef struct {
    const PortalGraph *graph;
    uint64_t *table;
    uint64_t *order; /* a cost in the high half, and a cluster in the low */
    uint32_t *rank_of_cluster;
    _Atomic uint64_t *progress; /* for each rank: twice its steps, plus 1 once it has ended */
    uint64_t usual_view, steps_per_rank;
} FlowOrder;

typedef struct {
    const FlowOrder *ranking;
    size_t rank;
} RankedFlow;

static const uint64_t *finished_row(const void *context, uint32_t cluster)
{
    const RankedFlow *own = context;
    const FlowOrder *ranking = own->ranking;
    size_t rank = ranking->rank_of_cluster[cluster];
    if (rank + LEAST_RANK_GAP >= own->rank)
        return NULL;
    uint64_t most_steps = (own->rank - rank - LEAST_RANK_GAP) * ranking->steps_per_rank;
    for (;; sched_yield()) {
        uint64_t progress = atomic_load_explicit(&ranking->progress[rank], memory_order_acquire);
        if (progress / 2 > most_steps)
            return NULL;
        if (progress % 2)
            return ranking->table + cluster * ranking->graph->words;
    }
}

static void on_steps(const void *context, uint64_t steps, bool is_end)
{
    const RankedFlow *own = context;
    atomic_store_explicit(&own->ranking->progress[own->rank], 2 * steps + is_end,
                          memory_order_release);
}

static void flow_at_rank(void *context, size_t rank, Worker *worker)
{
    const FlowOrder *ranking = context;
    uint32_t cluster = (uint32_t)ranking->order[rank];
    assert(ranking->rank_of_cluster[cluster] == rank);
    flow_from_cluster(
        ranking->graph, cluster,
        (OtherFlows){finished_row, on_steps, &(RankedFlow){ranking, rank}, ranking->usual_view},
        worker->scratch, ranking->table + cluster * ranking->graph->words);
}

/* On real levels, the steps of a cluster grow as the square of what it is known to see. */
static uint64_t usual_steps(uint64_t known)
{
    return known * known / 4;
}

/* Of two clusters, the earlier decides whether they see each other, and that is cheaper from the
 * one with the smaller portals. */
static void estimate_cost(void *context, size_t cluster, Worker *worker)
{
    const FlowOrder *ranking = context;
    const PortalGraph *graph = ranking->graph;
    (void)worker;
    float size = 0;
    for (uint32_t i = graph->first_block[cluster]; i < graph->first_block[cluster + 1]; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            size +=
                float3_dot(float3_of_lane(graph->blocks[i].boxes.half, lane), (Float3){1, 1, 1});
    ranking->order[cluster] = (uint64_t)smaller(size, INT32_MAX) << 32 | cluster;
}

void flow_all_clusters(Job *job, const PortalGraph *graph, uint64_t *table)
{
    uint32_t count = graph->cluster_count;
    uint64_t known = bits_count(table, count * graph->words) / count;
    FlowOrder ranking = {graph,
                         table,
                         NEW(job->arena, uint64_t, count),
                         NEW(job->arena, uint32_t, count),
                         arena_zeroed(job->arena, count, sizeof *ranking.progress),
                         known,
                         1 + usual_steps(known) / RANKS_FOR_USUAL_STEPS};
    parallel_for(job->pool, count, estimate_cost, &ranking);
    sort_keys(job->arena, ranking.order, count);
    for (uint32_t rank = 0; rank < count; rank++)
        ranking.rank_of_cluster[(uint32_t)ranking.order[rank]] = rank;
    job_parallel_for(job, count, flow_at_rank, &ranking, 0, count);
}
