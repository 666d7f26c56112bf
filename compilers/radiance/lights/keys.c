#include "compilers/radiance/lights/keys.h"

#include "base/text.h"
#include "compilers/input/level/placed_level.h"

#include <strings.h>

static const char *value_of(const PairList *keys, const char *key)
{
    const char *value = pairs_get(keys, key);
    return value ? value : pairs_get(keys, key + 1);
}

const char *key_text(const PairList *keys, const char *key)
{
    const char *value = value_of(keys, key);
    return value && *value ? value : NULL;
}

double key_number(const PairList *keys, const char *key, double otherwise)
{
    const char *value = key_text(keys, key);
    double number;
    if (value)
        value += strspn(value, " \t");
    return value && text_scan_number(value, value + strlen(value), &number) ? number : otherwise;
}

int32_t key_integer(const PairList *keys, const char *key, int32_t otherwise)
{
    return (int32_t)clamp(key_number(keys, key, otherwise), INT32_MIN, INT32_MAX);
}

bool key_vector(const PairList *keys, const char *key, Vec3 *out)
{
    return pairs_vector(keys, key, out) || pairs_vector(keys, key + 1, out);
}

Vec3 colour_factors(Vec3 written)
{
    bool is_fraction = written.x <= 1 && written.y <= 1 && written.z <= 1;
    return is_fraction ? written : vec3_scale(written, 1.0 / 255);
}

Vec3 key_colour(const PairList *keys, const char *key, Vec3 otherwise)
{
    Vec3 written;
    return key_vector(keys, key, &written) ? colour_factors(written) : otherwise;
}

bool key_is_on(const PairList *keys, const char *key)
{
    double number = key_number(keys, key, 1);
    return value_of(keys, key) && number != 0 && number != -1;
}

bool key_override(const PairList *keys, const char *key, bool otherwise)
{
    double number = key_number(keys, key, 0);
    return number == 0 ? otherwise : number > 0;
}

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

const Entity *entity_target(const EntityList *entities, const Entity *entity)
{
    const char *target = pairs_get(&entity->pairs, "target");
    for (size_t i = 0; target && *target && i < entities->count; i++) {
        const char *name = pairs_get(&entities->items[i].pairs, "targetname");
        if (name && text_equal_any_case(name, target))
            return &entities->items[i];
    }
    return NULL;
}

bool entity_has_switchable_shadow(const Entity *entity)
{
    return entity_model(entity) && pairs_number(&entity->pairs, "_switchableshadow", 0) > 0;
}
