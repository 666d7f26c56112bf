/* The tasks that compile a map. docs/tasks.md lists the files of each. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Parameters: `map`, its path in the source, and `root`, the content root's. */
bool cleave_task(Task *task, Error *err);

bool model_task(Task *task, Error *err);
bool umbra_task(Task *task, Error *err);
bool resonance_task(Task *task, Error *err);
bool radiance_task(Task *task, Error *err);

/* Lays each stage's lumps over the geometry. */
bool link_task(Task *task, Error *err);
