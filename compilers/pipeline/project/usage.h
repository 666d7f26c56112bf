/* Which of a project's assets are missing, and which nothing uses. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* `assets` maps each key to its references, or to null for one that was not compiled. `maps` is an
 * array of references. Returns a new object {count, missing: [{path, needed_by}], unused: [{path,
 * source, needed_by}]}, and warns of what an asset lacks; Cleave warns for the maps. */
json_t *usage_report(Task *task, json_t *assets, const json_t *maps);
