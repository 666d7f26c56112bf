#include "compilers/umbra/umbra.h"

#include "compilers/geometry/bits.h"
#include "compilers/umbra/portal_check.h"
#include "compilers/umbra/sight.h"

static bool read_input(Arena *arena, const UmbraInput *input, LevelFile *file, Level *level,
                       Portals *portals, Error *err)
{
    const char *name = input->portals_name;
    return level_file_open(input->geometry, file, err)
           && level_file_read_tree(arena, file, level, err)
           && portal_file_read(arena, target_of_format(file->format)->family, name, input->portals,
                               portals, err)
           && portals_name_clusters(portals, file, level, name, err)
           && portals_fit_level(portals, level, name, err);
}

static void log_result(Job *job, const Portals *portals, const Visibility *visibility)
{
    double clusters = portals->cluster_count;
    size_t pairs = bits_count(visibility->visible, portals->cluster_count * visibility->row_words);
    job_log(job, "%u clusters, %zu portals; a cluster sees %.1f%% of the level",
            portals->cluster_count, portals->portals.count,
            100 * (double)pairs / (clusters * clusters));
}

bool umbra_run(Job *job, const UmbraInput *input, Bytes *out, Error *err)
{
    LevelFile file;
    Level level;
    Portals portals;
    if (!read_input(job->arena, input, &file, &level, &portals, err))
        return false;
    const Options *options = job->options;
    bool rough = options_given(options, "umbra_fast") ? options->umbra_fast
                                                      : options->quality <= QUALITY_FAST;
    Visibility visibility = {0};
    if (level.cluster_count) {
        visibility = sight_compute(job, kernels_best(), &portals, rough);
        log_result(job, &portals, &visibility);
    }
    level_file_store_visibility(job->arena, &file, &level, &visibility);
    *out = level_file_write_part(job->arena, &file, PART_VISIBILITY);
    pool_release_results(job->pool);
    return true;
}
