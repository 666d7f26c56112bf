/* The quick answer: what a cluster might see, judging each pair of gates by their planes alone. */
#pragma once
#include "compilers/umbra/gates.h"

/* Adds to `seen` the clusters that a flood from each gate of the cluster reaches, through gates
 * which lie ahead of that one and lead away from it. */
void rough_flood(const Gates *gates, uint32_t cluster, Arena *scratch, uint64_t *seen);
