/* Quake's lights, with the keys that today's maps use. */
#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/surface_lights.h"

enum { PENUMBRA_PARTS = 64, MOST_PARTS = 256 };
enum { DOME_RINGS = 4, SUNS_IN_RING = 16, DOME_PARTS = DOME_RINGS * SUNS_IN_RING + 1 };

enum { UPPER_DOME = 1, LOWER_DOME = -1 };

typedef enum {
    DELAY_LINEAR,
    DELAY_INVERSE,
    DELAY_INVERSE_SQUARE,
    DELAY_NONE,
    DELAY_FLOOR,
    DELAY_SOFT_INVERSE_SQUARE,
    DELAY_CAPPED_INVERSE_SQUARE,
} Delay;

static int32_t delay_of(Keys keys)
{
    static const char *const NAMES[] = {"linear",   "inverse",  "inverse2",
                                        "infinite", "localmin", "inverse2a"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_equal_any_case(key_text(keys, KEY_DELAY), NAMES[i]))
            return (int32_t)i;
    return key_integer(keys, KEY_DELAY);
}

/* The distance at which the inverse falloffs give a light's whole strength. */
static const double UNIT_DISTANCE = 128;

static double flatness_of(double angle_scale, double otherwise)
{
    return angle_scale >= 0 && angle_scale <= 1 ? 1 - angle_scale : otherwise;
}

/* A value out of range counts as absent. */
static double world_flatness(Keys world)
{
    double usual = key_default(world.dialect, KEY_WORLD_ANGLE_SCALE);
    return flatness_of(key_number(world, KEY_WORLD_ANGLE_SCALE), 1 - usual);
}

static AoStrength ao_of(const Settings *settings, Keys keys, Key key)
{
    return key_is_on_or(keys, key, settings->ao_everywhere) ? settings->ao : (AoStrength){0};
}

static void add_dome(Arena *arena, LightList *lights, Light sun, int up)
{
    sun.strength = vec3_scale(sun.strength, 1.0 / DOME_PARTS);
    sun.parts = DOME_PARTS;
    sun.is_sparse = true;
    for (int i = 0; i < DOME_PARTS; i++) {
        int ring = i / SUNS_IN_RING;
        double yaw = 360.0 / SUNS_IN_RING * (i % SUNS_IN_RING + (double)ring / DOME_RINGS);
        double elevation = ring < DOME_RINGS ? 9 + 18 * ring : 90;
        sun.aim = vec3_scale(direction_of(yaw, up * elevation), -1);
        LIST_PUSH(arena, lights, sun);
    }
}

static Light world_sun(const Settings *settings, Key strength, Key colour, Key ao)
{
    Keys world = settings->world;
    Light sun = light_of_kind(LIGHT_SUN,
                              vec3_scale(key_vector(world, colour), key_number(world, strength)));
    sun.flatness = world_flatness(world);
    sun.ao = ao_of(settings, world, ao);
    return sun;
}

static Vec3 sun_aim(Keys world, Key key)
{
    Vec3 mangle = {0};
    if (key_numbers(world, key, mangle.at, 3) < 1)
        mangle = key_vector(world, key);
    return direction_of(mangle.x, mangle.y);
}

static void add_world_suns(Arena *arena, const Settings *settings, Lighting *out)
{
    Keys world = settings->world;
    double penumbra = key_number(world, KEY_SUN_PENUMBRA);
    Light sun = world_sun(settings, KEY_SUN, KEY_SUN_COLOUR, KEY_SUN_DIRT);
    sun.aim = sun_aim(world, KEY_SUN_MANGLE);
    lights_add_soft(arena, &out->lights, sun, penumbra, PENUMBRA_PARTS);

    sun = world_sun(settings, KEY_SUN_2, KEY_SUN_2_COLOUR, KEY_SUN_DIRT);
    sun.aim = sun_aim(world, KEY_SUN_2_MANGLE);
    lights_add_soft(arena, &out->lights, sun, penumbra, PENUMBRA_PARTS);

    sun = world_sun(settings, KEY_UPPER_DOME, KEY_UPPER_DOME_COLOUR, KEY_DOME_DIRT);
    add_dome(arena, &out->lights, sun, UPPER_DOME);
    out->sky_in_probes = sun.strength;

    sun = world_sun(settings, KEY_LOWER_DOME, KEY_LOWER_DOME_COLOUR, KEY_DOME_DIRT);
    add_dome(arena, &out->lights, sun, LOWER_DOME);
}

