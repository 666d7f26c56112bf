/* Half-Life's lamps, suns and tone curve, as SDHLT has them. Light adds up linearly, in the units
 * of a `_light`. */
#include "compilers/radiance/lights/dialect_goldsrc.h"

#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/formats/image/image.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/texture_lights.h"

enum { SOFT_PARTS = 16, SUN_PARTS = 64 };

/* An open floor gets this share of a sky's colour. */
static const double SKY_SHARE = 1.0 / 8;

bool goldsrc_colour(const char *value, Vec3 *out)
{
    double numbers[4] = {[3] = 255};
    int count = 0;
    const char *end = value ? value + strlen(value) : NULL;
    while (value && count < 4
           && (value = text_scan_number(value + strspn(value, " \t"), end, &numbers[count])))
        count++;
    if (count == 1)
        *out = vec3_scale(WHITE, numbers[0]);
    else if (count >= 3)
        *out = vec3_scale(vec3(numbers[0], numbers[1], numbers[2]), numbers[3] / 255);
    return count == 1 || count >= 3;
}

bool goldsrc_was(const Entity *entity, const char *class_name)
{
    const char *before = key_text(keys_in(DIALECT_GOLDSRC, entity), KEY_CONVERTED_FROM);
    return text_equal(before ? before : entity_class(entity), class_name);
}

const char *goldsrc_listed(const EntityList *entities, const char *class_name, const char *texture)
{
    for (size_t i = entities->count; i--;) {
        const PairList *pairs = &entities->items[i].pairs;
        for (size_t k = text_equal(entity_class(&entities->items[i]), class_name) ? pairs->count
                                                                                  : 0;
             k--;)
            if (key_names_texture(pairs->items[k].key, texture)
                && !names_fit_exactly("classname origin", pairs->items[k].key))
                return pairs->items[k].value;
    }
    return NULL;
}

static Vec3 aim_of(const LightingInput *input, Keys keys, Vec3 position)
{
    enum { UP = -1, DOWN = -2 };
    const Entity *target = entity_target(input->entities, keys);
    Vec3 goal = target ? key_vector(keys_of(target), KEY_ORIGIN) : position;
    if (vec3_distance(goal, position) > 0)
        return vec3_unit(vec3_sub(goal, position));
    Vec3 angles = key_vector(keys, KEY_LAMP_ANGLES);
    double yaw = key_number(keys, KEY_LAMP_YAW), pitch = key_number(keys, KEY_LAMP_PITCH);
    if (yaw == UP || yaw == DOWN)
        return vec3(0, 0, yaw == UP ? 1 : -1);
    return direction_of(yaw != 0 ? yaw : angles.y, pitch != 0 ? pitch : angles.x);
}

/* A direction counts by how far its cosine to the axis is above that of the rim. So the parts are
 * equal where that excess, squared, falls evenly. */
static void add_spread_sun(Arena *arena, Light sun, double degrees, LightList *out)
{
    static const double GOLDEN_TURN = 0.6180339887498949;
    uint32_t parts = degrees <= 0 ? 1 : degrees < 4 ? SOFT_PARTS : SUN_PARTS;
    double rim = cos(radians(smaller(degrees, 180)));
    Frame frame = frame_around(sun.aim);
    sun.parts = parts;
    sun.strength = vec3_scale(sun.strength, 1.0 / parts);
    for (uint32_t i = 0; i < parts; i++) {
        double cosine = rim + (1 - rim) * sqrt((i + 0.5) / parts),
               turn = 2 * M_PI * GOLDEN_TURN * i;
        double sine = sqrt(larger(1 - cosine * cosine, 0));
        if (parts > 1)
            sun.aim = frame_apply(&frame, vec3(sine * cos(turn), sine * sin(turn), cosine));
        LIST_PUSH(arena, out, sun);
    }
}

