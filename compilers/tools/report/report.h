/* The `report` task: a level's counts, the limits that it uses, and what it needs and lacks.
 * docs/command-line.md describes the document. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Reads `entities`, `missing`, the content and, unless the quality is `check`, `level`. */
bool report_task(Task *task, Error *err);
