/* Which of an upload's files are the levels to build. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* The sources among `files` that `entry` names, or all if it is NULL, but for prefabs,
 * autosaves and fragments. Without any, the compiled levels. */
TextList levels_find(const Task *task, TextList files, const char *entry);

/* The map and all that it includes, as far as they lie in the source. */
TextList levels_files(const Task *task, const char *root, const char *map);

/* The error for several levels where only one can be built. */
bool levels_refuse_several(Arena *arena, TextList maps, const char *reason, Error *err);
