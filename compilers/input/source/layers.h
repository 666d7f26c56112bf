/* TrenchBroom's layers and groups. */
#pragma once
#include "compilers/core/model/map.h"

/* Removes what lies in layers that are omitted from export, then the editor's `_tb_` keys, whose
 * long values crash old engines. */
void layers_omit(Arena *arena, MapEntityList *entities);
