/* Claims tasks from the catalog, and shares this node among their users.
 *
 * A user is an owner or one of its subjects. Everything is shared equally among owners first, and
 * then among each owner's subjects, however many builds or tasks each of them has.
 *
 *     catalog ── claim ─→ dispatcher ─→ slot: a thread (work.h) ─→ child in the sandbox
 *                             ↑                                      │       ↑
 *                   who may have a slot                             use    pause
 *                             └───────────── balancer ←──────────────┘       │
 *                                               └────────────────────────────┘
 *
 * Slots. A task is long or quick. Quick ones are unpack, plan, seal, the tasks of a `check`, and a
 * look into the cache. A node normally has at most `jobs` long tasks, and two more quick ones. When
 * those slots are taken, a user who holds less than an equal share of them still gets one. So
 * nobody waits for another user's task to end, and a node can hold more tasks than it runs.
 *
 * Cores. The balancer remembers the CPU time that each user has had in the last seconds. Those who
 * have had least run, and the tasks of the others are paused unless cores would idle. Since that
 * memory fades, a paused user soon is the one who has had least, and nobody starves. Tasks that
 * together want more than twice the cores take turns.
 *
 * Memory. A paused task keeps its memory. If all tasks together pass `all_tasks_memory`, one goes
 * back to the queue and later starts over.
 *
 * Each node decides by itself, from its own tasks. In a cluster, a node whose `jobs` are taken lets
 * the others claim first. fairness.h has the exact rules, and claims.h the order of the queue. */
#pragma once
#include "server/server.h"

typedef struct Scheduler Scheduler;

/* The server must have its lease. */
bool scheduler_start(Arena *arena, Server *server, Scheduler **out, Error *err);

/* Once the server is draining. It starts no more queued builds, and takes no task at all that
 * another node could. Returns a descriptor that turns readable when it has nothing left to do. */
int scheduler_drain(Scheduler *scheduler);

/* After server_stop: waits until every task is back in the queue. Takes NULL. */
void scheduler_join(Scheduler *scheduler);