static void add_sun(const LightingInput *input, Keys keys, Light sun, Lighting *out)
{
    const Settings *settings = input->settings;
    Sky sky = {sun.style, sun.aim, sun.strength};
    goldsrc_colour(key_text(keys, KEY_SKY_NEAR_SUN), &sky.near_sun);
    sky.far_from_sun = sky.near_sun;
    goldsrc_colour(key_text(keys, KEY_SKY_FAR_FROM_SUN), &sky.far_from_sun);
    double share = SKY_SHARE * key_number(settings->world, KEY_RAD_SKY) * settings->direct_scale
                   * input->job->options->ambient_scale;
    sky.near_sun = vec3_scale(sky.near_sun, share);
    sky.far_from_sun = vec3_scale(sky.far_from_sun, share);
    Vec3 mean = vec3_mix(sky.near_sun, sky.far_from_sun, 0.5);
    if (vec3_length(mean) > 0 && vec3_length(mean) < 1e12 && input->occluders->has_sky) {
        LIST_PUSH(input->job->arena, &out->skies, sky);
        out->sky_glow = vec3_add(out->sky_glow, mean);
    }
    out->sky_in_probes = sun.strength;
    sun.kind = LIGHT_SUN;
    sun.strength = vec3_scale(sun.strength, settings->direct_scale);
    double spread =
        key_is_on(settings->world, KEY_RAD_NO_SPREAD) ? 0 : key_number(keys, KEY_SUN_SPREAD);
    add_spread_sun(input->job->arena, sun, spread, &out->lights);
}

/* A spot's light is multiplied by the cosine to its axis. In SDHLT that goes on below 0, so a cone
 * of over 90 degrees darkens what is behind it. Here one spot takes light from all that is behind,
 * and a second gives back what lies outside the cone. */
static void add_shade_behind(Arena *arena, Light spot, LightList *out)
{
    Light taken = spot;
    taken.aim = vec3_scale(spot.aim, -1);
    Light given = taken;
    taken.strength = vec3_scale(spot.strength, -1);
    taken.cone.inner = taken.cone.outer = -1;
    given.cone.inner = -spot.cone.outer;
    given.cone.outer = -spot.cone.inner;
    LIST_PUSH(arena, out, taken);
    LIST_PUSH(arena, out, given);
}

/* A lamp grows with the cube of its brightness. */
static void add_lamp(const LightingInput *input, Keys keys, Light lamp, Lighting *out)
{
    const Settings *settings = input->settings;
    double fade = key_number(keys, KEY_LAMP_FADE), peak = colour_brightest(lamp.strength);
    fade = fade != 0 ? fade : key_number(settings->world, KEY_RAD_FADE);
    if (!(fade > 0))
        return;
    lamp.strength = vec3_scale(lamp.strength, settings->direct_scale);
    lamp.falloff = (Falloff){.quadratic = 10 * fade / larger(peak * peak, 1e-12), .nearest = 1};
    double inner = key_number(keys, KEY_INNER_CONE);
    inner = inner != 0 ? inner : key_default(keys.dialect, KEY_INNER_CONE);
    lamp.cone = cone_of(inner, larger(key_number(keys, KEY_OUTER_CONE), inner),
                        larger(key_number(keys, KEY_CONE_EXPONENT), 0.01));
    lamp.cone.follows_cosine = true;
    lights_add_soft(input->job->arena, &out->lights, lamp, key_number(keys, KEY_LAMP_RADIUS),
                    SOFT_PARTS);
    if (lamp.is_spot && lamp.cone.outer < -1e-6)
        add_shade_behind(input->job->arena, lamp, &out->lights);
}

static bool is_lamp_or_sun(const Entity *entity)
{
    Keys keys = keys_in(DIALECT_GOLDSRC, entity);
    return entity_is_light(entity) && !texture_lights_is_surface(entity)
           && !goldsrc_was(entity, "light_shadow") && !goldsrc_was(entity, "light_bounce")
           && !key_is_on(keys, KEY_IS_FAKE_SUN);
}

static void add_entity(const LightingInput *input, const Entity *entity, size_t *told,
                       Lighting *out)
{
    const Settings *settings = input->settings;
    Keys keys = keys_in(DIALECT_GOLDSRC, entity);
    const char *class = entity_class(entity), *value = key_text(keys, KEY_LAMP_LIGHT);
    Light light = light_of_kind(LIGHT_POINT, (Vec3){0});
    light.position = key_vector(keys, KEY_ORIGIN);
    /* A named light without a colour is how mappers switch a texture's light. */
    if (!goldsrc_colour(value, &light.strength) && (value || !key_text(keys, KEY_SWITCH_NAME))
        && names_fit("light light_spot light_environment", class) && (*told)++ < MOST_WARNINGS)
        job_warn(input->job, "bad_light_value", light.position.at,
                 "Write it as \"255 255 255 200\".",
                 "the _light of this %s is missing or is not \"r g b brightness\", so it is dark",
                 class);
    if (!lighting_apply_style(settings, keys, &light))
        return;
    if (key_is_on_or(keys, KEY_LIGHT_DIRT, settings->ao_everywhere))
        light.ao = settings->ao;
    light.aim = aim_of(input, keys, light.position);
    light.is_spot = text_equal(class, "light_spot") || key_text(keys, KEY_LIGHT_TARGET);
    if (text_equal(class, "light_environment")
        || (light.is_spot && key_number(keys, KEY_SPOT_IS_SUN) != 0)) {
        light.is_spot = false;
        add_sun(input, keys, light, out);
    } else if (!(level_contents_at(input->occluders->level, light.position) & CONTENTS_SOLID)) {
        add_lamp(input, keys, light, out);
    }
}

