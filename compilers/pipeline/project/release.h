/* The task that lays a project out as a game's folder, but for the engine's executable. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Zips the `vault` with a project file and the notices of `folder`. Parameters: also the game's
 * `name`, its `project` file if it has one, and the `start` map for one that has none. */
bool ship_task(Task *task, Error *err);
