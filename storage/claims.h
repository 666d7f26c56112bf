/* Which task is due, and taking it. A claim passes over the tasks and builds that others hold. */
#pragma once
#include "storage/tasks.h"

/* A subject of NULL stands for the owner and all of its subjects. */
typedef LIST(Party) PartyList;

/* Who claims, and what it can take now. */
typedef struct {
    const char *node;
    int64_t number;       /* of this claim; the node uses none twice, even if a crash undoes one */
    const char *compiler; /* it runs the tasks of builds that have this one; NULL for none */
    bool seals;           /* it has the signing key */
    bool long_tasks;      /* a slot for a long task is free */
    bool new_builds;      /* queued builds may start */
    int64_t owner_slots;  /* of a build that has 0; a subject with 0 gets half its owner's */
    int64_t first_build_slots;   /* so many more than that, for parties that have none running */
    PartyList no_long, no_quick; /* those that get no slot of that kind */
} ClaimRequest;

typedef enum {
    CLAIM_NONE,
    CLAIM_CONTENDED, /* others hold all that is due: ask again soon, since no wake-up may come */
    CLAIM_TASK,
    CLAIM_FIRST_TASK, /* and its build, which was queued, is running now */
} Claim;

/* Marks the task that is due as running on the node. Turns go to the owner with the fewest running
 * tasks, then to the one served longest ago; in the same way among its subjects; then to a quick
 * build, and then to the oldest.
 *
 * A long task that is not deferred may be given a quick slot, to be looked up in the cache. */
Claim claims_take(Transaction *tx, const ClaimRequest *request, Task *out);