typedef struct {
    const char *key, *value;
    const char *fault; /* NULL if there is none */
} BadKey;

static BadKey bad_key_of(const LightingInput *input, const Entity *entity)
{
    enum { GAME_STYLES = 64 };
    Keys keys = keys_in(DIALECT_GOLDSRC, entity);
    const char *place = key_text(keys, KEY_LIGHT_ORIGIN), *light = key_text(keys, KEY_LAMP_LIGHT);
    if (place && entity_model(entity) && !entity_named(input->entities, place))
        return (BadKey){"light_origin", place, "names no entity"};
    if (!entity_is_light(entity))
        return (BadKey){0};
    const char *target = key_text(keys, KEY_LIGHT_TARGET);
    const Entity *mirror = entity_named(input->entities, target);
    if (goldsrc_was(entity, "light_bounce") && !(mirror && entity_model(mirror)))
        return (BadKey){"target", target ? target : "", "names no brush entity"};
    int32_t style = key_integer(keys, KEY_STYLE);
    if (style < 0 || style >= GAME_STYLES)
        return (BadKey){"style", key_text(keys, KEY_STYLE),
                        "is not from 0 to 63, as the game needs"};
    if (key_number(keys, KEY_LAMP_FADE) < 0 && is_lamp_or_sun(entity))
        return (BadKey){"_fade", key_text(keys, KEY_LAMP_FADE),
                        "is below 0, which leaves a lamp dark"};
    if (texture_lights_is_surface(entity) && light && !goldsrc_colour(light, &(Vec3){0}))
        return (BadKey){"_light", light, "is not \"r g b brightness\", so its faces are dark"};
    return (BadKey){0};
}

static void warn_of_bad_keys(const LightingInput *input)
{
    size_t told = 0;
    for (size_t i = 0; i < input->entities->count && told < MOST_WARNINGS; i++) {
        const Entity *entity = &input->entities->items[i];
        BadKey bad = bad_key_of(input, entity);
        if (!bad.fault)
            continue;
        told++;
        Vec3 origin = key_vector(keys_of(entity), KEY_ORIGIN);
        job_warn(input->job, "bad_light_value", entity_model(entity) ? NULL : origin.at,
                 "Correct that key, or remove it.", "the %s \"%.60s\" of this %.60s %s", bad.key,
                 bad.value, entity_class(entity), bad.fault);
    }
}

static void add_lights(const LightingInput *input, Lighting *out)
{
    warn_of_bad_keys(input);
    size_t told = 0;
    for (size_t i = 0; i < input->entities->count && out->lights.count <= MOST_LIGHTS; i++)
        if (is_lamp_or_sun(&input->entities->items[i]))
            add_entity(input, &input->entities->items[i], &told, out);
    texture_lights_add(input, out);
    out->bounce_styles = goldsrc_bounce_styles(input);
    out->ambient = vec3_scale(key_vector(input->settings->world, KEY_RAD_AMBIENT), 128);
}

static Vec3 per_channel(Keys world, Key of_all, Key of_each)
{
    return key_vector_or(world, of_each, vec3_scale(WHITE, key_number(world, of_all)));
}

static void choose_effort(Settings *settings, const Options *options)
{
    enum { USUAL_BOUNCES = 8, EXTRA_BOUNCES = 12 };
    Keys world = settings->world;
    bool is_fast = options->radiance_fast || options->quality <= QUALITY_FAST
                   || key_is_on(world, KEY_RAD_FAST);
    bool is_extra =
        !is_fast && (options->quality == QUALITY_FINAL || key_is_on(world, KEY_RAD_EXTRA));
    double bounces = is_fast ? 0 : is_extra ? EXTRA_BOUNCES : USUAL_BOUNCES;
    if (!options->radiance_fast && !options_given(options, "bounces")) {
        bounces = key_value(world, KEY_BOUNCES) ? settings->asked_bounces : bounces;
        key_read_number(world, KEY_RAD_BOUNCES, &bounces);
        settings_ask_bounces(settings, bounces);
    }
    /* The other targets also need the light at points in the air, which only gathering gives. */
    if (!settings->storage.is_square_root)
        return;
    settings->patch_rays = options->exhaustive ? 4096 : is_extra ? 512 : is_fast ? 48 : 128;
    if (!options_given(options, "samples") && options->quality != QUALITY_FINAL)
        settings->samples = is_extra ? 2 : 1;
}

