/* Where a command's events and results go: to JSON lines, to plain lines, or to a terminal, which
 * also gets a progress bar. Errors go to standard error and the rest to standard output. */
#pragma once
#include "contract/event.h"

#include <time.h>

typedef struct {
    bool json;
    bool verbose; /* print all progress in a pipe, not only after a silence */
    bool terminal, bar_shown;
    time_t last_line;
    json_t *kept; /* if set, an array that takes the diagnostics in place of all printing */
} Console;

Console console_open(bool json, bool verbose);

/* `context` is a Console, so that this can serve as a sink. Borrows the event. */
void console_event(void *context, const json_t *event);

/* Takes away the bar, ahead of other output. */
void console_clear(Console *console);

/* Prints a result, and releases it. For people, an object becomes `name: value` lines and an array
 * of objects becomes a table. */
void console_document(bool json, json_t *document);
