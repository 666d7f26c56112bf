#include "compilers/radiance/lights/keys.h"

#include "base/text.h"
#include "compilers/input/level/placed_level.h"

#include <strings.h>

bool key_names_texture(const char *value, const char *texture)
{
    enum { STORED_LETTERS = 15 };
    if (text_equal_any_case(value, texture))
        return true;
    value = text_file_name(value);
    size_t marks = strspn(value, "*!") && strspn(texture, "*!");
    return strlen(texture) <= STORED_LETTERS
           && strncasecmp(value + marks, texture + marks, STORED_LETTERS - marks) == 0;
}

bool entity_is_light(const Entity *entity)
{
    return text_starts_any_case(entity_class(entity), "light");
}

const Entity *entity_target(const EntityList *entities, Keys light)
{
    const char *target = key_text(light, KEY_LIGHT_TARGET);
    for (size_t i = 0; target && i < entities->count; i++) {
        const char *name = key_value(keys_of(&entities->items[i]), KEY_TARGETNAME);
        if (name && text_equal_any_case(name, target))
            return &entities->items[i];
    }
    return NULL;
}

bool entity_has_switchable_shadow(const Entity *entity)
{
    return entity_model(entity) && key_number(keys_of(entity), KEY_SWITCHABLE_SHADOW) > 0;
}
