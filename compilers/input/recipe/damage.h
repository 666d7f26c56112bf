/* Replays a damage log on a building. */
#pragma once
#include "compilers/input/recipe/building.h"

/* Cuts the members, and lists the debris. The same log always gives the same pieces. */
bool damage_replay(Building *building);
