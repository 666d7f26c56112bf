#include "compilers/umbra/umbra.h"

#include "compilers/formats/kbsp.h"
#include "compilers/formats/kprt.h"
#include "compilers/geometry/bits.h"
#include "compilers/umbra/portal_check.h"
#include "compilers/umbra/sight.h"

static bool read_input(Job *job, const UmbraInput *input, Portals *portals, Error *err)
{
    Arena scratch = arena_like(job->arena);
    Kbsp kbsp;
    Level level;
    bool ok = kbsp_open(input->geometry, &kbsp, err) && kbsp_read_tree(&scratch, &kbsp, &level, err)
              && kprt_read(job->arena, input->portals_name, input->portals, portals, err)
              && portals_fit_level(portals, &level, input->portals_name, err);
    arena_destroy(&scratch);
    return ok;
}

bool umbra_run(Job *job, const UmbraInput *input, Bytes *out, Error *err)
{
    Portals portals;
    if (!read_input(job, input, &portals, err))
        return false;
    const Options *options = job->options;
    bool rough = options_given(options, "umbra_fast") ? options->umbra_fast
                                                      : options->quality <= QUALITY_FAST;
    Kbsp kbsp = {.revision = 1};
    if (portals.cluster_count) {
        Visibility visibility = sight_compute(job, kernels_best(), &portals, rough);
        kbsp.lumps[LUMP_VISIBILITY] = kbsp_write_visibility(job->arena, &visibility);
        double clusters = portals.cluster_count;
        job_log(job, "%u clusters, %zu portals; a cluster sees %.1f%% of the level",
                portals.cluster_count, portals.portals.count,
                100
                    * (double)bits_count(visibility.visible,
                                         portals.cluster_count * visibility.row_words)
                    / (clusters * clusters));
    }
    *out = kbsp_write(job->arena, &kbsp);
    pool_release_results(job->pool);
    return true;
}
