#include "compilers/radiance/lights/settings.h"

#include "compilers/radiance/lights/keys.h"

/* Against a full light of 255. */
static const double UNSEEN_LIGHT = 0.04;

/* In luxels: what `--soft` adds to the blur. */
static const double SOFTENING = 1;

/* No face of Quake's is wider than this many luxels, and ericw-tools blurs within a face. */
static const double MOST_SOFTENING = 16;

static const struct {
    uint32_t samples, bounces;
    double rays_per_byte;
} QUALITIES[] = {
    [QUALITY_CHECK] = {1, 0, 1.5},
    [QUALITY_FAST] = {1, 0, 1.5},
    [QUALITY_NORMAL] = {2, 1, 14},
    [QUALITY_FINAL] = {4, 3, 40},
};

static double bounces_of(const Options *options, Keys world, uint32_t of_quality)
{
    if (options->radiance_fast)
        return 0;
    if (options_given(options, "bounces"))
        return options->bounces;
    /* The key alone, with no readable number, asks for one. */
    double bounces =
        key_value(world, KEY_BOUNCES) ? 1 : key_number_or(world, KEY_BOUNCES, of_quality);
    key_read_number(world, KEY_BOUNCES, &bounces);
    return bounces;
}

void settings_ask_bounces(Settings *settings, double bounces)
{
    settings->asked_bounces = bounces;
    settings->bounces = (uint32_t)clamp(bounces, 0, MOST_BOUNCES);
}

/* ericw-tools takes `side` samples along a luxel, blurs them with a box of the key's radius, and
 * then averages each luxel's. Our tent has the variance of those two boxes together. */
static double softening_of(const Options *options, Keys world)
{
    if (options_given(options, "soft") || options->soft)
        return options->soft ? SOFTENING : 0;
    /* The key alone, with no readable number, asks for it. */
    double radius = key_value(world, KEY_SOFT) ? -1 : 0;
    key_read_number(world, KEY_SOFT, &radius);
    if (radius <= 0)
        return radius < 0 ? SOFTENING : 0;
    double side = options_given(options, "samples") ? (double)options->samples
                  : key_value(world, KEY_EXTRA_4)   ? 4
                  : key_value(world, KEY_EXTRA)     ? 2
                                                    : 1;
    double variance = (radius * (radius + 1) / 3 + (side * side - 1) / 12) / (side * side);
    return smaller(sqrt(6 * variance), MOST_SOFTENING);
}

Settings settings_of(const Options *options, const LightDialect *dialect, Keys world,
                     Storage storage)
{
    bool ao_given = options_given(options, "dirt");
    bool ao = ao_given ? options->dirt : key_is_on(world, KEY_DIRT);
    int quality = options->radiance_fast ? QUALITY_FAST : options->quality;
    bool samples_given = options_given(options, "samples") && !options->radiance_fast;

    Settings settings = {
        .options = options,
        .dialect = dialect,
        .storage = storage,
        .world = world,
        .exhaustive = options->exhaustive,
        .samples = samples_given ? (uint32_t)options->samples : QUALITIES[quality].samples,
        .lift = 0.5,
        .clearance = 0.25,
        .unseen_light = UNSEEN_LIGHT,
        .direct_scale = 1,
        .rays_per_byte = QUALITIES[quality].rays_per_byte,
        .styles_bounce = key_is_on(world, KEY_BOUNCE_STYLED)
                         || (!storage.has_layers && dialect->merged_styles_bounce),
        .bounce_scale = clamp(key_number(world, KEY_BOUNCE_SCALE), 0, 100),
        .bounce_colour = 1,
        .ao_depth = clamp(key_number(world, KEY_DIRT_DEPTH), 1, 1 << 16),
        .ao_angle = clamp(key_number(world, KEY_DIRT_ANGLE), 1, 90),
        .ao = {larger(key_number(world, KEY_DIRT_SCALE), 0),
               larger(key_number(world, KEY_DIRT_GAIN), 0)},
        .ao_everywhere = ao,
        .ao_forbidden = ao_given && !ao,
        .is_draft = quality <= QUALITY_FAST && !options->exhaustive,
        .ao_on_minlight = key_is_on_or(world, KEY_MINLIGHT_DIRT, ao),
        .ao_scatters = key_integer(world, KEY_DIRT_MODE) == 1,
        /* Quake 3 doubles what it stores twice over, to Quake's once. */
        .range = 2,
        .gamma = 1,
        .scale = options->scale,
    };
    settings_ask_bounces(&settings, bounces_of(options, world, QUALITIES[quality].bounces));
    if (key_value(world, KEY_EXTRA_4) && !samples_given && quality > QUALITY_FAST)
        settings.samples = 4;
    settings.blur = hypot(settings.samples > 1 ? storage.blur : 0, softening_of(options, world));

    if (dialect->read_world)
        dialect->read_world(&settings);
    settings.options = NULL;
    return settings;
}

