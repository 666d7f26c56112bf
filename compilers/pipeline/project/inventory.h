/* The tasks that take stock of a project. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Reads the `facts` of every batch and the wants of the `maps`, which are scopes. It tells of all
 * bad assets, and of the plan's `problems`, and then fails if any is an error. Otherwise it writes
 *   SCOPE.content  for each map: a vault of just the materials, measures and models that it names
 *   listing        a vault with an empty file for each asset, the `skipped` ones too
 *   inventory      what usage_report gives */
bool inventory_task(Task *task, Error *err);

/* Writes the project's `report`, from the inventory and from the reports that `maps` names. */
bool summary_task(Task *task, Error *err);
