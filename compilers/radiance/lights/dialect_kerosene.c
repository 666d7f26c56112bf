/* Kerosene's light classes, and their ancestors in Source. The two differ in the keys
 * that their tables have, and in a row of LampRules. */
#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/lighting.h"

enum { SOFT_PARTS = 16 };

/* A light's brightness is what it gives at this distance. */
static const double UNIT_DISTANCE = 100;

typedef struct {
    double brightness;           /* of a colour that is written without one */
    bool takes_lone_brightness;  /* one number is white light of that brightness */
    bool has_display_colours;    /* they are as a screen shows them, and not linear */
    bool pitch_counts_down;      /* in `angles` */
    bool attenuations_are_ratio; /* scaled to give the whole brightness at the unit distance */
    bool has_one_sun;
    bool ambient_reaches_indoors;
} LampRules;

/* One of a level's light entities. */
typedef struct {
    const LightingInput *input;
    const LampRules *rules;
    Keys keys;
} Lamp;

/* `r g b brightness`, or `r g b`. */
static Vec3 strength_of(const Lamp *lamp, Key key, Vec3 otherwise)
{
    double numbers[4] = {[3] = lamp->rules->brightness};
    int count = key_numbers(lamp->keys, key, numbers, 4);
    if (count == 1 && lamp->rules->takes_lone_brightness)
        return vec3_scale(WHITE, numbers[0]);
    if (count < 3)
        return otherwise;
    for (int channel = 0; channel < 3 && lamp->rules->has_display_colours; channel++)
        numbers[channel] = 255 * pow(larger(numbers[channel], 0) / 255, DISPLAY_GAMMA);
    return vec3_scale(vec3(numbers[0], numbers[1], numbers[2]), numbers[3] / 255);
}

static Vec3 aim_of(const Lamp *lamp, Vec3 position)
{
    const Entity *target = entity_target(lamp->input->entities, lamp->keys);
    Vec3 goal;
    if (target && key_read_vector(keys_of(target), KEY_ORIGIN, &goal)
        && vec3_distance(goal, position) > 0)
        return vec3_unit(vec3_sub(goal, position));

    Vec3 angles = key_vector(lamp->keys, KEY_LAMP_ANGLES);
    /* Editors write a `pitch` of 0 to mean "use angles". */
    double pitch = key_number(lamp->keys, KEY_LAMP_PITCH);
    if (pitch == 0)
        pitch = lamp->rules->pitch_counts_down ? -angles.x : angles.x;
    return direction_of(key_number_or(lamp->keys, KEY_LAMP_YAW, angles.y), pitch);
}

static Falloff falloff_of(const Lamp *lamp)
{
    double constant = key_number(lamp->keys, KEY_CONSTANT_ATTENUATION);
    double linear = key_number(lamp->keys, KEY_LINEAR_ATTENUATION);
    double quadratic = key_number(lamp->keys, KEY_QUADRATIC_ATTENUATION);
    if (!lamp->rules->attenuations_are_ratio)
        return (Falloff){0, constant, linear / UNIT_DISTANCE,
                         quadratic / (UNIT_DISTANCE * UNIT_DISTANCE), 1};

    if (constant + linear + quadratic <= 0)
        quadratic = 1;
    double whole = constant + (linear + quadratic * UNIT_DISTANCE) * UNIT_DISTANCE;
    return (Falloff){0, constant / whole, linear / whole, quadratic / whole, 1};
}

static Cone spot_cone(const Lamp *lamp)
{
    double inner = key_number(lamp->keys, KEY_INNER_CONE);
    double outer = key_number_or(lamp->keys, KEY_OUTER_CONE, inner);
    return cone_of(inner, outer, larger(key_number(lamp->keys, KEY_CONE_EXPONENT), 0.01));
}

static Light light_of(const Lamp *lamp, LightKind kind)
{
    const Settings *settings = lamp->input->settings;
    Light light = light_of_kind(kind, strength_of(lamp, KEY_LAMP_LIGHT, (Vec3){0}));
    light.position = key_vector(lamp->keys, KEY_ORIGIN);
    light.aim = aim_of(lamp, light.position);
    if (key_is_on_or(lamp->keys, KEY_LIGHT_DIRT, settings->ao_everywhere))
        light.ao = settings->ao;
    return light;
}