typedef struct {
    double level;
    Vec3 colour; /* white unless it is given */
    bool gives_colour;
} Strength;

/* `light` is L, `r g b` or `r g b L`. */
static Strength strength_of(Keys keys)
{
    double numbers[4] = {[3] = key_default(keys.dialect, KEY_QUAKE_LIGHT)};
    bool has_colour = key_numbers(keys, KEY_QUAKE_LIGHT, numbers, 4) >= 3;
    Vec3 colour = has_colour ? colour_factors(vec3(numbers[0], numbers[1], numbers[2])) : WHITE;
    bool has_key = key_read_vector(keys, KEY_QUAKE_COLOUR, &colour);
    return (Strength){has_colour ? numbers[3] : key_number(keys, KEY_QUAKE_LIGHT), colour,
                      has_colour || has_key};
}

/* An unknown `delay` gives a falloff of all zeros, which is dark. */
static Falloff falloff_of(Keys keys, Keys world, double level)
{
    double wait = key_number(keys, KEY_WAIT), end = key_number(keys, KEY_FALLOFF);
    double stretch = (wait > 0 ? wait : 1) * larger(key_number(world, KEY_DISTANCE_SCALE), 0);
    double rate = stretch / UNIT_DISTANCE;
    switch (delay_of(keys)) {
    case DELAY_LINEAR:
        return (Falloff){.fade = end > 0 ? 1 / end : stretch / fabs(level), .constant = 1};
    case DELAY_INVERSE:
        return (Falloff){.linear = rate, .nearest = 1};
    case DELAY_INVERSE_SQUARE:
        return (Falloff){.quadratic = rate * rate, .nearest = 1};
    case DELAY_NONE:
    case DELAY_FLOOR:
        return (Falloff){.constant = 1};
    case DELAY_SOFT_INVERSE_SQUARE:
        return (Falloff){.constant = 1, .linear = 2 * rate, .quadratic = rate * rate};
    case DELAY_CAPPED_INVERSE_SQUARE:
        return (Falloff){.quadratic = stretch * stretch,
                         .nearest = UNIT_DISTANCE / larger(stretch, 1e-6)};
    default:
        return (Falloff){0};
    }
}

static LightRole role_of(const Settings *settings, Keys keys, double level)
{
    if (delay_of(keys) == DELAY_FLOOR)
        return settings->adds_minlight ? ROLE_ADDITIVE : ROLE_MINLIGHT;
    return level < 0 ? ROLE_ADDITIVE : ROLE_DIRECT;
}

static void aim_light(const LightingInput *input, Keys keys, Light *light)
{
    const Entity *target = entity_target(input->entities, keys);
    Vec3 goal = {0}, mangle = {0};
    light->is_spot = key_read_vector(keys, KEY_MANGLE, &mangle) || target;
    if (target)
        key_read_vector(keys_of(target), KEY_ORIGIN, &goal);
    bool by_mangle = !target && (!key_is_on(keys, KEY_IS_SUN) || vec3_length(mangle) > 0);
    light->aim =
        by_mangle ? direction_of(mangle.x, mangle.y) : vec3_unit(vec3_sub(goal, light->position));

    double width = key_number(keys, KEY_SPOT_WIDTH), soft = key_number(keys, KEY_SOFT_ANGLE);
    width = width != 0 ? fabs(width) : key_default(keys.dialect, KEY_SPOT_WIDTH);
    width = key_number(keys, KEY_SPOT_HALF_WIDTH) > 0 ? 2 * key_number(keys, KEY_SPOT_HALF_WIDTH)
                                                      : width;
    if (target && light->falloff.fade > 0 && key_number(keys, KEY_FALLOFF) <= 0
        && key_is_on(input->settings->world, KEY_SPOTS_END_AT_TARGETS))
        light->falloff.fade =
            1 / larger(vec3_distance(goal, light->position) * (1 + tan(radians(width / 2))), 1);
    light->cone = cone_of((soft > 0 && soft < width ? soft : width) / 2, width / 2, 1);
}

