/* Runs the portal flow of every cluster. It decides their order, and which finished results each
 * may reuse. Neither depends on timing, so the result is the same at any thread count. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/umbra/portal_graph.h"

/* `table` has a row for each cluster, with itself, its neighbours and whatever else it is known to
 * see. Adds the rest. */
void flow_all_clusters(Job *job, const PortalGraph *graph, uint64_t *table);
