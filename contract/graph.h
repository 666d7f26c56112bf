/* A build's graph of tasks, as the `plan` task prints it. docs/tasks.md has the contract.
 *
 * The plan comes from a child that has read a stranger's upload, so graph_parse trusts none of
 * it. In a graph that parsed, every name is safe as a file name, every input stays inside the
 * build, and each task stands after all that it needs. */
#pragma once
#include "base/bytes.h"
#include "contract/file_names.h"

#include <jansson.h>

enum {
    GRAPH_VERSION = 1,
    GRAPH_MOST_BYTES = 32 << 20,
    GRAPH_MOST_TASKS = 4096,
    GRAPH_MOST_INPUTS = 4096, /* of one task */
    GRAPH_MOST_OUTPUTS = 256, /* of one task */
    GRAPH_MOST_NAME_BYTES = 64,
};

typedef struct {
    const char *name;     /* the task writes out/NAME, which becomes work/NAME */
    const char *artifact; /* the name that it is served under, or NULL */
    bool optional;
} GraphOutput;

/* `id`, `stage` and outputs' names hold only `a-z 0-9 _ - .` and start with a letter or digit. */
typedef struct {
    const char *id, *stage;
    json_t *options, *parameters; /* objects, which the graph owns */
    TextList inputs;              /* paths in the build; one that ends in `/` is a whole folder */
    LIST(GraphOutput) outputs;
    IndexList needs; /* the earlier tasks that write its inputs, each once */
    bool rays;
    const json_t *document; /* its own object in the plan */
} GraphTask;

typedef struct {
    const char *name;
    json_t *options;
    LIST(GraphTask) tasks;
    json_t *document; /* owns all text and JSON above */
} Graph;

/* Fails as ERROR_SERVER with the code "invalid_plan", and then leaves nothing to close. */
bool graph_parse(Arena *arena, Bytes text, Graph *out, Error *err);

/* The same for a parsed document, of which the graph takes a reference of its own. */
bool graph_from_json(Arena *arena, json_t *document, Graph *out, Error *err);

void graph_close(Graph *graph);

/* A new object: the task.json of one of a plan's tasks, which may lack any member. It leaves out
 * what the outputs are served as, which changes no byte of them. */
json_t *graph_task_json(const char *stage, const json_t *task);

/* report.json: the `report` task's output, which may be empty, with an array of the build's
 * diagnostic events added. NULL leaves that array out. */
Bytes graph_report(Arena *arena, Bytes report, const json_t *diagnostics);

/* A document as every task file and report holds it: indented, with a closing newline. */
Bytes graph_json_text(Arena *arena, const json_t *document);

/* Whether `input`, one of a task's, names the build's file `path` or a folder above it. */
bool graph_input_covers(const char *input, const char *path);
