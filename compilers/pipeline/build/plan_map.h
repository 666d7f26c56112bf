/* The tasks of one map, alone or in a project. */
#pragma once
#include "compilers/pipeline/build/planner.h"

/* Makes the planner's task read the map and what it includes. */
void plan_reads_map(Planner *planner);

/* The tasks of `planner->map`, as their descriptors give them: those that come before the package,
 * or those that follow it. In a Kerosene project they read only the assets that the inventory hands
 * them, so that no other change makes them run again. */
void plan_map(Planner *planner, bool after_package);

/* Makes the planner's task, which has no map of its own, read the map's level once it has passed.
 */
void plan_reads_level(Planner *planner, const PlannedMap *map);
