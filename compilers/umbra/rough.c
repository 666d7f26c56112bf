#include "compilers/umbra/rough.h"

#include <string.h>

static void flood_from_gate(const Gates *gates, uint32_t gate, uint32_t *stack, uint64_t *might)
{
    Beam beam;
    gate_beam(gates, gate, &beam);
    Float3 origin = gate_centre(gates, gate);
    stack[0] = gate_target(gates, gate);
    bits_add(might, stack[0]);
    for (size_t count = 1; count;) {
        uint32_t cluster = stack[--count];
        for (uint32_t i = gates->first_block[cluster]; i < gates->first_block[cluster + 1]; i++) {
            const GateBlock *block = &gates->blocks[i];
            for (unsigned lanes =
                     block->used & gates->kernels->in_beam(&block->panes, &beam, &origin);
                 lanes;) {
                uint32_t to = block->to[lanes_take(&lanes)];
                stack[count] = to;
                count += !bits_has(might, to);
                bits_add(might, to);
            }
        }
    }
}

void rough_flood(const Gates *gates, uint32_t cluster, Arena *scratch, uint64_t *seen)
{
    uint32_t *stack = arena_take(scratch, gates->cluster_count + 1, sizeof *stack);
    uint64_t *might = arena_take(scratch, gates->words, sizeof *might);
    for (uint32_t i = gates->first_block[cluster]; i < gates->first_block[cluster + 1]; i++) {
        for (unsigned lanes = gates->blocks[i].used; lanes;) {
            memset(might, 0, gates->words * sizeof *might);
            flood_from_gate(gates, i * LANES + lanes_take(&lanes), stack, might);
            gates->kernels->unite(seen, might, gates->words);
        }
    }
}
