#include "compilers/umbra/sight.h"

#include "compilers/umbra/flow.h"
#include "compilers/umbra/rough.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A gate's flow is bounded by the finished results of simpler gates. Which those are must not
 * depend on timing, so it uses just the ones that started at least this many places before it,
 * and waits for one in the rare case that it is still running. */
enum { HEAD_START = 64 };

typedef struct {
    uint32_t gate, cost;
} Turn;

typedef struct {
    Gates gates;
    const Kernels *kernels;
    uint64_t *might, *seen; /* a row for each gate */
    Turn *turns;
    uint32_t *turn_of_gate;
    atomic_bool *finished; /* for each gate */
    uint64_t *one_way;     /* a row for each cluster */
    Visibility visibility;
} Sight;

typedef struct {
    const Sight *sight;
    size_t turn;
} Viewpoint;

static uint64_t *row_of(const Sight *sight, uint64_t *table, size_t index)
{
    return table + index * sight->gates.words;
}

static void flood_gate(void *context, size_t gate, Worker *worker)
{
    const Sight *sight = context;
    uint64_t *row = row_of(sight, sight->might, gate);
    rough_flood(&sight->gates, (uint32_t)gate, worker->scratch, row);
    sight->turns[gate] = (Turn){(uint32_t)gate, (uint32_t)bits_count(row, sight->gates.words)};
}

static int compare_turns(const void *left, const void *right)
{
    const Turn *a = left, *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->gate > b->gate) - (a->gate < b->gate);
}

static const uint64_t *bound_of(const void *context, uint32_t gate)
{
    const Viewpoint *viewpoint = context;
    const Sight *sight = viewpoint->sight;
    if (sight->turn_of_gate[gate] + HEAD_START > viewpoint->turn)
        return row_of(sight, sight->might, gate);
    while (!atomic_load_explicit(&sight->finished[gate], memory_order_acquire))
        sched_yield();
    return row_of(sight, sight->seen, gate);
}

static void flow_turn(void *context, size_t turn, Worker *worker)
{
    const Sight *sight = context;
    uint32_t gate = sight->turns[turn].gate;
    uint64_t *seen = NEW(worker->scratch, uint64_t, sight->gates.words);
    flow_from_gate(&(Flow){&sight->gates, sight->kernels, bound_of, &(Viewpoint){sight, turn}},
                   gate, worker->scratch, seen);
    memcpy(row_of(sight, sight->seen, gate), seen, sight->gates.words * sizeof *seen);
    atomic_store_explicit(&sight->finished[gate], true, memory_order_release);
}

static void flow_all(Job *job, Sight *sight)
{
    uint32_t count = sight->gates.count;
    qsort(sight->turns, count, sizeof *sight->turns, compare_turns);
    sight->turn_of_gate = NEW(job->arena, uint32_t, count);
    for (uint32_t turn = 0; turn < count; turn++)
        sight->turn_of_gate[sight->turns[turn].gate] = turn;
    sight->seen = arena_take(job->arena, count, sight->gates.words * sizeof(uint64_t));
    sight->finished = NEW(job->arena, atomic_bool, count);
    job_parallel_for(job, count, flow_turn, sight, 0, count);
}

static void gather_cluster(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    uint64_t *row = row_of(sight, sight->one_way, cluster);
    bits_add(row, cluster);
    for (uint32_t gate = sight->gates.first[cluster]; gate < sight->gates.first[cluster + 1];
         gate++)
        sight->kernels->unite(row, row_of(sight, sight->seen, gate), sight->gates.words);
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
    sight.might = sight.seen = NEW(arena, uint64_t, sight.gates.count * words);
    sight.turns = NEW(arena, Turn, sight.gates.count);
    parallel_for(job->pool, sight.gates.count, flood_gate, &sight);
    if (!rough)
        flow_all(job, &sight);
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
