/* The previews of a build: a GLB, a view and an overview of each map. */
#pragma once
#include "compilers/cleave/cleave.h"
#include "compilers/pipeline/task/task.h"

bool preview_task(Task *task, Error *err);

/* For Cleave's task, since none runs after a leak has failed it. Gives no outputs if the map has
 * other faults too. */
void preview_task_of_leak(Task *task, const CleaveInput *source);
