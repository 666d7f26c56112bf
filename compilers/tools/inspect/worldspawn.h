/* A level's keys, sky and fog. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

/* A new {keys, sky, sky_materials, sky_portals, fog}. */
json_t *worldspawn_document(Arena *arena, const Compiled *compiled);

/* A new object. Of a repeated key, the first value counts. */
json_t *json_of_keys(Arena *arena, const Entity *entity);
