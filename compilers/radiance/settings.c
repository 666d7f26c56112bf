#include "compilers/radiance/settings.h"

#include "compilers/formats/lightmap.h"
#include "compilers/radiance/keys.h"

enum { MOST_BOUNCES = 8 };

/* Quake multiplies stored colours, not linear ones, and shows a texture unchanged at this byte. */
static const double QUAKE_NEUTRAL_BYTE = 128;

static const struct {
    uint32_t samples, bounces, site_spacing, site_rays;
} QUALITIES[] = {
    [QUALITY_CHECK] = {1, 0, 64, 64},
    [QUALITY_FAST] = {1, 0, 64, 64},
    [QUALITY_NORMAL] = {2, 1, 32, 64},
    [QUALITY_FINAL] = {4, 3, 16, 128},
};

/* These store bytes that multiply a texture's stored colours, and by default do not bounce. */
static bool is_classic(Dialect dialect)
{
    return dialect == DIALECT_QUAKE || dialect == DIALECT_QUAKE3;
}

static uint32_t bounces_of(const Options *options, Dialect dialect, const PairList *world,
                           uint32_t of_quality)
{
    if (options->radiance_fast)
        return 0;
    if (options_given(options, "bounces"))
        return (uint32_t)options->bounces;
    if (pairs_get(world, "_bounce") || pairs_get(world, "bounce"))
        return (uint32_t)clamp(key_number(world, "_bounce", 1), 0, MOST_BOUNCES);
    return is_classic(dialect) ? 0 : of_quality;
}

static void read_quake_keys(Settings *settings, const PairList *world)
{
    double distance_scale = larger(key_number(world, "_dist", 1), 0.001);
    settings->lift = 1;
    /* Quake's bounce has a half where physics has 1 / pi. */
    settings->bounce_scale *= M_PI / 2 / (distance_scale * distance_scale);
    settings->bounce_colour = clamp(key_number(world, "_bouncecolorscale", 0), 0, 1);
    settings->bounce_nearest = 128 / distance_scale;
    settings->most_light = 2 * key_number(world, "_maxlight", 0);
    settings->range = key_number(world, "_range", 0.5);
    settings->gamma = larger(key_number(world, "_gamma", 1), 0.01);
}

Settings settings_of(const Options *options, Dialect dialect, const PairList *world)
{
    int quality = options->radiance_fast ? QUALITY_FAST : options->quality;
    bool samples_given = options_given(options, "samples") && !options->radiance_fast;

    Settings settings = {
        .dialect = dialect,
        .world = world,
        .samples = samples_given ? (uint32_t)options->samples : QUALITIES[quality].samples,
        .bounces = bounces_of(options, dialect, world, QUALITIES[quality].bounces),
        .lift = 0.5,
        .site_spacing = QUALITIES[quality].site_spacing,
        .site_rays = QUALITIES[quality].site_rays,
        .bounce_scale = clamp(key_number(world, "_bouncescale", 1), 0, 100),
        .bounce_colour = 1,
        .dirt_depth =
            clamp(key_number(world, "_dirtdepth", is_classic(dialect) ? 128 : 64), 1, 1 << 16),
        .dirt_angle = clamp(key_number(world, "_dirtangle", 88), 1, 90),
        .dirt = {larger(key_number(world, "_dirtscale", 1), 0),
                 larger(key_number(world, "_dirtgain", 1), 0)},
        .dirt_everywhere = key_is_on(world, "_dirt"),
        .dirt_on_minlight = key_override(world, "_minlight_dirt", key_is_on(world, "_dirt")),
        .dirt_scatters = key_integer(world, "_dirtmode", 0) == 1,
        /* Quake 3 doubles what it stores twice over, to Quake's once. */
        .range = 2,
        .gamma = 1,
        .scale = options->scale,
    };
    if (dialect == DIALECT_QUAKE)
        read_quake_keys(&settings, world);
    return settings;
}

Vec3 settings_reflectance(const Settings *settings, const Material *material)
{
    Vec3 colour = settings->dialect == DIALECT_QUAKE ? vec3_scale(material->mean_colour, 1.0 / 255)
                                                     : material->reflectivity;
    Vec3 grey = vec3_scale(WHITE, 127.0 / 255);
    return vec3_scale(vec3_mix(grey, colour, settings->bounce_colour), settings->bounce_scale);
}

/* Keeps the hue. */
static Vec3 limited_to(Vec3 colour, double limit)
{
    double most = larger(larger(colour.x, colour.y), colour.z);
    return most > limit ? vec3_scale(colour, limit / most) : colour;
}

static Vec3 raised(Vec3 colour, double unit, double power)
{
    float x = (float)(colour.x / unit), y = (float)(colour.y / unit), z = (float)(colour.z / unit);
    return vec3_scale(vec3(powf(x, (float)power), powf(y, (float)power), powf(z, (float)power)),
                      FULL_LIGHT);
}

Vec3 settings_tone(const Settings *settings, Vec3 sum)
{
    sum = vec3(larger(sum.x, 0), larger(sum.y, 0), larger(sum.z, 0));
    if (!is_classic(settings->dialect))
        return vec3_scale(sum, settings->scale);

    if (settings->most_light > 0)
        sum = limited_to(sum, settings->most_light);
    Vec3 bytes = vec3_scale(sum, larger(settings->range, 0));
    if (settings->gamma != 1)
        bytes = raised(bytes, 255, 1 / settings->gamma);
    Vec3 linear = raised(limited_to(bytes, 255), QUAKE_NEUTRAL_BYTE, DISPLAY_GAMMA);
    return vec3_scale(linear, settings->scale);
}
