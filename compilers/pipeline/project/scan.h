/* The task that finds which assets a map names. It runs beside the assets' own tasks. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Parameters: as Cleave's. Writes `wants`, as references_of_map gives them. A map that cannot be
 * read wants nothing: Cleave will say what is wrong with it. */
bool scan_task(Task *task, Error *err);
