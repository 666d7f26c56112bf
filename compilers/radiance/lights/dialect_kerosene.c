/* Kerosene's light classes. GoldSrc's and Source's are their ancestors, and are read as they are.
 */
#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/lighting.h"

enum { SOFT_PARTS = 16 };

/* A light's brightness is what it gives at this distance. */
static const double UNIT_DISTANCE = 100;

static Dialect dialect_of(const LightingInput *input)
{
    return input->occluders->level->dialect;
}

/* `r g b brightness`, or `r g b`; GoldSrc may give a brightness alone. Source's colours are as
 * a screen shows them, and the others' are linear. */
static Vec3 strength_of(const PairList *keys, const char *key, Dialect dialect, Vec3 otherwise)
{
    double numbers[4] = {[3] = dialect == DIALECT_GOLDSRC ? 255 : 200};
    int count = text_numbers(pairs_get(keys, key), numbers, 4);
    if (count == 1 && dialect != DIALECT_KEROSENE)
        return vec3_scale(WHITE, numbers[0]);
    if (count < 3)
        return otherwise;
    for (int channel = 0; channel < 3 && dialect == DIALECT_SOURCE; channel++)
        numbers[channel] = 255 * pow(larger(numbers[channel], 0) / 255, DISPLAY_GAMMA);
    return vec3_scale(vec3(numbers[0], numbers[1], numbers[2]), numbers[3] / 255);
}

static Vec3 aim_of(const LightingInput *input, const Entity *entity, Vec3 position)
{
    const PairList *keys = &entity->pairs;
    bool kerosene = dialect_of(input) == DIALECT_KEROSENE;
    const Entity *target = kerosene ? NULL : entity_target(input->entities, entity);
    Vec3 angles = {0}, goal;
    if (target && pairs_vector(&target->pairs, "origin", &goal)
        && vec3_distance(goal, position) > 0)
        return vec3_unit(vec3_sub(goal, position));

    pairs_vector(keys, "angles", &angles);
    double yaw = kerosene ? angles.y : pairs_number(keys, "angle", angles.y);
    /* Editors write a `pitch` of 0 to mean "use angles", whose pitch counts downward in Kerosene.
     */
    double pitch = pairs_number(keys, "pitch", 0);
    return direction_of(yaw, pitch != 0 ? pitch : kerosene ? -angles.x : angles.x);
}

static Falloff falloff_of(const PairList *keys, Dialect dialect)
{
    double constant = pairs_number(keys, "_constant_attn", 0);
    double linear = pairs_number(keys, "_linear_attn", 0);
    double quadratic = pairs_number(keys, "_quadratic_attn", 1);
    if (dialect == DIALECT_KEROSENE)
        return (Falloff){0, constant, linear / UNIT_DISTANCE,
                         quadratic / (UNIT_DISTANCE * UNIT_DISTANCE), 1};

    /* Source's three are a ratio, scaled to give the whole brightness at the unit distance. */
    if (constant + linear + quadratic <= 0)
        quadratic = 1;
    double whole = constant + (linear + quadratic * UNIT_DISTANCE) * UNIT_DISTANCE;
    return (Falloff){0, constant / whole, linear / whole, quadratic / whole, 1};
}

static Cone spot_cone(const PairList *keys, Dialect dialect)
{
    double exponent = larger(pairs_number(keys, "_exponent", 1), 0.01);
    if (dialect != DIALECT_GOLDSRC)
        return cone_of(pairs_number(keys, "_inner_cone", 30), pairs_number(keys, "_cone", 45),
                       exponent);
    double inner = pairs_number(keys, "_cone", 10);
    return cone_of(inner, larger(pairs_number(keys, "_cone2", inner), inner), exponent);
}

static Light light_of(const LightingInput *input, const Entity *entity, LightKind kind)
{
    const Settings *settings = input->settings;
    const PairList *keys = &entity->pairs;
    Light light = light_of_kind(kind, strength_of(keys, "_light", dialect_of(input), (Vec3){0}));
    pairs_vector(keys, "origin", &light.position);
    light.aim = aim_of(input, entity, light.position);
    if (key_override(keys, "_dirt", settings->ao_everywhere))
        light.ao = settings->ao;
    return light;
}

/* Its lamps grow with the cube of their brightness, and a black one takes a default. */
static void make_goldsrc_lamp(const LightingInput *input, const Entity *entity, Light *light)
{
    light->is_spot |= entity_target(input->entities, entity) != NULL;
    if (vec3_length(light->strength) == 0)
        light->strength = vec3_scale(WHITE, light->is_spot ? 500 : 300);
    double most = larger(colour_brightest(light->strength), 1e-3);
    light->falloff = (Falloff){.quadratic = 10 / (most * most), .nearest = 1};
    light->cone.follows_cosine = true;
}

