/* Portal flow from one cluster: what it can see along straight lines through chains of portals. */
#pragma once
#include "compilers/umbra/portal_graph.h"

/* What one cluster's flow has to do with the others'. */
typedef struct {
    /* All that a cluster sees, if that has been finished; else NULL. The answer never changes. */
    const uint64_t *(*finished_row)(const void *context, uint32_t cluster);
    /* Hears how many steps have been taken: now and then, and at the end. */
    void (*on_steps)(const void *context, uint64_t steps, bool is_end);
    const void *context;
    uint64_t usual_view; /* how many clusters one is known to see before any flow, in the mean */
} OtherFlows;

/* Adds to `seen` all that `viewer` sees, and spends no time on what is there already. */
void flow_from_cluster(const PortalGraph *graph, uint32_t viewer, OtherFlows others, Arena *scratch,
                       uint64_t *seen);
