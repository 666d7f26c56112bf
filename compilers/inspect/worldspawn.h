/* A level's keys, sky and fog. */
#pragma once
#include "compilers/inspect/compiled.h"

/* A new {keys, sky, sky_materials, sky_portals, fog}. */
json_t *worldspawn_document(Arena *arena, const Compiled *compiled);
