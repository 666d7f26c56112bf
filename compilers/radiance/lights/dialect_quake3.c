/* Quake 3's light entities, and the suns of its shaders. */
#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/lighting.h"

enum { SUN_PARTS = 16 };

static const double POINT_SCALE = 7500, LINEAR_SCALE = 0.9375, NEAREST = 16;

/* Quake 3 keeps its suns and glowing surfaces in shader scripts. Where those were not found these
 * stand in for them: the second only in a level that has no other light. */
static const Vec3 FALLBACK_SKY = {{56, 58, 64}}, FALLBACK_AMBIENT = {{32, 32, 32}};

static Vec3 hue_of(Keys keys)
{
    Vec3 colour = key_vector(keys, KEY_QUAKE3_COLOUR);
    double most = larger(larger(colour.x, colour.y), colour.z);
    return most > 0 ? vec3_scale(colour, 1 / most) : WHITE;
}

static void aim_spot(const LightingInput *input, Keys keys, Light *light)
{
    const Entity *target = entity_target(input->entities, keys);
    Vec3 goal;
    if (!target || !key_read_vector(keys_of(target), KEY_ORIGIN, &goal))
        return;
    double distance = vec3_distance(goal, light->position);
    double radius = key_number(keys, KEY_SPOT_RADIUS);
    light->is_spot = distance > 0;
    light->aim = vec3_unit(vec3_sub(goal, light->position));
    light->cone = cone_of(atan2(radius - 16, distance) / radians(1),
                          atan2(radius + 16, distance) / radians(1), 1);
}

static Light lamp_of(const LightingInput *input, Keys keys)
{
    double strength = key_number(keys, KEY_QUAKE3_LIGHT) * key_number(keys, KEY_LIGHT_SCALE);
    Falloff falloff = {.quadratic = 1 / POINT_SCALE, .nearest = NEAREST};
    if (key_is_on(keys, KEY_IS_LINEAR) && strength != 0) {
        strength *= LINEAR_SCALE;
        falloff = (Falloff){.fade = larger(key_number(keys, KEY_FADE), 1e-3) / fabs(strength),
                            .constant = 1,
                            .nearest = NEAREST};
    }
    Light light = light_of_kind(LIGHT_POINT, vec3_scale(hue_of(keys), strength));
    light.falloff = falloff;
    light.flatness = key_is_on(keys, KEY_IGNORES_ANGLE) ? 1 : 0;
    if (input->settings->storage.has_layers)
        lighting_apply_style(input->settings, keys, &light);
    light.position = lighting_nudged(input->occluders->level, key_vector(keys, KEY_ORIGIN));
    aim_spot(input, keys, &light);
    if (light.is_spot && key_is_on(keys, KEY_IS_SUN))
        light.kind = LIGHT_SUN;
    return light;
}

/* What the shaders of the drawn surfaces say. */
typedef struct {
    bool any_glow, sky_has_shader;
    SunList suns; /* of the first sky that has any */
} ShaderLights;

static ShaderLights shader_lights_of(const Occluders *occluders)
{
    ShaderLights shaders = {0};
    for (size_t i = 0; i < occluders->level->faces.count; i++) {
        const Material *material =
            &occluders->level->materials.items[occluders->surfaces.items[i].mapping->material];
        shaders.any_glow |= vec3_length(material->emission) > 0;
        shaders.sky_has_shader |= material->has_shader && occluders->of_surface[i].is_sky;
        if (!shaders.suns.count && occluders->of_surface[i].is_sky)
            shaders.suns = material->suns;
    }
    return shaders;
}

static void add_lights(const LightingInput *input, Lighting *out)
{
    Arena *arena = input->job->arena;
    Keys world = input->settings->world;
    for (size_t i = 0; i < input->entities->count; i++) {
        const Entity *entity = &input->entities->items[i];
        if (text_equal_any_case(entity_class(entity), "light"))
            LIST_PUSH(arena, &out->lights, lamp_of(input, keys_in(world.dialect, entity)));
    }
    ShaderLights shaders = shader_lights_of(input->occluders);
    for (size_t i = 0; i < shaders.suns.count; i++) {
        Sun from = shaders.suns.items[i];
        Light sun = light_of_kind(LIGHT_SUN, from.strength);
        sun.aim = vec3_scale(direction_of(from.yaw, from.pitch), -1);
        lights_add_soft(arena, &out->lights, sun, from.spread, SUN_PARTS);
    }
    out->ambient = vec3_scale(hue_of(world), key_number(world, KEY_AMBIENT));
    if (!out->lights.count && vec3_length(out->ambient) == 0 && !shaders.any_glow) {
        job_warn(input->job, "no_lights", NULL,
                 "Add light entities or an ambient key on worldspawn, or name the game's folder "
                 "with --content.",
                 "no entity or shader gives light, so the level gets an even light");
        out->ambient = FALLBACK_AMBIENT;
        out->ambient_ao = input->settings->ao;
    }
    out->sky_in_probes = FALLBACK_SKY;
    if (!shaders.sky_has_shader) {
        out->sky_only_fills = out->lights.count > 0;
        out->sky_glow = FALLBACK_SKY;
    }
}

const LightDialect QUAKE3_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .is_display_space = true,
    .needs_surfaces = true,
    .merged_styles_bounce = true,
};
