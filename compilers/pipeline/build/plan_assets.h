/* The tasks that compile a Kerosene project's assets, and the inventory that follows them. */
#pragma once
#include "compilers/pipeline/build/planner.h"

/* `bundles` gets the names of the outputs that belong in the vault. A bad asset does not fail the
 * plan: the inventory tells of all of them together. */
bool plan_assets(Planner *planner, TextList *bundles, Error *err);
