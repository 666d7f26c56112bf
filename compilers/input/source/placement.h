/* Moving included entities into place. */
#pragma once
#include "compilers/core/geometry/transform.h"
#include "compilers/core/model/map.h"

/* Moves the entity's brushes and meshes, with their textures locked on. */
void placement_move_geometry(const MapEntity *entity, const Transform *transform);

/* Moves and turns the entity's `origin` and `angles`, and applies the func_instance's
 * replacements and its prefix or suffix for names. */
void placement_fix_keys(Arena *arena, Entity *entity, bool is_point, const Entity *instance,
                        const Transform *transform);

/* What a name inside the instance becomes. */
const char *placement_name(Arena *arena, const Entity *instance, const char *name);
