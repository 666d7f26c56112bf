/* Policy gates: the rules that a request sets for every level of a build. docs/command-line.md
 * describes them.
 *
 * A rule that cannot be judged must not pass. It fails the build if the task has the parameter
 * `must_judge`, and otherwise draws a warning: for a request that asks only for a check, and for
 * the rules that mappers set for themselves in a kiln.json. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Whether any of the gates' options is given. */
bool gate_is_wanted(const Options *options);

/* For a level that is built now, or was sent alone. Reads the entities of the level and of its
 * source, the report and every *.findings, and reports each rule that is broken. */
bool gate_task(Task *task, Error *err);

/* The gates of a task. Each check reports what it finds, so that one run tells all. */
typedef struct {
    Task *task;
    size_t broken;
} Gate;

Gate gate_open(Task *task);
bool gate_passed(const Gate *gate, Error *err);

/* One code that a stage has reported; and those of every *.findings that the task reads. */
void gate_check_finding(Gate *gate, const char *stage, const char *code, const char *severity);
void gate_check_findings(Gate *gate);

/* A file that goes into a package as it came. `require` applies only to a level, not to a model. */
void gate_check_compiled(Gate *gate, Arena *scratch, const char *name, Bytes file, bool is_level);

/* For a package that holds no level, and for a build that was told to make none. */
void gate_check_no_level(Gate *gate);
void gate_skip_levels(Gate *gate);
