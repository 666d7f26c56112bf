/* Radiant's build monitoring. The editor listens on a port and waits for the compiler to call. It
 * prints the messages that it is sent, draws a leak, and starts the game if none was an error. */
#pragma once
#include "base/arena.h"

#include <jansson.h>

/* All zeros tells nobody. */
typedef struct {
    void *connection; /* libcurl's handle */
} Monitor;

/* `address` is HOST:PORT. */
bool monitor_open(Monitor *monitor, const char *address, Error *err);
void monitor_event(Monitor *monitor, const json_t *event);

/* `failure` is NULL if the build has succeeded. */
void monitor_close(Monitor *monitor, const Error *failure);

/* As it may stand between XML's tags. */
const char *xml_text(Arena *arena, const char *text);
