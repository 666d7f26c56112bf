/* The exact answer: what a cluster can see along straight lines through chains of gates. */
#pragma once
#include "compilers/umbra/gates.h"

/* What one cluster's flow has to do with the others'. */
typedef struct {
    /* All that a cluster sees, if that has been settled; else NULL. The answer never changes. */
    const uint64_t *(*settled_row)(const void *context, uint32_t cluster);
    /* Hears how many steps have been taken: now and then, and at the end. */
    void (*on_steps)(const void *context, uint64_t steps, bool is_end);
    const void *context;
} FlowPeers;

/* Adds to `seen` all that `home` sees, and spends no time on what is there already. */
void flow_from_cluster(const Gates *gates, uint32_t home, FlowPeers peers, Arena *scratch,
                       uint64_t *seen);
