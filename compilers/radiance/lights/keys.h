/* What Radiance asks of an entity, beyond the single keys that dialects/keys.h reads. */
#pragma once
#include "compilers/input/dialects/keys.h"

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

/* The first entity with that `targetname`, in any case. NULL for none, or no name. */
const Entity *entity_named(const EntityList *entities, const char *target);

/* The first entity whose `targetname` is the light's `target`, in any case; or NULL. */
const Entity *entity_target(const EntityList *entities, Keys light);

static const Vec3 WHITE = {{1, 1, 1}};
