/* The base pass: what a gate might see, judging each other gate by their two planes alone. */
#pragma once
#include "compilers/umbra/gates.h"

/* Adds to the empty set `might` the clusters that a flood from the gate reaches through gates
 * which lie ahead of it and lead away from it. */
void rough_flood(const Gates *gates, uint32_t gate, Arena *scratch, uint64_t *might);
