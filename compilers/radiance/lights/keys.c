#include "compilers/radiance/lights/keys.h"

#include "base/text.h"
#include "compilers/input/level/placed_level.h"

#include <strings.h>

bool key_names_texture(const char *value, const char *texture)
{
    enum { STORED_LETTERS = 15 };
    /* Quake 3's formats keep the folder that its sources leave out. */
    static const char FOLDER[] = "textures/";
    if (text_equal_any_case(value, texture)
        || (text_starts_any_case(texture, FOLDER)
            && text_equal_any_case(value, texture + strlen(FOLDER))))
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

const Entity *entity_target(const NamedEntities *entities, Keys light)
{
    return entity_named(entities, key_text(light, KEY_LIGHT_TARGET));
}

bool entity_has_switchable_shadow(const Entity *entity)
{
    return entity_model(entity) && key_number(keys_of(entity), KEY_SWITCHABLE_SHADOW) > 0;
}

const Entity *entity_shadow_switch(const EntityList *entities, const Entity *model)
{
    const char *name = entity_model(model) ? key_text(keys_of(model), KEY_SWITCH_NAME) : NULL;
    for (size_t i = 0; name && i < entities->count; i++) {
        const char *target = entity_is_light(&entities->items[i])
                                 ? key_text(keys_of(&entities->items[i]), KEY_SHADOW_TARGET)
                                 : NULL;
        if (target && text_equal(target, name))
            return &entities->items[i];
    }
    return NULL;
}