static void add_lamp(const LightingInput *input, const Entity *entity, bool is_spot, Lighting *out)
{
    const PairList *keys = &entity->pairs;
    Dialect dialect = dialect_of(input);
    Light light = light_of(input, entity, LIGHT_POINT);
    if (!lighting_apply_style(input->settings, keys, &light))
        return;
    light.position = lighting_nudged(input->occluders->level, light.position);
    light.falloff = falloff_of(keys, dialect);
    light.is_spot = is_spot;
    light.cone = spot_cone(keys, dialect);
    if (dialect == DIALECT_GOLDSRC)
        make_goldsrc_lamp(input, entity, &light);
    lights_add_soft(input->job->arena, &out->lights, light, pairs_number(keys, "_radius", 0),
                    SOFT_PARTS);
}

static void add_environment(const LightingInput *input, const Entity *entity, Lighting *out)
{
    const PairList *keys = &entity->pairs;
    Dialect dialect = dialect_of(input);
    Light sun = light_of(input, entity, LIGHT_SUN);
    double spread = pairs_number(keys, "_spread", pairs_number(keys, "SunSpreadAngle", 0));
    if (lighting_apply_style(input->settings, keys, &sun))
        lights_add_soft(input->job->arena, &out->lights, sun, spread, SOFT_PARTS);
    out->sky_in_probes = sun.strength;

    /* GoldSrc's sky gives a share of the sun's light. Only Kerosene's ambient reaches indoors. */
    Vec3 share_of_sun = vec3_scale(sun.strength, dialect == DIALECT_GOLDSRC ? 0.5 : 0);
    Vec3 ambient = strength_of(keys, "_ambient", dialect, share_of_sun);
    if (dialect == DIALECT_KEROSENE)
        out->ambient = vec3_add(out->ambient, ambient);
    Vec3 glow = vec3_scale(ambient, input->job->options->ambient_scale);
    out->sky_glow = vec3_add(out->sky_glow, strength_of(keys, "_sky", dialect, glow));
}

static void warn_if_dark(const LightingInput *input, const Entity *entity, size_t *told)
{
    Vec3 origin = {0},
         strength = strength_of(&entity->pairs, "_light", dialect_of(input), vec3(NAN, 0, 0));
    pairs_vector(&entity->pairs, "origin", &origin);
    if (isnan(strength.x) && dialect_of(input) != DIALECT_GOLDSRC && (*told)++ < MOST_WARNINGS)
        job_warn(input->job, "bad_light_value", origin.at, "Write it as \"255 255 255 200\".",
                 "the _light of this %s is missing or is not \"r g b brightness\", so it is dark",
                 entity_class(entity));
}

static void add_lights(const LightingInput *input, Lighting *out)
{
    size_t suns = 0, dark = 0;
    bool has_one_sun = dialect_of(input) == DIALECT_SOURCE;
    for (size_t i = 0; i < input->entities->count && out->lights.count <= MOST_LIGHTS; i++) {
        const Entity *entity = &input->entities->items[i];
        const char *class = entity_class(entity);
        if (text_equal(class, "light") || text_equal(class, "light_spot")) {
            warn_if_dark(input, entity, &dark);
            add_lamp(input, entity, text_equal(class, "light_spot"), out);
        } else if (text_equal(class, "light_environment") && (!suns++ || !has_one_sun)) {
            add_environment(input, entity, out);
        }
    }
    if (suns > 1 && has_one_sun)
        job_warn(input->job, "extra_suns", NULL, "Keep one light_environment.",
                 "of the %zu light_environment entities only the first shines, as in Source", suns);
    if (key_override(input->settings->world, "_ambient_dirt", true))
        out->ambient_ao = input->settings->ao;
}

const LightDialect KEROSENE_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .ao_depth = 64,
    .bounces_by_default = true,
    .merged_styles_bounce = true,
    .ignores_starts_off = true,
};

const LightDialect SOURCE_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .ao_depth = 64,
    .bounces_by_default = true,
    .needs_surfaces = true,
    .merged_styles_bounce = true,
};

const LightDialect GOLDSRC_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .ao_depth = 64,
    .bounces_by_default = true,
    .has_texture_lights = true,
    .needs_surfaces = true,
    .merged_styles_bounce = true,
};
