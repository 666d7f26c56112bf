/* The rules by which a node shares its slots, cores and memory among users. They only compute:
 * balancer.h measures the tasks and carries the decisions out, and scheduler.h has the design. */
#pragma once
#include "storage/claims.h"

/* A task that has a slot on this node. */
typedef struct {
    Party party;
    uint64_t owner_key, user_key; /* equal for equal owners, and for equal parties */
    int64_t number;               /* the lower, the older */
    bool is_long;

    int64_t cores, memory_bytes; /* measured: how many it could keep busy, and what it holds */

    bool paused;       /* decided */
    double cpu_share;  /* the cores that it gets, by that decision */
    int64_t ran_ms;    /* without its pauses */
    int64_t waited_ms; /* since it last ran */
    double owner_use, user_use;
} ActiveTask;

typedef LIST(ActiveTask *) ActiveTasks;

ActiveTask fairness_task(Party party, int64_t number, bool is_long);

typedef struct {
    int64_t jobs, cores, memory_bytes;
} Capacity;

/* Slots. */

size_t fairness_slot_count(const Capacity *capacity);

/* Fills in who may have which kind of slot. Unless it `may_overbook`, the node takes no more than
 * `jobs` long tasks. A slot must be free. */
void fairness_admit(Arena *arena, const Capacity *capacity, ActiveTasks tasks, bool may_overbook,
                    ClaimRequest *request);

/* Cores. */

enum { FAIRNESS_ACCOUNTS = 256 };

/* What the busiest users have had lately, in milliseconds of one core. All zeros is empty. */
typedef struct {
    struct CpuAccount {
        uint64_t owner_key, user_key;
        double use;
    } accounts[FAIRNESS_ACCOUNTS];
} CpuHistory;

/* Lets time pass under the last decision. */
void fairness_charge(CpuHistory *history, ActiveTasks tasks, int64_t elapsed_ms);

/* Decides which tasks are paused, and reorders the list. At least one runs. */
void fairness_share_cores(const CpuHistory *history, const Capacity *capacity, ActiveTasks tasks);

/* Memory. */

/* The task that must go back to the queue; NULL if all fit. It is never the oldest, so that one
 * task always gets to its end. */
ActiveTask *fairness_pick_eviction(const Capacity *capacity, ActiveTasks tasks);
