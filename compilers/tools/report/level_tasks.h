/* The tasks of a build whose input is a compiled level. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Checks the level that the parameter `map` names, and writes what Cleave and `link` would have
 * given the report: `level`, `entities` and `missing`. */
bool load_task(Task *task, Error *err);

/* Reads `level`, and writes `audit`. */
bool audit_task(Task *task, Error *err);
