#include "compilers/radiance/lights/face_rules.h"

#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"

static const double DEFAULT_PHONG_DEGREES = 89, NEVER_BLENDS = 2;

/* So that a right angle, or any other that equals the limit, does not fall to rounding. */
static const double PHONG_SLACK = 1e-6;

static void read_minlight(FaceRules *rules, Keys keys, Keys world)
{
    double of_world = key_number_or(world, KEY_WORLD_MINLIGHT, key_number(world, KEY_WORLD_LIGHT));
    Vec3 colour = key_vector(world, KEY_WORLD_MINLIGHT_COLOUR);
    double own = key_number(keys, KEY_MINLIGHT);
    if (own > of_world)
        rules->minlight = vec3_scale(key_vector_or(keys, KEY_MINLIGHT_COLOUR, colour), own);
    else if (own >= 0)
        rules->minlight = vec3_scale(colour, of_world);
    rules->without_minlight[0] = key_value(keys, KEY_MINLIGHT_EXCLUDE);
    rules->without_minlight[1] = key_value(keys, KEY_MINLIGHT_EXCLUDE_2);
    rules->without_minlight[2] = key_value(keys, KEY_MINLIGHT_EXCLUDE_3);
}

static bool says(Keys keys, Key key)
{
    const char *value = key_value(keys, key);
    return value && *value;
}

static void read_phong(FaceRules *rules, Keys keys, Keys world)
{
    if (!says(keys, KEY_PHONG) && !says(keys, KEY_PHONG_ANGLE))
        keys = world;
    double convex = key_number(keys, KEY_PHONG_ANGLE);
    if (convex == 0 && key_number(keys, KEY_PHONG) != 0)
        convex = DEFAULT_PHONG_DEGREES;
    double concave = key_number(keys, KEY_PHONG_ANGLE_CONCAVE);
    rules->phong_convex = rules->phong_concave = NEVER_BLENDS;
    if (convex > 0) {
        rules->phong_convex = cos(radians(smaller(convex, 180))) - PHONG_SLACK;
        rules->phong_concave =
            cos(radians(smaller(concave > 0 ? concave : convex, 180))) - PHONG_SLACK;
    }
    rules->phong_group = key_integer(keys, KEY_PHONG_GROUP);
}

static unsigned shadows_of(const Group *group, Keys keys, uint32_t channels)
{
    bool by_default = group->kind == GROUP_WORLD || (group->kind == GROUP_MODEL && channels != 1);
    if (key_is_on_or(keys, KEY_SHADOW, by_default))
        return SHADOWS_ALL;
    bool itself = key_is_on(keys, KEY_SHADOW_SELF);
    bool world = key_is_on(keys, KEY_SHADOW_WORLD_ONLY);
    if (group->kind != GROUP_MODEL)
        return 0;
    return (itself ? SHADOWS_ITSELF : 0) | (world ? SHADOWS_WORLD : 0);
}

const FaceRules *face_rules_of_groups(Arena *arena, const Level *level, const Settings *settings)
{
    FaceRules *all = NEW(arena, FaceRules, level->groups.count);
    for (size_t i = 0; i < level->groups.count; i++) {
        Keys keys = {&level->groups.items[i].keys, level->dialect};
        FaceRules *rules = &all[i];
        rules->channels = (uint32_t)key_integer(keys, KEY_OBJECT_CHANNELS);
        rules->shadows = shadows_of(&level->groups.items[i], keys, rules->channels);
        rules->ignores_lights = key_is_on(keys, KEY_LIGHT_IGNORE);
        rules->takes_ao = key_is_on(keys, KEY_TAKES_DIRT);
        rules->reflects = key_is_on(keys, KEY_REFLECTS);
        rules->surface_light_group = key_integer(keys, KEY_SURFACE_GROUP);
        read_minlight(rules, keys, settings->world);
        read_phong(rules, keys, settings->world);
    }
    return all;
}

Vec3 face_rules_minlight(const FaceRules *rules, const char *texture)
{
    for (size_t i = 0; i < COUNT_OF(rules->without_minlight); i++)
        if (rules->without_minlight[i] && key_names_texture(rules->without_minlight[i], texture))
            return (Vec3){0};
    return rules->minlight;
}
