/* The tasks of one map, alone or in a project. */
#pragma once
#include "compilers/pipeline/build/planner.h"

/* Makes the planner's task read the map and what it includes. */
void plan_reads_map(Planner *planner);

/* From Cleave to the gate, for `planner->map`. In a Kerosene project the tasks read only the assets
 * that the inventory hands them, so that no other change makes them run again. */
void plan_map(Planner *planner);

/* Makes the planner's task, which has no map of its own, read the map's level once it has passed.
 */
void plan_reads_level(Planner *planner, const SurveyedMap *map);

/* The task that draws the planner's map, if that is asked for. */
void plan_previews(Planner *planner, bool has_vault);
