#include "compilers/radiance/lights/face_rules.h"

#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"

static const double DEFAULT_PHONG_DEGREES = 89, NEVER_BLENDS = 2;

/* So that a right angle, or any other that equals the limit, does not fall to rounding. */
static const double PHONG_SLACK = 1e-6;

static Vec3 minlight_colour(const PairList *keys, Vec3 otherwise)
{
    return key_colour(keys, "_minlight_color", key_colour(keys, "_mincolor", otherwise));
}

static void read_minlight(FaceRules *rules, const PairList *keys, const Settings *settings)
{
    const PairList *world = settings->world;
    double of_world =
        settings->dialect->world_light_is_minlight ? key_number(world, "_light", 0) : 0;
    of_world = key_number(world, "_minlight", of_world);
    Vec3 colour = minlight_colour(world, WHITE);
    double own = pairs_number(keys, "_minlight", 0);
    if (own > of_world)
        rules->minlight = vec3_scale(minlight_colour(keys, colour), own);
    else if (own >= 0)
        rules->minlight = vec3_scale(colour, of_world);
    rules->without_minlight[0] = pairs_get(keys, "_minlight_exclude");
    rules->without_minlight[1] = pairs_get(keys, "_minlight_exclude2");
    rules->without_minlight[2] = pairs_get(keys, "_minlight_exclude3");
}

static void read_phong(FaceRules *rules, const PairList *keys, const PairList *world)
{
    if (!key_text(keys, "_phong") && !key_text(keys, "_phong_angle"))
        keys = world;
    double convex = key_number(keys, "_phong_angle", 0);
    if (convex == 0 && key_number(keys, "_phong", 0) != 0)
        convex = DEFAULT_PHONG_DEGREES;
    double concave = key_number(keys, "_phong_angle_concave", 0);
    rules->phong_convex = rules->phong_concave = NEVER_BLENDS;
    if (convex > 0) {
        rules->phong_convex = cos(radians(smaller(convex, 180))) - PHONG_SLACK;
        rules->phong_concave =
            cos(radians(smaller(concave > 0 ? concave : convex, 180))) - PHONG_SLACK;
    }
    rules->phong_group = key_integer(keys, "_phong_group", 0);
}

static unsigned shadows_of(const Group *group, uint32_t channels)
{
    const PairList *keys = &group->keys;
    bool by_default = group->kind == GROUP_WORLD || (group->kind == GROUP_MODEL && channels != 1);
    if (key_override(keys, "_shadow", by_default))
        return SHADOWS_ALL;
    bool itself = key_override(keys, "_shadowself", key_override(keys, "_selfshadow", false));
    bool world = key_override(keys, "_shadowworldonly", false);
    if (group->kind != GROUP_MODEL)
        return 0;
    return (itself ? SHADOWS_ITSELF : 0) | (world ? SHADOWS_WORLD : 0);
}

const FaceRules *face_rules_of_groups(Arena *arena, const Level *level, const Settings *settings)
{
    FaceRules *all = NEW(arena, FaceRules, level->groups.count);
    for (size_t i = 0; i < level->groups.count; i++) {
        const PairList *keys = &level->groups.items[i].keys;
        FaceRules *rules = &all[i];
        rules->channels = (uint32_t)key_integer(keys, "_object_channel_mask", 1);
        rules->shadows = shadows_of(&level->groups.items[i], rules->channels);
        rules->ignores_lights = key_override(keys, "_lightignore", false);
        rules->takes_ao = key_override(keys, "_dirt", true);
        rules->reflects = key_override(keys, "_bounce", true);
        rules->surface_light_group = key_integer(keys, "_surflight_group", 0);
        read_minlight(rules, keys, settings);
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
