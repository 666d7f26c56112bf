/* The HTTP server. docs/api.md has its contract.
 *
 * Each connection has a thread. So a handler is plain code that may wait, for the disk, the catalog
 * or a build, and holds up nobody else. */
#pragma once
#include "server/server.h"

typedef struct Api Api;

bool api_start(Arena *arena, Server *server, Api **out, Error *err);

/* With the port that it really got. */
const char *api_url(const Api *api);

/* After server_stop: gives open requests a moment to end, then closes all. Takes NULL. */
void api_stop(Api *api);
