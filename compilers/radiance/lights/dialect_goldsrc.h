/* What the files of Half-Life's light model share. */
#pragma once
#include "compilers/radiance/lights/lighting.h"

/* `v`, `r g b`, or `r g b k` for rgb times k / 255. False for anything else. */
bool goldsrc_colour(const char *value, Vec3 *out);

/* Whether it is of that class, or was before Cleave stored it as one that the game can switch. */
bool goldsrc_was(const Entity *entity, const char *class_name);

/* What the last entity of that class which lists the texture says of it; or NULL. */
const char *goldsrc_listed(const EntityList *entities, const char *class_name, const char *texture);

/* As the members of LightDialect. They are in dialect_goldsrc_models.c. */
const bool *goldsrc_needed_entities(Arena *arena, const EntityList *entities);
void goldsrc_restate(Arena *arena, EntityList *entities);
const FaceRules *goldsrc_refine_rules(Arena *arena, Level *level, const EntityList *entities,
                                      const Settings *settings, const FaceRules *of_groups);

/* What the `light_bounce` entities say, as a Lighting's `bounce_styles`. */
const uint8_t *goldsrc_bounce_styles(const LightingInput *input);
