/* The full pass: what a gate can see along straight lines through chains of other gates. */
#pragma once
#include "compilers/umbra/gates.h"

/* For each gate, a set that holds every cluster which it can see. The tighter, the less work. */
typedef const uint64_t *GateBound(const void *context, uint32_t gate);

typedef struct {
    const Gates *gates;
    const Kernels *kernels;
    GateBound *bound;
    const void *context;
} Flow;

/* Adds to `seen` what the gate sees, and spends no time on what is there already. Returns false,
 * having added only part, if `most_steps` were not enough. */
bool flow_from_gate(const Flow *flow, uint32_t gate, size_t most_steps, Arena *scratch,
                    uint64_t *seen);
