/* The tasks of the further stages that the option `stages` names. */
#pragma once
#include "compilers/pipeline/build/planner.h"

/* One for each stage and map. Fails if the option names a stage that is not there. */
bool plan_programs(Planner *planner, Error *err);

/* Gives the task in hand their outputs, and lists those as each level's `further`. */
void plan_reads_programs(Planner *planner);