static Light light_of(const LightingInput *input, Keys keys)
{
    const Settings *settings = input->settings;
    Strength strength = strength_of(keys);
    double level = strength.level;
    Light light = light_of_kind(LIGHT_POINT, vec3_scale(strength.colour, level));
    light.position = key_vector(keys, KEY_ORIGIN);

    light.role = role_of(settings, keys, level);
    light.falloff = falloff_of(keys, settings->world, level);
    aim_light(input, keys, &light);
    light.bleeds = key_is_on(keys, KEY_BLEEDS);
    light.flatness = delay_of(keys) == DELAY_FLOOR
                         ? 1
                         : flatness_of(key_number_or(keys, KEY_ANGLE_SCALE, -1),
                                       world_flatness(settings->world));
    light.channels = (uint32_t)key_integer(keys, KEY_LIGHT_CHANNELS);
    light.shadow_channels =
        (uint32_t)key_integer_or(keys, KEY_SHADOW_CHANNELS, (int32_t)light.channels);
    light.ao = ao_of(settings, keys, KEY_LIGHT_DIRT);
    if (light.ao.scale > 0 && key_number(keys, KEY_LIGHT_DIRT_SCALE) > 0)
        light.ao.scale = key_number(keys, KEY_LIGHT_DIRT_SCALE);
    if (key_number(keys, KEY_LIGHT_DIRT_GAIN) > 0)
        light.ao.gain = key_number(keys, KEY_LIGHT_DIRT_GAIN);
    double off, on;
    if (key_read_number(keys, KEY_DIRT_OFF_RADIUS, &off)
        && key_read_number(keys, KEY_DIRT_ON_RADIUS, &on)) {
        light.ao_off_radius = clamp(off, 0, RAY_ENDLESS);
        light.ao_on_radius = clamp(on, 0, RAY_ENDLESS);
    }
    return light;
}

static void add_lamp(const LightingInput *input, Keys keys, Light light, Lighting *out)
{
    double deviance = key_number(keys, KEY_DEVIANCE);
    uint32_t parts = (uint32_t)clamp(key_number(keys, KEY_SAMPLES), 1, MOST_PARTS);
    /* The copies of a linear light do not share its strength, and maps are lit to suit that. */
    if (deviance > 0 && (light.falloff.fade > 0 || light.role == ROLE_MINLIGHT))
        light.strength = vec3_scale(light.strength, parts);
    size_t first = out->lights.count;
    lights_add_soft(input->job->arena, &out->lights, light, deviance, parts);
    bool is_nudged = light.channels == 1 && !key_is_on(keys, KEY_NO_NUDGE);
    for (size_t i = first; i < out->lights.count && is_nudged; i++)
        out->lights.items[i].position =
            lighting_nudged(input->occluders->level, out->lights.items[i].position);
}

static void add_surface_lights(const LightingInput *input, Keys keys, Light light, Lighting *out)
{
    if (surface_light_is_emissive(keys, input->settings->world)) {
        Strength own = strength_of(keys);
        surface_light_emit(input, keys, own.level, own.gives_colour ? &own.colour : NULL, light,
                           out);
        return;
    }
    Arena scratch = arena_like(input->job->arena);
    LightList copies = surface_light_copies(&scratch, input, keys, light);
    for (size_t i = 0; i < copies.count && out->lights.count <= MOST_LIGHTS; i++)
        add_lamp(input, keys, copies.items[i], out);
    arena_destroy(&scratch);
}

