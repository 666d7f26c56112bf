/* The stages that run once for each map. docs/tasks.md describes their files. */
#pragma once
#include "compilers/pipeline/stages/stage.h"

/* In the order in which they run. Ends with NULL. */
extern const Stage *const MAP_STAGES[];

/* The first of them to write the file of that name. */
const StageOutput *map_stage_output(const char *name);

/* Lays over the level those of the files that are parts of one. */
bool map_stages_link(Job *job, LevelFile *level, TaskFiles files, Error *err);
