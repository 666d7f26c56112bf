/* A node's place in the cluster. It renews its lease four times in each `lease`. A node that serves
 * the API also takes up what others have left: the tasks of those whose leases ran out, and the
 * builds of a compiler that is gone. */
#pragma once
#include "server/server.h"

/* The first lease. The last node of this data folder is surely dead, and is given up at once. */
bool lease_take(Arena *arena, Server *server, Error *err);

/* Also tells the others whether this node drains, and takes the server's census anew. */
bool lease_renew(Server *server, Error *err);

/* A thread's body, until the server stops. `context` is a Server. */
void *lease_main(void *context);

/* Once the node runs nothing any more. If this fails, the lease runs out by itself. */
void lease_give_up(Server *server);
