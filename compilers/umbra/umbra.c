#include "compilers/umbra/umbra.h"

#include "compilers/core/geometry/bits.h"
#include "compilers/formats/level_file.h"
#include "compilers/umbra/portal_check.h"
#include "compilers/umbra/pvs.h"

typedef struct {
    const UmbraInput *input;
    LevelFile file;
    Level level;
    Portals portals;
    Arena arenas[2]; /* of the level and of the portals */
    Error errors[2];
} Reading;

static void read_part(void *context, size_t part, Worker *worker)
{
    Reading *reading = context;
    const UmbraInput *input = reading->input;
    (void)worker;
    if (part == 0)
        level_file_read_tree(&reading->arenas[0], &reading->file, &reading->level,
                             &reading->errors[0]);
    else
        portal_file_read(&reading->arenas[1], reading->file.format, input->portals_name,
                         input->portals, &reading->portals, &reading->errors[1]);
}

static bool read_input(Job *job, Reading *reading, Error *err)
{
    const char *name = reading->input->portals_name;
    if (!level_file_open(reading->input->geometry, &reading->file, err))
        return false;
    parallel_for(job->pool, 2, read_part, reading);
    for (size_t part = 0; part < 2; part++) {
        if (reading->errors[part].kind) {
            *err = reading->errors[part];
            return false;
        }
    }
    return portals_name_clusters(&reading->portals, &reading->file, &reading->level, name, err)
           && portals_fit_level(job, &reading->portals, &reading->level, name, err);
}

static void log_result(Job *job, const PortalGraph *graph, const Visibility *visibility)
{
    double clusters = graph->cluster_count;
    size_t pairs = bits_count(visibility->visible, graph->cluster_count * visibility->row_words);
    job_log(job, "%u clusters, %u portals; a cluster sees %.1f%% of the level",
            graph->cluster_count, graph->winding_count,
            100 * (double)pairs / (clusters * clusters));
}

/* The graph takes the place of the portal file in memory, and is gone before the lumps are made. */
static Visibility compute(Job *job, Reading *reading)
{
    const Options *options = job->options;
    bool rough = options_given(options, "umbra_fast") ? options->umbra_fast
                                                      : options->quality <= QUALITY_FAST;
    Arena arena = arena_like(job->arena);
    PortalGraph graph = portal_graph_build(&arena, job->pool, kernels_best(), &reading->portals);
    arena_destroy(&reading->arenas[1]);
    Visibility visibility = pvs_compute(job, &graph, rough);
    log_result(job, &graph, &visibility);
    arena_destroy(&arena);
    pool_release_results(job->pool);
    if (reading->file.format->has_audible_sets)
        pvs_add_audible(job, graph.kernels, &visibility);
    return visibility;
}

bool umbra_run(Job *job, const UmbraInput *input, Bytes *out, Error *err)
{
    Reading reading = {input, .arenas = {arena_like(job->arena), arena_like(job->arena)}};
    bool ok = read_input(job, &reading, err);
    if (ok) {
        Visibility visibility =
            reading.level.cluster_count ? compute(job, &reading) : (Visibility){0};
        visibility.muted_sounds = options_muted_sounds(job->options);
        level_file_store_visibility(&reading.arenas[0], &reading.file, &reading.level, &visibility);
        *out = level_file_write_part(job->arena, &reading.file, PART_VISIBILITY);
    }
    arena_destroy(&reading.arenas[0]);
    arena_destroy(&reading.arenas[1]);
    return ok;
}
