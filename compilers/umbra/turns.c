#include "compilers/umbra/turns.h"

#include "compilers/umbra/flow.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A gate's flow is bounded by the results of simpler gates. It uses just those that started at
     * least this many turns before it, and waits in the rare case that one is still running. */
    HEAD_START = 64,
    /* In open space, a gate can spend long on proving that it does not see what another gate of
     * its cluster does, which changes nothing. One that needs more steps than this starts again in
     * a second round, with all that its cluster is by then known to see taken as seen. */
    STEPS_IN_FIRST_ROUND = 8000,
};

#define EARLIER_ROUND UINT32_MAX

typedef struct {
    uint32_t gate, cost;
} Turn;

typedef struct {
    const Gates *gates;
    const Kernels *kernels;
    const uint64_t *might;
    uint64_t *seen;  /* a row for each gate */
    uint64_t *known; /* a row for each cluster */
    LIST(Turn) turns;
    uint32_t *turn_of_gate;
    size_t most_steps;
    _Atomic(const uint64_t *) *bounds; /* for each gate: NULL until its turn has ended */
} Round;

typedef struct {
    const Round *round;
    size_t turn;
} Viewpoint;

static int compare_turns(const void *left, const void *right)
{
    const Turn *a = left, *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->gate > b->gate) - (a->gate < b->gate);
}

static const uint64_t *bound_of(const void *context, uint32_t gate)
{
    const Viewpoint *viewpoint = context;
    const Round *round = viewpoint->round;
    size_t turn = round->turn_of_gate[gate];
    if (turn != EARLIER_ROUND && turn + HEAD_START > viewpoint->turn)
        return round->might + gate * round->gates->words;
    const uint64_t *bound;
    while (!(bound = atomic_load_explicit(&round->bounds[gate], memory_order_acquire)))
        sched_yield();
    return bound;
}

static void take_turn(void *context, size_t turn, Worker *worker)
{
    const Round *round = context;
    size_t words = round->gates->words;
    uint32_t gate = round->turns.items[turn].gate;
    const uint64_t *might = round->might + gate * words;
    const uint64_t *known = round->known + round->gates->gates[gate].from * words;
    uint64_t *seen = NEW(worker->scratch, uint64_t, words), *result = round->seen + gate * words;
    for (size_t i = 0; i < words; i++)
        seen[i] = known[i] & might[i];
    Flow flow = {round->gates, round->kernels, bound_of, &(Viewpoint){round, turn}};
    bool is_whole = flow_from_gate(&flow, gate, round->most_steps, worker->scratch, seen);
    memcpy(result, seen, words * sizeof *seen);
    atomic_store_explicit(&round->bounds[gate], is_whole ? result : might, memory_order_release);
}

/* Leaves in `turns` the gates that ran out of steps. */
static void play_round(Job *job, Round *round, size_t most_steps)
{
    size_t count = round->turns.count;
    Turn *turns = round->turns.items;
    for (uint32_t turn = 0; turn < count; turn++) {
        round->turn_of_gate[turns[turn].gate] = turn;
        atomic_store(&round->bounds[turns[turn].gate], NULL);
    }
    round->most_steps = most_steps;
    /* Each round is half of the progress. */
    job_parallel_for(job, count, take_turn, round, most_steps == SIZE_MAX ? count : 0, 2 * count);
    round->turns.count = 0;
    for (size_t turn = 0; turn < count; turn++) {
        uint32_t gate = turns[turn].gate;
        round->turn_of_gate[gate] = EARLIER_ROUND;
        if (atomic_load(&round->bounds[gate]) != round->seen + gate * round->gates->words)
            turns[round->turns.count++] = turns[turn];
    }
}

/* What either of two clusters has seen of the other counts for both. */
static void learn_from_first_round(const Round *round)
{
    const Gates *gates = round->gates;
    size_t words = gates->words;
    for (uint32_t gate = 0; gate < gates->count; gate++)
        round->kernels->unite(round->known + gates->gates[gate].from * words,
                              round->seen + gate * words, words);
    for (size_t cluster = 0; cluster < gates->cluster_count; cluster++) {
        const uint64_t *row = round->known + cluster * words;
        for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++)
            bits_add(round->known + other * words, cluster);
    }
}

const uint64_t *turns_flow_all(Job *job, const Kernels *kernels, const Gates *gates,
                               const uint64_t *might)
{
    Arena *arena = job->arena;
    size_t words = gates->words;
    Round round = {gates,
                   kernels,
                   might,
                   arena_take(arena, gates->count, words * sizeof(uint64_t)),
                   NEW(arena, uint64_t, gates->cluster_count * words),
                   .turn_of_gate = NEW(arena, uint32_t, gates->count),
                   .bounds = arena_take(arena, gates->count, sizeof *round.bounds)};
    LIST_RESERVE(arena, &round.turns, gates->count + 1);
    for (uint32_t gate = 0; gate < gates->count; gate++)
        LIST_PUSH(arena, &round.turns,
                  (Turn){gate, (uint32_t)bits_count(might + gate * words, words)});
    qsort(round.turns.items, gates->count, sizeof(Turn), compare_turns);

    play_round(job, &round, STEPS_IN_FIRST_ROUND);
    if (round.turns.count) {
        learn_from_first_round(&round);
        play_round(job, &round, SIZE_MAX);
    }
    return round.seen;
}
