/* Keeps clients without a token from filling `max_connections`. A connection is in the lobby
 * whenever it has no request with a valid token in progress. When one connection too many opens,
 * the one that has been in the lobby longest is closed, which may be the new one. */
#pragma once
#include "api/ledger.h"

#include <microhttpd.h>

typedef struct Lobby Lobby;

Lobby *lobby_create(Arena *arena, int64_t most_connections);

/* libmicrohttpd's callback for a connection that opens or closes. */
void lobby_notice(void *context, struct MHD_Connection *connection, void **place,
                  enum MHD_ConnectionNotificationCode change);

/* What bounds those that have left the lobby. */
Ledger *lobby_ledger(struct MHD_Connection *connection);

/* When a request has shown a valid token and is not refused, and when any is refused or over. */
void lobby_admit(struct MHD_Connection *connection);
void lobby_take_back(struct MHD_Connection *connection);
