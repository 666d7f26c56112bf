/* Quake 3's light entities. */
#include "base/text.h"
#include "compilers/radiance/keys.h"
#include "compilers/radiance/lighting.h"
#include "compilers/rays/sampling.h"

enum { FADES_LINEARLY = 1 };

static const double POINT_SCALE = 7500, LINEAR_SCALE = 0.9375, NEAREST = 16;

/* Quake 3 keeps its suns and glowing surfaces in shader scripts, which are not read. These stand
 * in for them: the second only in a level that has no other light. */
static const Vec3 STAND_IN_SKY = {{56, 58, 64}}, STAND_IN_AMBIENT = {{32, 32, 32}};

static Vec3 hue_of(const PairList *keys)
{
    Vec3 colour = key_colour(keys, "_color", WHITE);
    double most = larger(larger(colour.x, colour.y), colour.z);
    return most > 0 ? vec3_scale(colour, 1 / most) : WHITE;
}

static void aim_spot(const LightingInput *input, const Entity *entity, Light *light)
{
    const Entity *target = entity_target(input->entities, entity);
    Vec3 goal;
    if (!target || !pairs_vector(&target->pairs, "origin", &goal))
        return;
    double distance = vec3_distance(goal, light->position);
    double radius = pairs_number(&entity->pairs, "radius", 64);
    light->is_spot = distance > 0;
    light->aim = vec3_unit(vec3_sub(goal, light->position));
    light->cone = cone_of(atan2(radius - 16, distance) / radians(1),
                          atan2(radius + 16, distance) / radians(1), 1);
}

static Light lamp_of(const LightingInput *input, const Entity *entity)
{
    const PairList *keys = &entity->pairs;
    double strength = key_number(keys, "_light", 300) * key_number(keys, "_scale", 1);
    Falloff falloff = {.quadratic = 1 / POINT_SCALE, .nearest = NEAREST};
    if ((key_integer(keys, "_spawnflags", 0) & FADES_LINEARLY) && strength != 0) {
        strength *= LINEAR_SCALE;
        falloff = (Falloff){.fade = 1 / fabs(strength), .constant = 1, .nearest = NEAREST};
    }
    Light light = light_of_kind(LIGHT_POINT, vec3_scale(hue_of(keys), strength));
    light.falloff = falloff;
    pairs_vector(keys, "origin", &light.position);
    light.position = lighting_nudged(input->occluders->level, light.position);
    aim_spot(input, entity, &light);
    if (light.is_spot && key_is_on(keys, "_sun"))
        light.kind = LIGHT_SUN;
    return light;
}

void lighting_add_quake3(const LightingInput *input, Lighting *out)
{
    for (size_t i = 0; i < input->entities->count; i++) {
        const Entity *entity = &input->entities->items[i];
        if (text_equal_any_case(entity_class(entity), "light"))
            LIST_PUSH(input->job->arena, &out->lights, lamp_of(input, entity));
    }
    const PairList *world = input->settings->world;
    out->ambient = vec3_scale(hue_of(world), key_number(world, "_ambient", 0));
    if (!out->lights.count && vec3_length(out->ambient) == 0) {
        job_warn(input->job, "no_lights", NULL,
                 "Add light entities, or an ambient key on worldspawn.",
                 "there are no light entities and shaders are not read, so the level gets an even "
                 "light");
        out->ambient = STAND_IN_AMBIENT;
        out->ambient_dirt = input->settings->dirt;
    }
    out->sky_only_fills = out->lights.count > 0;
    out->sky_glow = out->sky_in_probes = STAND_IN_SKY;
}
