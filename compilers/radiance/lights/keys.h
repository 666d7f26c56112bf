/* What Radiance asks of an entity, beyond the single keys that dialects/keys.h reads. */
#pragma once
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/named_entities.h"

/* Whether a key's value names the texture. Quake's formats keep 15 letters of a name and none of
 * its folders, and Half-Life marks liquids with `!` for `*`. */
bool key_names_texture(const char *value, const char *texture);

/* Whether its class starts with "light". */
bool entity_is_light(const Entity *entity);

/* Unless worldspawn says otherwise: see switches.h. */
enum { FIRST_SWITCH_STYLE = 32 };

bool entity_has_switchable_shadow(const Entity *entity);

/* The first light whose `_switchableshadow_target` names the model; or NULL. */
const Entity *entity_shadow_switch(const EntityList *entities, const Entity *model);

/* The first entity whose `targetname` is the light's `target`; or NULL. */
const Entity *entity_target(const NamedEntities *entities, Keys light);

static const Vec3 WHITE = {{1, 1, 1}};
