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
    for (size_t i = 0; i < keys.pairs->count; i++)
        if (key_is(KEY_MINLIGHT_EXCLUDE, &keys.pairs->items[i]))
            rules->without_minlight = keys.pairs;
    rules->is_mottled = key_is_on_or(keys, KEY_MOTTLE, key_is_on(world, KEY_WORLD_MOTTLE));
    if (key_value(keys, KEY_AUTO_MINLIGHT))
        rules->centre_light =
            key_is_on(keys, KEY_AUTO_MINLIGHT) ? CENTRE_LIGHTS_ALL : CENTRE_LIGHTS_NONE;
}

/* An alpha of 0 means opaque, as it does to engines. */
static void read_glass(FaceRules *rules, const Group *group, Keys keys)
{
    double drawn = group->kind == GROUP_MODEL ? key_number(keys, KEY_ALPHA) : 0;
    double own = key_number(keys, KEY_LIGHT_ALPHA);
    rules->alpha = smaller(own > 0 ? own : drawn > 0 ? drawn : 1, 1);
    rules->sides = drawn > 0 && drawn < 1 ? 2 : 0;
    if (key_value(keys, KEY_TWO_SIDED))
        rules->sides = key_is_on(keys, KEY_TWO_SIDED) ? 2 : 1;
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
    rules->phong_convex = rules->phong_concave = rules->phong_across = NEVER_BLENDS;
    if (convex > 0 && key_is_on_or(world, KEY_ALLOWS_PHONG, true)) {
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
        rules->channels = (uint32_t)key_integer_or(keys, KEY_OBJECT_CHANNELS, 1);
        rules->shadows = shadows_of(&level->groups.items[i], keys, rules->channels);
        rules->ignores_lights = key_is_on(keys, KEY_LIGHT_IGNORE);
        rules->takes_ao = key_is_on(keys, KEY_TAKES_DIRT);
        rules->reflects = key_is_on(keys, KEY_REFLECTS);
        rules->surface_light_group = key_integer(keys, KEY_SURFACE_GROUP);
        double most = key_number(keys, KEY_OWN_MAXLIGHT);
        rules->most_light = most > 0 ? 2 * most : settings->most_light;
        rules->colourfulness = clamp(key_number_or(keys, KEY_COLOURFULNESS, 1), 0, 100);
        read_glass(rules, &level->groups.items[i], keys);
        read_minlight(rules, keys, settings->world);
        read_phong(rules, keys, settings->world);
    }
    return all;
}

Vec3 face_rules_minlight(const FaceRules *rules, const char *texture)
{
    const PairList *pairs = rules->without_minlight;
    for (size_t i = 0; pairs && i < pairs->count; i++)
        if (key_is(KEY_MINLIGHT_EXCLUDE, &pairs->items[i])
            && key_names_texture(pairs->items[i].value, texture))
            return (Vec3){0};
    return rules->minlight;
}