Vec3 settings_reflectance(const Settings *settings, const Material *material)
{
    if (settings->dialect->reflectance)
        return vec3_scale(settings->dialect->reflectance(settings, material),
                          settings->bounce_scale);
    Vec3 colour = settings->dialect->reflects_mean_colour
                      ? vec3_scale(material->mean_colour, 1.0 / 255)
                      : material->reflectivity;
    Vec3 grey = vec3_scale(WHITE, 127.0 / 255);
    return vec3_scale(vec3_mix(grey, colour, settings->bounce_colour), settings->bounce_scale);
}

/* `unit` becomes `new_unit`, and the rest follow the power. */
static Vec3 raised(Vec3 colour, double unit, double power, double new_unit)
{
    for (int channel = 0; channel < 3; channel++)
        colour.at[channel] = new_unit * powf((float)(colour.at[channel] / unit), (float)power);
    return colour;
}

static Vec3 without_negatives(Vec3 sum)
{
    return vec3(larger(sum.x, 0), larger(sum.y, 0), larger(sum.z, 0));
}

static Vec3 display_bytes(const Settings *settings, Vec3 sum)
{
    sum = without_negatives(sum);
    if (settings->most_light > 0)
        sum = colour_limited(sum, settings->most_light);
    Vec3 bytes = vec3_scale(sum, larger(settings->range, 0));
    return settings->gamma != 1 ? raised(bytes, 255, 1 / settings->gamma, 255) : bytes;
}

Vec3 settings_tone(const Settings *settings, Vec3 sum)
{
    if (settings->dialect->stored_bytes)
        sum = raised(settings->dialect->stored_bytes(settings, sum), GOLDSRC_NEUTRAL_BYTE,
                     GOLDSRC_GAMMA, GOLDSRC_NEUTRAL_BYTE);
    Vec3 linear = settings->dialect->is_display_space
                      ? raised(colour_limited(display_bytes(settings, sum), 255),
                               QUAKE_NEUTRAL_BYTE, DISPLAY_GAMMA, FULL_LIGHT)
                      : without_negatives(sum);
    return vec3_scale(linear, settings->scale);
}

Vec3 settings_bytes(const Settings *settings, Vec3 sum)
{
    if (settings->dialect->is_display_space && !settings->storage.is_square_root)
        return vec3_scale(display_bytes(settings, sum), settings->scale);
    if (settings->dialect->stored_bytes && settings->storage.is_square_root && settings->scale == 1)
        return settings->dialect->stored_bytes(settings, sum);
    Vec3 linear = settings_tone(settings, sum);
    if (settings->storage.is_square_root)
        return raised(colour_limited(linear, GOLDSRC_NEUTRAL_BYTE), GOLDSRC_NEUTRAL_BYTE,
                      1 / GOLDSRC_GAMMA, GOLDSRC_NEUTRAL_BYTE);
    return raised(linear, FULL_LIGHT, 1 / DISPLAY_GAMMA, QUAKE_NEUTRAL_BYTE);
}
