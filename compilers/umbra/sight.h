/* From portals to the potentially visible and audible sets, for any format. */
#pragma once
#include "compilers/geometry/kernels.h"
#include "compilers/job.h"
#include "compilers/model/portals.h"
#include "compilers/model/visibility.h"

/* The result lives in the job's arena. `rough` stops after the base pass. */
Visibility sight_compute(Job *job, const Kernels *kernels, const Portals *portals, bool rough);
