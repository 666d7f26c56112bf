#include "compilers/umbra/pvs.h"

#include "compilers/umbra/flow_order.h"
#include "compilers/umbra/sample_lines.h"

#include <assert.h>
#include <string.h>

typedef struct {
    const PortalGraph *graph;
    const Kernels *kernels;
    Visibility visibility;
} PvsBuild;

static uint64_t *visible_row(const PvsBuild *build, size_t cluster)
{
    return build->visibility.visible + cluster * build->visibility.row_words;
}

static void see_neighbours(void *context, size_t cluster, Worker *worker)
{
    const PvsBuild *build = context;
    const PortalGraph *graph = build->graph;
    (void)worker;
    uint64_t *row = memset(visible_row(build, cluster), 0, graph->words * sizeof *row);
    bits_add(row, cluster);
    for (uint32_t i = graph->first_block[cluster]; i < graph->first_block[cluster + 1]; i++)
        for (unsigned lanes = graph->blocks[i].used; lanes;)
            bits_add(row, graph->blocks[i].to[lanes_take(&lanes)]);
}

static void flood_from_portal(const PortalGraph *graph, uint32_t portal, uint32_t *stack,
                              uint64_t *might)
{
    Frustum frustum;
    portal_frustum(graph, portal, &frustum);
    Float3 origin = portal_centre(graph, portal);
    stack[0] = portal_target(graph, portal);
    bits_add(might, stack[0]);
    for (size_t count = 1; count;) {
        uint32_t cluster = stack[--count];
        for (uint32_t i = graph->first_block[cluster]; i < graph->first_block[cluster + 1]; i++) {
            const PortalBlock *block = &graph->blocks[i];
            for (unsigned lanes =
                     block->used & graph->kernels->in_frustum(&block->boxes, &frustum, &origin);
                 lanes;) {
                uint32_t to = block->to[lanes_take(&lanes)];
                stack[count] = to;
                count += !bits_has(might, to);
                bits_add(might, to);
            }
        }
    }
}

/* The fast answer, which Quake's tools call "mightsee". It adds the clusters that a flood from each
 * portal reaches, through portals that lie ahead of that one and lead away from it. */
static void flood_portals(const PortalGraph *graph, uint32_t cluster, Arena *scratch,
                          uint64_t *seen)
{
    uint32_t *stack = arena_take(scratch, graph->cluster_count + 1, sizeof *stack);
    uint64_t *might = arena_take(scratch, graph->words, sizeof *might);
    for (uint32_t i = graph->first_block[cluster]; i < graph->first_block[cluster + 1]; i++) {
        for (unsigned lanes = graph->blocks[i].used; lanes;) {
            memset(might, 0, graph->words * sizeof *might);
            flood_from_portal(graph, i * LANES + lanes_take(&lanes), stack, might);
            graph->kernels->unite(seen, might, graph->words);
        }
    }
}

static void flood_cluster(void *context, size_t cluster, Worker *worker)
{
    const PvsBuild *build = context;
    flood_portals(build->graph, (uint32_t)cluster, worker->scratch, visible_row(build, cluster));
}

static void sample_portal(void *context, size_t winding, Worker *worker)
{
    const PvsBuild *build = context;
    (void)worker;
    sample_lines_trace(build->graph, (uint32_t)winding, build->visibility.visible);
}

/* Sample lines record a pair in one row only, so this adds it to the other. Both this and
 * keep_mutual work in place, and their result does not depend on which row is visited first. */
static void make_mutual(void *context, size_t cluster, Worker *worker)
{
    const PvsBuild *build = context;
    (void)worker;
    for (size_t word = 0; word < build->visibility.row_words; word++)
        for (uint64_t rest = bits_shared_word(visible_row(build, cluster), word); rest;
             rest &= rest - 1)
            bits_add_shared(visible_row(build, 64 * word + (size_t)__builtin_ctzll(rest)), cluster);
}

/* Each direction errs only toward more, so both must agree. */
static void keep_mutual(void *context, size_t cluster, Worker *worker)
{
    const PvsBuild *build = context;
    (void)worker;
    uint64_t *row = visible_row(build, cluster);
    for (size_t word = 0; word < build->visibility.row_words; word++) {
        uint64_t kept = 0;
        for (uint64_t rest = row[word]; rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);
            kept |= (bits_shared_word(visible_row(build, 64 * word + (size_t)bit), cluster / 64)
                         >> cluster % 64
                     & 1)
                    << bit;
        }
        if (kept != row[word])
            __atomic_store_n(&row[word], kept, __ATOMIC_RELAXED);
    }
}

Visibility pvs_compute(Job *job, const PortalGraph *graph, bool rough)
{
    size_t clusters = graph->cluster_count;
    PvsBuild build = {graph,
                      graph->kernels,
                      {graph->cluster_count, graph->words,
                       arena_take(job->arena, clusters, graph->words * sizeof(uint64_t))}};
    parallel_for(job->pool, clusters, see_neighbours, &build);
    if (rough) {
        job_parallel_for(job, clusters, flood_cluster, &build, 0, clusters);
    } else {
        parallel_for(job->pool, graph->winding_count, sample_portal, &build);
        parallel_for(job->pool, clusters, make_mutual, &build);
        flow_all_clusters(job, graph, build.visibility.visible);
    }
    parallel_for(job->pool, clusters, keep_mutual, &build);
    for (size_t cluster = 0; cluster < clusters; cluster++)
        assert(bits_has(visible_row(&build, cluster), cluster));
    job_progress(job, clusters, clusters);
    return build.visibility;
}

static void gather_audible(void *context, size_t cluster, Worker *worker)
{
    const PvsBuild *build = context;
    (void)worker;
    size_t words = build->visibility.row_words;
    const uint64_t *row = visible_row(build, cluster);
    for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++)
        build->kernels->unite(build->visibility.audible + cluster * words,
                              visible_row(build, other), words);
}

void pvs_add_audible(Job *job, const Kernels *kernels, Visibility *visibility)
{
    visibility->audible =
        NEW(job->arena, uint64_t, visibility->cluster_count * visibility->row_words);
    parallel_for(job->pool, visibility->cluster_count, gather_audible,
                 &(PvsBuild){NULL, kernels, *visibility});
}