/* It has no slide if Cleave did not find the texture. */
static Projector projector_of(const Level *level, Keys keys)
{
    Projector projector = {0};
    const char *texture = key_text(keys, KEY_SLIDE);
    for (size_t i = 0; texture && i < level->slides.count; i++)
        if (text_equal_any_case(texture, level->slides.items[i].name))
            projector.slide = &level->slides.items[i];
    if (!projector.slide)
        return projector;
    Vec3 angles = key_vector(keys, KEY_SLIDE_ANGLES);
    projector.mangle = key_vector_or(keys, KEY_MANGLE, vec3(angles.y, -angles.x, angles.z));
    projector.mangle = key_vector_or(keys, KEY_SLIDE_MANGLE, projector.mangle);
    projector.spread = clamp(key_number(keys, KEY_SLIDE_SPREAD), 1, 179);
    return projector;
}

static void add_projector(const LightingInput *input, Keys keys, Light light, Lighting *out)
{
    Vec3 strength = light.strength;
    for (int channel = 0; channel < 3; channel++) {
        light.projector.channel = channel;
        light.strength = (Vec3){0};
        light.strength.at[channel] = strength.at[channel];
        add_lamp(input, keys, light, out);
    }
}

/* The count of materials if the level has none of that name. */
static uint32_t material_named(const Level *level, const char *texture)
{
    uint32_t material = 0;
    while (material < level->materials.count
           && !key_names_texture(texture, level->materials.items[material].name))
        material++;
    return material;
}

/* As for Light's `sky`. With a texture that the level lacks, no sky lets the sun in. */
static uint32_t sky_of(const LightingInput *input, Keys keys)
{
    const Level *level = input->occluders->level;
    const char *texture = key_text(keys, KEY_SUN_TEXTURE);
    uint32_t material = texture ? material_named(level, texture) : 0;
    if (texture && material == level->materials.count)
        job_warn(input->job, "missing_material", NULL, "Name a sky's texture, or remove the key.",
                 "no face has the texture \"%.100s\" that a _suntexture names, so that sun is dark",
                 texture);
    return texture ? material + 1 : 0;
}

static bool is_sun_or_dome(Keys keys)
{
    return key_is_on(keys, KEY_IS_SUN) || key_is_on(keys, KEY_IS_UPPER_DOME)
           || key_is_on(keys, KEY_IS_LOWER_DOME);
}

/* Suns and emissive faces have no `delay`. */
static bool has_unknown_delay(Keys keys, Keys world)
{
    return (delay_of(keys) < DELAY_LINEAR || delay_of(keys) > DELAY_CAPPED_INVERSE_SQUARE)
           && !is_sun_or_dome(keys)
           && !(key_text(keys, KEY_SURFACE) && surface_light_is_emissive(keys, world));
}

typedef struct {
    const char *name, *value;
    const char *fault; /* NULL if there is none */
} IdleKey;

/* The key that leaves a light with nothing to do. */
static IdleKey idle_key_of(const LightingInput *input, Keys keys)
{
    const Level *level = input->occluders->level;
    const char *texture = is_sun_or_dome(keys) ? NULL : key_text(keys, KEY_SURFACE);
    const char *model = key_text(keys, KEY_SHADOW_TARGET);
    if (model)
        return (IdleKey){"_switchableshadow_target", model,
                         entity_named(input->entities, model) ? NULL : "names no model"};
    if (texture && material_named(level, texture) == level->materials.count)
        return (IdleKey){"_surface", texture, "is the texture of no face"};
    return (IdleKey){"delay", key_text(keys, KEY_DELAY),
                     has_unknown_delay(keys, input->settings->world) ? "is not from 0 to 6" : NULL};
}

