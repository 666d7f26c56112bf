/* The plan: looks at the source and lays out the build's graph of tasks. */
#pragma once
#include "compilers/pipeline/stages/stage.h"

/* A new object in the form of contract/graph.h, or NULL. Parameter: `name`, the upload's. */
json_t *plan_document(const Task *task, Error *err);

/* Writes that as plan.json. */
extern const Stage PLAN_STAGE;
