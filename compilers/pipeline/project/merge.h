/* Makes one pack of several finished builds, as a jam needs. Each folder of the source holds the
 * artifacts of one build: its vault, .pk3 or .zip, or else its .bsp and .lit. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* The extension of the pack. Fails if there is nothing to merge, or for builds of different games.
 */
bool merge_choose_package(Arena *arena, const char *source, const char **extension, Error *err);

/* Writes `package` and `report`. Tells of each path that two builds fill differently, and fails. */
bool merge_task(Task *task, Error *err);
