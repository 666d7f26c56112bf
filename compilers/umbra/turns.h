/* The flow from every cluster: in which order they go, and what each may learn from the others.
 * None of that depends on timing, so the result is the same at any thread count. */
#pragma once
#include "compilers/job.h"
#include "compilers/umbra/gates.h"

/* `table` has a row for each cluster, with itself, its neighbours and whatever else it is known to
 * see. Adds the rest. */
void turns_flow_all(Job *job, const Gates *gates, uint64_t *table);
