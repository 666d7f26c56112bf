/* The exact answer: what a cluster can see along straight lines through chains of gates. */
#pragma once
#include "compilers/umbra/gates.h"

/* All that the cluster sees, if that has been settled; else NULL. */
typedef const uint64_t *SettledRow(const void *context, uint32_t cluster);

/* Adds to `seen` all that `home` sees, and spends no time on what is there already. */
void flow_from_cluster(const Gates *gates, uint32_t home, SettledRow *settled, const void *context,
                       Arena *scratch, uint64_t *seen);
