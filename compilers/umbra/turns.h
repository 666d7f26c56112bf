/* The full pass over all gates: in which order they go, and what each may learn from the others.
 * None of that depends on timing, so the result is the same at any thread count. */
#pragma once
#include "compilers/job.h"
#include "compilers/umbra/gates.h"

/* `might` has the base pass's row for each gate. Returns the full pass's, in the job's arena. */
const uint64_t *turns_flow_all(Job *job, const Kernels *kernels, const Gates *gates,
                               const uint64_t *might);
