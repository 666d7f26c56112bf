/* The rules by which a build moves. Each call changes rows and appends the matching events in the
 * caller's transaction, so the two never disagree.
 *
 *     queued ─→ running ─→ succeeded | failed          unpack → plan → the plan's tasks → seal
 *        └─────────┴─────→ cancelled
 *
 * The first task to fail stops the others. `seal` is the service's own last task: it adds the
 * report and the manifest, to a failed build too. It runs only where the signing key is.
 *
 * The node of a task that is taken from it is woken, by nodes_topic. */
#pragma once
#include "contract/graph.h"
#include "server/compiler.h"
#include "storage/builds.h"
#include "storage/claims.h"
#include "storage/pins.h"

/* The topic that is woken when a build has ended. */
const char *lifecycle_end_topic(Arena *arena, const char *build);

/* Queues a build, and cancels those that it supersedes. */
void lifecycle_submit(Transaction *tx, Build *build, TextList labels);

/* Does nothing to a build that has ended. */
void lifecycle_cancel(Transaction *tx, Build *build, const char *reason);

/* Takes the task that is due, and starts its build if that was queued. */
Claim lifecycle_claim(Transaction *tx, const ClaimRequest *request, Task *out);

/* Gives the task's build, unless the task has been taken from its worker since the claim. */
bool lifecycle_still_claimed(Transaction *tx, const Task *task, Build *out);

/* The same, and stores the task's count of reports. False too if that was stored already, by a
 * commit whose answer was lost. */
bool lifecycle_report(Transaction *tx, const Task *task, Build *out);

/* Announces that the task's program starts. */
void lifecycle_start_task(Transaction *tx, const Task *task);

/* Hands a claimed task back to the queue. */
void lifecycle_release(Transaction *tx, Task *task);

/* What a worker brings back. All its blobs are durable. */
typedef struct {
    Error failure; /* of the kind ERROR_NONE if it succeeded */
    Tree outputs;
    ArtifactList artifacts;
    json_t *diagnostics;   /* an array of events */
    size_t announced;      /* how many of them are events already */
    Graph plan;            /* from the task `plan` */
    const char *cache_key; /* NULL unless it is to be cached */
    BlobPin *pin;          /* of its blobs, until the catalog has them; or NULL */
} Outcome;

/* Makes the service's own finding the outcome's failure, and its last diagnostic. */
void outcome_fail(Outcome *outcome, const char *stage, const Error *cause);

/* What it adds to the storage of the task's build: its artifacts, or the unpacked source. */
uint64_t outcome_kept_bytes(const Outcome *outcome, const Task *task);

/* Records the end of a task that is still claimed, and moves its build on. */
void lifecycle_finish(Transaction *tx, Build *build, Task *task, const Outcome *outcome);

/* Takes a task from a node that was given up. */
void lifecycle_interrupt(Transaction *tx, Task *task);

/* Gives a build another compiler, if no node has its own. Its manifest can name only one, so a
 * build that has been planned starts over, or fails if it has an artifact already. */
void lifecycle_adopt(Transaction *tx, const char *id, const Compiler *compiler);
