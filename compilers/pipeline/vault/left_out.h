/* Naming the files of a project that its package does not hold. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* `paths` are in the source, and sorted. An outdated file of a level that is built now gets a
 * warning. What only compilers read, such as a WAD, gets a line of the log, and the rest a note for
 * each folder. Fails if the task's `fail_on` refuses one of those. */
bool left_out_tell(Task *task, TextList paths, Error *err);