static void warn_of_idle_light(Job *job, Keys keys, IdleKey idle)
{
    Vec3 origin = key_vector(keys, KEY_ORIGIN);
    job_warn(job, "bad_light_value", origin.at, "Correct that key, or delete the light.",
             "this light does nothing, since its %s \"%.60s\" %s", idle.name, idle.value,
             idle.fault);
}

static void add_entity(const LightingInput *input, Keys keys, Lighting *out)
{
    Arena *arena = input->job->arena;
    Light light = light_of(input, keys);
    if (!lighting_apply_style(input->settings, keys, &light))
        return;
    Light sun = light;
    sun.kind = LIGHT_SUN;
    light.projector =
        key_text(keys, KEY_SURFACE) ? light.projector : projector_of(input->occluders->level, keys);
    sun.sky = is_sun_or_dome(keys) ? sky_of(input, keys) : 0;
    sun.ao_on_radius = sun.ao_off_radius;
    if (key_is_on(keys, KEY_IS_SUN))
        lights_add_soft(arena, &out->lights, sun, key_number(keys, KEY_DEVIANCE), PENUMBRA_PARTS);
    else if (key_is_on(keys, KEY_IS_UPPER_DOME))
        add_dome(arena, &out->lights, sun, UPPER_DOME);
    else if (key_is_on(keys, KEY_IS_LOWER_DOME))
        add_dome(arena, &out->lights, sun, LOWER_DOME);
    else if (key_text(keys, KEY_SURFACE))
        add_surface_lights(input, keys, light, out);
    else if (light.projector.slide)
        add_projector(input, keys, light, out);
    else
        add_lamp(input, keys, light, out);
}

static void add_lights(const LightingInput *input, Lighting *out)
{
    add_world_suns(input->job->arena, input->settings, out);
    if (key_is_on(input->settings->world, KEY_NO_LIGHTS))
        return;
    surface_lights_review(input);
    size_t told = 0;
    for (size_t i = 0; i < input->entities->count && out->lights.count <= MOST_LIGHTS; i++) {
        const Entity *entity = &input->entities->items[i];
        Keys keys = keys_in(input->settings->world.dialect, entity);
        if (!entity_is_light(entity) || key_is_on(keys, KEY_NO_STATIC_LIGHT))
            continue;
        IdleKey idle = idle_key_of(input, keys);
        if (idle.fault && told++ < MOST_WARNINGS)
            warn_of_idle_light(input->job, keys, idle);
        if (!idle.fault && !key_text(keys, KEY_SHADOW_TARGET))
            add_entity(input, keys, out);
    }
}

static void read_world(Settings *settings)
{
    Keys world = settings->world;
    double distance_scale = larger(key_number(world, KEY_DISTANCE_SCALE), 0.001);
    settings->lift = 1;
    settings->adds_minlight = key_is_on(world, KEY_ADDS_MINLIGHT);
    /* Quake's bounce has a half where physics has 1 / pi. */
    settings->bounce_scale *= M_PI / 2 / (distance_scale * distance_scale);
    settings->bounce_colour = clamp(key_number(world, KEY_BOUNCE_COLOUR), 0, 1);
    settings->bounce_nearest = 128 / distance_scale;
    settings->most_light = 2 * key_number(world, KEY_MAXLIGHT);
    settings->range = key_number(world, KEY_RANGE);
    settings->gamma = larger(key_number(world, KEY_GAMMA), 0.01);
}

const LightDialect QUAKE_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .read_world = read_world,
    .is_display_space = true,
    .reflects_mean_colour = true,
    .ao_dims_bounce = true,
    .only_faces_cast_shadows = true,
    .weighs_normals_by_area = true,
    .buried_takes_centre_light = true,
    .dark_is_fullbright = true,
    .liquids_face_all_bounce = true,
    .needs_surfaces = true,
};
