/* `env_acoustic_override`: a designer's word on how a room sounds. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/level.h"
#include "compilers/formats/kerosene/acoustics.h"

/* Applies each override among the entities, in order. */
void overrides_apply(Job *job, const Level *level, const EntityList *entities,
                     Acoustics *acoustics);
