/* Claims tasks and gives each a thread.
 *
 * At most `jobs` long tasks run at once. A few more threads are kept for quick work (unpack, plan,
 * seal, a build of quality `check`, and looking into the cache), so that none of it waits behind a
 * long bake. */
#pragma once
#include "server/server.h"

typedef struct Scheduler Scheduler;

/* First takes up what a dead daemon left. */
bool scheduler_start(Arena *arena, Server *server, Scheduler **out, Error *err);

/* Starts no more queued builds. Returns a descriptor that turns readable when the running ones have
 * ended. */
int scheduler_drain(Scheduler *scheduler);

/* After server_stop: waits until every task is back in the queue. Takes NULL. */
void scheduler_join(Scheduler *scheduler);