static void read_world(Settings *settings)
{
    enum { OLD_ENGINES_BYTE = 188 };
    Keys world = settings->world;
    choose_effort(settings, settings->options);
    settings->styles_bounce = true;
    if (settings->storage.is_square_root) {
        settings->luxel_width = larger(key_number(world, KEY_RAD_BLUR), 1);
        /* So little that a sample at the foot of a leaning wall is buried, and does not count. */
        settings->clearance = 0.05;
    }
    settings->direct_scale = clamp(key_number(world, KEY_RAD_DIRECT_SCALE), 1e-3, 1e3);
    /* So little is stored as half a byte, where there is nothing else. */
    settings->unseen_light = 0.002;
    double limit =
        key_is_on(world, KEY_RAD_OLD_LIMIT) ? OLD_ENGINES_BYTE : key_number(world, KEY_RAD_LIMITER);
    settings->curve =
        (ByteCurve){per_channel(world, KEY_RAD_SCALE, KEY_RAD_COLOUR_SCALE),
                    per_channel(world, KEY_RAD_GAMMA, KEY_RAD_COLOUR_GAMMA),
                    key_number(world, KEY_RAD_LEAST_BYTE), limit < 0 ? INFINITY : limit};
}

static Vec3 stored_bytes(const Settings *settings, Vec3 sum)
{
    const ByteCurve *curve = &settings->curve;
    Vec3 bytes;
    for (int i = 0; i < 3; i++) {
        double share = larger(sum.at[i] * curve->scale.at[i], 0) / GOLDSRC_NEUTRAL_BYTE;
        bytes.at[i] =
            smaller(GOLDSRC_NEUTRAL_BYTE * powf((float)share, (float)curve->power.at[i]), 1e9);
    }
    bytes = colour_limited(bytes, curve->most);
    for (int i = 0; i < 3; i++)
        bytes.at[i] = (int)(clamp(larger(bytes.at[i], curve->least), 0, 255) + 0.5);
    return bytes;
}

static double opaque_share(const Material *material)
{
    size_t texels = (size_t)material->width * material->height, opaque = 0;
    for (size_t i = 0; material->mask && i < (texels + 7) / 8; i++)
        opaque += (size_t)__builtin_popcount(material->mask[i]);
    return material->mask && texels ? (double)opaque / (double)texels : 1;
}

/* It wants the mean of the texels raised to a power. Two such means are known, for the powers 1 and
 * about 2.2, and their logarithm is all but straight between those. */
static Vec3 reflectance(const Settings *settings, const Material *material)
{
    Keys world = settings->world;
    double power = key_number(world, KEY_RAD_REFLECT_GAMMA),
           way = (power - 1) / (DISPLAY_GAMMA - 1);
    bool is_grey = key_is_on(world, KEY_RAD_NO_TEXTURES);
    Vec3 share;
    for (int i = 0; i < 3; i++) {
        double low = material->mean_colour.at[i] / 255;
        double high = pow(larger(linear_to_srgb(material->reflectivity.at[i]), low), DISPLAY_GAMMA);
        share.at[i] = is_grey ? pow(128.0 / 255, power) : low > 0 ? low * pow(high / low, way) : 0;
    }
    double scale =
        key_number(world, KEY_RAD_REFLECT_SCALE) * (is_grey ? 1 : opaque_share(material));
    return vec3_scale(share, clamp(scale, 0, 100));
}

const LightDialect GOLDSRC_LIGHT_DIALECT = {
    .void_is_sky = true,
    .add_lights = add_lights,
    .read_world = read_world,
    .needed_entities = goldsrc_needed_entities,
    .restate = goldsrc_restate,
    .refine_rules = goldsrc_refine_rules,
    .stored_bytes = stored_bytes,
    .reflectance = reflectance,
    .contents_cast_shadows = true,
    .centre_keeps_its_normal = true,
    .glow_adds = true,
    .has_texture_lights = true,
    .needs_surfaces = true,
    .merged_styles_bounce = true,
};
