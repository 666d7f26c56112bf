/* Takes a request from its headers to its answer. These are libmicrohttpd's two callbacks, and
 * their context is the Server. */
#pragma once
#include <microhttpd.h>

enum MHD_Result exchange_continue(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state);

void exchange_end(void *server, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason);