static void add_lamp(const Lamp *lamp, bool is_spot, Lighting *out)
{
    const LightingInput *input = lamp->input;
    Light light = light_of(lamp, LIGHT_POINT);
    if (!lighting_apply_style(input->settings, lamp->keys, &light))
        return;
    light.position = lighting_nudged(input->occluders->level, light.position);
    light.falloff = falloff_of(lamp);
    light.is_spot = is_spot;
    light.cone = spot_cone(lamp);
    lights_add_soft(input->job->arena, &out->lights, light, key_number(lamp->keys, KEY_LAMP_RADIUS),
                    SOFT_PARTS);
}

static void add_environment(const Lamp *lamp, Lighting *out)
{
    const LightingInput *input = lamp->input;
    Light sun = light_of(lamp, LIGHT_SUN);
    if (lighting_apply_style(input->settings, lamp->keys, &sun))
        lights_add_soft(input->job->arena, &out->lights, sun,
                        key_number(lamp->keys, KEY_SUN_SPREAD), SOFT_PARTS);
    out->sky_in_probes = sun.strength;

    Vec3 ambient = strength_of(lamp, KEY_SUN_AMBIENT, (Vec3){0});
    if (lamp->rules->ambient_reaches_indoors)
        out->ambient = vec3_add(out->ambient, ambient);
    Vec3 glow = vec3_scale(ambient, input->job->options->ambient_scale);
    out->sky_glow = vec3_add(out->sky_glow, strength_of(lamp, KEY_SKY_LIGHT, glow));
}

static void warn_if_dark(const Lamp *lamp, const char *class, size_t *told)
{
    Vec3 origin = key_vector(lamp->keys, KEY_ORIGIN);
    if (isnan(strength_of(lamp, KEY_LAMP_LIGHT, vec3(NAN, 0, 0)).x) && (*told)++ < MOST_WARNINGS)
        job_warn(lamp->input->job, "bad_light_value", origin.at, "Write it as \"255 255 255 200\".",
                 "the _light of this %s is missing or is not \"r g b brightness\", so it is dark",
                 class);
}

static void add_lights(const LightingInput *input, const LampRules *rules, Lighting *out)
{
    Keys world = input->settings->world;
    size_t suns = 0, dark = 0;
    for (size_t i = 0; i < input->entities->count && out->lights.count <= MOST_LIGHTS; i++) {
        const Entity *entity = &input->entities->items[i];
        const char *class = entity_class(entity);
        Lamp lamp = {input, rules, keys_in(world.dialect, entity)};
        if (text_equal(class, "light") || text_equal(class, "light_spot")) {
            warn_if_dark(&lamp, class, &dark);
            add_lamp(&lamp, text_equal(class, "light_spot"), out);
        } else if (text_equal(class, "light_environment") && (!suns++ || !rules->has_one_sun)) {
            add_environment(&lamp, out);
        }
    }
    if (suns > 1 && rules->has_one_sun)
        job_warn(input->job, "extra_suns", NULL, "Keep one light_environment.",
                 "of the %zu light_environment entities only the first shines, as in Source", suns);
    if (key_is_on_or(world, KEY_AMBIENT_DIRT, true))
        out->ambient_ao = input->settings->ao;
}

static void add_kerosene_lights(const LightingInput *input, Lighting *out)
{
    static const LampRules RULES = {
        .brightness = 200, .pitch_counts_down = true, .ambient_reaches_indoors = true};
    add_lights(input, &RULES, out);
}

static void add_source_lights(const LightingInput *input, Lighting *out)
{
    static const LampRules RULES = {.brightness = 200,
                                    .takes_lone_brightness = true,
                                    .has_display_colours = true,
                                    .attenuations_are_ratio = true,
                                    .has_one_sun = true};
    add_lights(input, &RULES, out);
}

const LightDialect KEROSENE_LIGHT_DIALECT = {
    .void_is_sky = true,
    .add_lights = add_kerosene_lights,
    .merged_styles_bounce = true,
};

const LightDialect SOURCE_LIGHT_DIALECT = {
    .void_is_sky = true,
    .add_lights = add_source_lights,
    .needs_surfaces = true,
    .merged_styles_bounce = true,
};
