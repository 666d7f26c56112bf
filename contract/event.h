/* The event record, which runs unchanged from a stage's standard output to the browser.
 * An event is a JSON object with a `type`: state, stage, log, progress, diagnostic or artifact.
 * The daemon adds `seq` and `time`. */
#pragma once
#include "base/error.h"

#include <jansson.h>
#include <stdio.h>

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

/* Zero and NULL fields are left out of the event. Text may be any bytes. */
typedef struct {
    Severity severity;
    const char *code; /* stable, and listed in docs/diagnostics.md */
    const char *message;
    const char *hint; /* the cure */
    const char *file;
    uint32_t line, column; /* from 1; a column counts bytes */
    const char *excerpt;   /* the text of that line, for a caret */
    const int64_t *entity; /* the editor's own ids */
    const int64_t *brush;
    const double *position; /* x y z */
    const double *path;     /* x y z for each of `path_length` points */
    size_t path_length;
    uint32_t repeats; /* how many more like this one were left out */
} Diagnostic;

/* A JSON string of any bytes: see text_as_utf8. */
json_t *event_string(const char *text);

/* A new array of the object's keys. Releases the object. */
json_t *event_array_of_set(json_t *set);

/* Each returns a new reference. */
json_t *event_log(const char *stage, const char *message);
json_t *event_progress(const char *stage, uint64_t done, uint64_t total);
json_t *event_diagnostic(const char *stage, const Diagnostic *diagnostic);
json_t *event_of_error(const char *stage, const Error *err);

/* One line of NDJSON, flushed. */
void event_print_json(FILE *out, const json_t *event);

/* The event for people, in whole lines; a progress event prints nothing. A diagnostic starts
 * `file:line:column:`, as editors expect. Control characters never reach the terminal. */
void event_print_text(FILE *out, const json_t *event);
