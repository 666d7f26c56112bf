/* From portals to the potentially visible and audible sets, for any format. */
#pragma once
#include "compilers/job.h"
#include "compilers/model/visibility.h"
#include "compilers/umbra/gates.h"

/* The result lives in the job's arena, and has no audible table. `rough` gives the quick answer. */
Visibility sight_compute(Job *job, const Gates *gates, bool rough);

/* A cluster hears all that any cluster in its sight sees. */
void sight_add_hearing(Job *job, const Kernels *kernels, Visibility *visibility);
