/* The plan: looks at the source and lays out the build's graph of tasks. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* A new object in the form of base/graph.h, or NULL. Parameter: `name`, the upload's. */
json_t *plan_document(const Task *task, Error *err);

/* Writes that as plan.json. */
bool plan_task(Task *task, Error *err);
