/* A level against its target's limits. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* Fails, after telling of every limit that the level is past and of a target that would hold it.
 * Warns where only the game's original engine would refuse it. */
bool limits_check(Scene *scene, LimitList limits, Error *err);
