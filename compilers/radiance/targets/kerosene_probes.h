/* Cubemap probes: what each `env_cubemap` sees of the lit level. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* `lighting` is the finished lump. Fails as ERROR_LIMIT, with the code "too_many_probes"; or
 * with no error, if cancelled. */
bool probes_render(Arena *arena, Bake *bake, const EntityList *entities, Bytes lighting,
                   Bytes *lump, Error *err);
