/* Every kind of task, by the name that a plan gives it. */
#pragma once
#include "compilers/pipeline/stages/stage.h"

/* NULL if there is none. The plan itself is no task of a plan: see build/plan.h. */
const Stage *stage_named(const char *name);

/* Runs the stage, and writes its outputs into the task's `out` if it has one. A failure has been
 * sent as a diagnostic, so `err->reported` is set. If the task wants STAGE.findings, it gets the
 * severity of each code that it reported. That holds no lines, so an edit elsewhere in the map
 * spoils no cache. */
bool stage_run(const Stage *stage, Task *task, Error *err);
