/* From portals to the potentially visible and audible sets, for any format. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/visibility.h"
#include "compilers/umbra/portal_graph.h"

/* The result lives in the job's arena, and has no audible table. `rough` gives the quick answer. */
Visibility pvs_compute(Job *job, const PortalGraph *graph, bool rough);

/* The PAS: a cluster hears every cluster that is visible from one that it sees. */
void pvs_add_audible(Job *job, const Kernels *kernels, Visibility *visibility);
