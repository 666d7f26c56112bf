/* Policy gates: the rules that a request sets for a level, checked before its vault is made.
 * docs/command-line.md describes them. */
#pragma once
#include "compilers/task/task.h"

/* Whether any of the gates' options is given. */
bool gate_is_wanted(const Options *options);

/* Reads the entities, the report and every *.findings, and reports each rule that is broken. */
bool gate_task(Task *task, Error *err);
