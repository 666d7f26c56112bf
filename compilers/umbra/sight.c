#include "compilers/umbra/sight.h"

#include "compilers/umbra/rough.h"
#include "compilers/umbra/turns.h"

typedef struct {
    Gates gates;
    const Kernels *kernels;
    uint64_t *might;      /* a row for each gate */
    const uint64_t *seen; /* likewise */
    uint64_t *one_way;    /* a row for each cluster */
    Visibility visibility;
} Sight;

static uint64_t *row_of(const Sight *sight, uint64_t *table, size_t index)
{
    return table + index * sight->gates.words;
}

static void flood_gate(void *context, size_t gate, Worker *worker)
{
    const Sight *sight = context;
    rough_flood(&sight->gates, (uint32_t)gate, worker->scratch, row_of(sight, sight->might, gate));
}

static void gather_cluster(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    uint64_t *row = row_of(sight, sight->one_way, cluster);
    bits_add(row, cluster);
    for (uint32_t gate = sight->gates.first[cluster]; gate < sight->gates.first[cluster + 1];
         gate++)
        sight->kernels->unite(row, sight->seen + gate * sight->gates.words, sight->gates.words);
}

/* Sight is mutual, and each direction errs only toward more, so both must agree. */
static void keep_mutual(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    size_t words = sight->gates.words;
    const uint64_t *row = row_of(sight, sight->one_way, cluster);
    for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++)
        if (bits_has(row_of(sight, sight->one_way, other), cluster))
            bits_add(row_of(sight, sight->visibility.visible, cluster), other);
}

static void gather_audible(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    size_t words = sight->gates.words;
    const uint64_t *row = row_of(sight, sight->visibility.visible, cluster);
    for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++)
        sight->kernels->unite(row_of(sight, sight->visibility.audible, cluster),
                              row_of(sight, sight->visibility.visible, other), words);
}

Visibility sight_compute(Job *job, const Kernels *kernels, const Portals *portals, bool rough)
{
    Arena *arena = job->arena;
    Sight sight = {gates_build(arena, portals), kernels};
    size_t clusters = portals->cluster_count, words = sight.gates.words;
    sight.might = NEW(arena, uint64_t, sight.gates.count * words);
    parallel_for(job->pool, sight.gates.count, flood_gate, &sight);
    sight.seen = rough ? sight.might : turns_flow_all(job, kernels, &sight.gates, sight.might);
    job_progress(job, sight.gates.count, sight.gates.count);

    sight.one_way = NEW(arena, uint64_t, clusters * words);
    sight.visibility =
        (Visibility){portals->cluster_count, words, NEW(arena, uint64_t, clusters * words),
                     NEW(arena, uint64_t, clusters * words)};
    parallel_for(job->pool, clusters, gather_cluster, &sight);
    parallel_for(job->pool, clusters, keep_mutual, &sight);
    parallel_for(job->pool, clusters, gather_audible, &sight);
    return sight.visibility;
}
