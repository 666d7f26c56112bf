/* Turns a child's standard output into events. The child may be hostile: a line must be one of the
 * events that a task may send, only members of the right shape pass, and the stage is the one that
 * the daemon knows. */
#pragma once
#include "base/bytes.h"

#include <jansson.h>

/* Fill in the first three. */
typedef struct {
    const char *stage;
    uint64_t bytes_left;
    Buffer line; /* so far; needs its arena */
} Relay;

/* Appends the events that `data` completes to the array `events`, even those before a fault. Fails
 * as "log_limit" or "invalid_event". */
bool relay_feed(Relay *relay, Bytes data, json_t *events, Error *err);
