/* Claims tasks and gives each a thread.
 *
 * At most `jobs` long tasks run at once. A few more threads are kept for quick work (unpack, plan,
 * seal, a build of quality `check`, and looking into the cache), so that none of it waits behind a
 * long bake. */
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
