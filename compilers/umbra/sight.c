#include "compilers/umbra/sight.h"

#include "compilers/umbra/rough.h"
#include "compilers/umbra/scouts.h"
#include "compilers/umbra/turns.h"

#include <string.h>

typedef struct {
    const Gates *gates;
    const Kernels *kernels;
    Visibility visibility;
} Sight;

static uint64_t *visible_row(const Sight *sight, size_t cluster)
{
    return sight->visibility.visible + cluster * sight->visibility.row_words;
}

static void see_neighbours(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    const Gates *gates = sight->gates;
    (void)worker;
    uint64_t *row = memset(visible_row(sight, cluster), 0, gates->words * sizeof *row);
    bits_add(row, cluster);
    for (uint32_t i = gates->first_block[cluster]; i < gates->first_block[cluster + 1]; i++)
        for (unsigned lanes = gates->blocks[i].used; lanes;)
            bits_add(row, gates->blocks[i].to[lanes_take(&lanes)]);
}

static void flood_cluster(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    rough_flood(sight->gates, (uint32_t)cluster, worker->scratch, visible_row(sight, cluster));
}

static void scout_portal(void *context, size_t portal, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    scouts_send(sight->gates, (uint32_t)portal, sight->visibility.visible);
}

/* Whichever way round the threads come to a pair, this and the next give the same. */
static void make_mutual(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    for (size_t word = 0; word < sight->visibility.row_words; word++)
        for (uint64_t rest = bits_shared_word(visible_row(sight, cluster), word); rest;
             rest &= rest - 1)
            bits_add_shared(visible_row(sight, 64 * word + (size_t)__builtin_ctzll(rest)), cluster);
}

/* Each direction errs only toward more, so both must agree. */
static void keep_mutual(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    uint64_t *row = visible_row(sight, cluster);
    for (size_t word = 0; word < sight->visibility.row_words; word++) {
        uint64_t kept = 0;
        for (uint64_t rest = row[word]; rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);
            kept |= (bits_shared_word(visible_row(sight, 64 * word + (size_t)bit), cluster / 64)
                         >> cluster % 64
                     & 1)
                    << bit;
        }
        if (kept != row[word])
            __atomic_store_n(&row[word], kept, __ATOMIC_RELAXED);
    }
}

Visibility sight_compute(Job *job, const Gates *gates, bool rough)
{
    size_t clusters = gates->cluster_count;
    Sight sight = {gates,
                   gates->kernels,
                   {gates->cluster_count, gates->words,
                    arena_take(job->arena, clusters, gates->words * sizeof(uint64_t))}};
    parallel_for(job->pool, clusters, see_neighbours, &sight);
    if (rough) {
        job_parallel_for(job, clusters, flood_cluster, &sight, 0, clusters);
    } else {
        parallel_for(job->pool, gates->portal_count, scout_portal, &sight);
        parallel_for(job->pool, clusters, make_mutual, &sight);
        turns_flow_all(job, gates, sight.visibility.visible);
    }
    parallel_for(job->pool, clusters, keep_mutual, &sight);
    job_progress(job, clusters, clusters);
    return sight.visibility;
}

static void gather_audible(void *context, size_t cluster, Worker *worker)
{
    const Sight *sight = context;
    (void)worker;
    size_t words = sight->visibility.row_words;
    const uint64_t *row = visible_row(sight, cluster);
    for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++)
        sight->kernels->unite(sight->visibility.audible + cluster * words,
                              visible_row(sight, other), words);
}

void sight_add_hearing(Job *job, const Kernels *kernels, Visibility *visibility)
{
    visibility->audible =
        NEW(job->arena, uint64_t, visibility->cluster_count * visibility->row_words);
    parallel_for(job->pool, visibility->cluster_count, gather_audible,
                 &(Sight){NULL, kernels, *visibility});
}
