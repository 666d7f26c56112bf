/* Half-Life's `info_compile_parameters`, whose keys stand for its compilers' flags. */
#pragma once
#include "compilers/core/model/entity.h"
#include "contract/options.h"

/* If the entity is one, gives `world` the keys of the flags that it stands for. It leaves the old
 * pairs as they are, for those who share them. */
void compile_parameters_over(Arena *arena, Dialect dialect, const Entity *entity, PairList *world);
