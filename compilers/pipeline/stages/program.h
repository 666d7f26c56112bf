/* The task that runs one of contract/further_stage.h's programs on a level. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Its parameters are `stage`, the program's name; `level`, its input; `ending`, of a level's file;
 * and `stem`, which is its output's name without the extension. In the sandbox, where no process
 * may be started, the program takes this one's place, and the call returns only on failure. */
bool program_task(Task *task, Error *err);
