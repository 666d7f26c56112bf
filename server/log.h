/* The daemon's log: one JSON object a line, on standard error. Safe from any thread. */
#pragma once
#include "base/error.h"

#include <jansson.h>

/* `level` is "info", "warning" or "error". Takes over `fields`, an object or NULL. */
void log_write(const char *level, const char *message, json_t *fields);

/* An error, with the cause added to the fields. */
void log_failure(const char *message, const Error *cause, json_t *fields);
