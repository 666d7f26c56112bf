/* Quake's lights, with the keys that today's maps use. */
#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/lighting.h"

enum { PENUMBRA_PARTS = 64, SURFACE_LIGHT_SPACING = 128, MOST_PARTS = 256 };
enum { DOME_RINGS = 4, SUNS_IN_RING = 16, DOME_PARTS = DOME_RINGS * SUNS_IN_RING + 1 };
enum { WIDEST_FACE_TEXELS = 240, STRIP_TEXELS = 224 };
enum { UPPER_DOME = 1, LOWER_DOME = -1 };

typedef enum {
    DELAY_LINEAR,
    DELAY_INVERSE,
    DELAY_INVERSE_SQUARE,
    DELAY_NONE,
    DELAY_FLOOR,
    DELAY_SOFT_INVERSE_SQUARE,
} Delay;

/* The distance at which the inverse falloffs give a light's whole strength. */
static const double UNIT_DISTANCE = 128;

static double flatness_of(const PairList *keys, double otherwise)
{
    double scale = key_number(keys, "_anglescale", key_number(keys, "_anglesense", -1));
    return scale >= 0 && scale <= 1 ? 1 - scale : otherwise;
}

static AoStrength ao_of(const Settings *settings, const PairList *keys, const char *key)
{
    return key_override(keys, key, settings->ao_everywhere) ? settings->ao : (AoStrength){0};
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

static Light world_sun(const Settings *settings, const char *strength_key, Vec3 colour,
                       const char *ao_key)
{
    const PairList *world = settings->world;
    Light sun = light_of_kind(LIGHT_SUN, vec3_scale(colour, key_number(world, strength_key, 0)));
    sun.flatness = flatness_of(world, 0.5);
    sun.ao = ao_of(settings, world, ao_key);
    return sun;
}

static Vec3 sun_aim(const PairList *world, const char *key, const char *other_key)
{
    Vec3 mangle = vec3(0, -90, 0);
    if (!key_vector(world, key, &mangle))
        key_vector(world, other_key, &mangle);
    return direction_of(mangle.x, mangle.y);
}

static Vec3 sky_colour(const PairList *world, const char *key, const char *other_key)
{
    return key_colour(world, key, key_colour(world, other_key, WHITE));
}

static void add_world_suns(Arena *arena, const Settings *settings, Lighting *out)
{
    const PairList *world = settings->world;
    double penumbra = key_number(world, "_sunlight_penumbra", 0);
    Vec3 colour = sky_colour(world, "_sunlight_color", "_sun_color");
    Light sun = world_sun(settings, "_sunlight", colour, "_sunlight_dirt");
    sun.aim = sun_aim(world, "_sunlight_mangle", "_sun_mangle");
    lights_add_soft(arena, &out->lights, sun, penumbra, PENUMBRA_PARTS);

    sun = world_sun(settings, "_sun2", key_colour(world, "_sun2_color", WHITE), "_sunlight_dirt");
    sun.aim = sun_aim(world, "_sun2_mangle", "_sun2_angle");
    lights_add_soft(arena, &out->lights, sun, penumbra, PENUMBRA_PARTS);

    colour = sky_colour(world, "_sunlight2_color", "_sunlight_color2");
    sun = world_sun(settings, "_sunlight2", colour, "_sunlight2_dirt");
    add_dome(arena, &out->lights, sun, UPPER_DOME);
    out->sky_in_probes = sun.strength;

    colour = sky_colour(world, "_sunlight3_color", "_sunlight_color3");
    sun = world_sun(settings, "_sunlight3", colour, "_sunlight2_dirt");
    add_dome(arena, &out->lights, sun, LOWER_DOME);
}

/* `light` is L, `r g b` or `r g b L`. */
static double level_of(const PairList *keys, Vec3 *colour)
{
    double numbers[4] = {[3] = 300};
    bool has_colour = text_numbers(key_text(keys, "_light"), numbers, 4) >= 3;
    Vec3 written = has_colour ? colour_factors(vec3(numbers[0], numbers[1], numbers[2])) : WHITE;
    *colour = key_colour(keys, "_color", written);
    return has_colour ? numbers[3] : key_number(keys, "_light", 300);
}

/* An unknown `delay` gives a falloff of all zeros, which is dark. */
static Falloff falloff_of(const PairList *keys, const PairList *world, double level)
{
    double wait = key_number(keys, "_wait", 1), end = key_number(keys, "_falloff", 0);
    double stretch = (wait > 0 ? wait : 1) * larger(key_number(world, "_dist", 1), 0);
    double rate = stretch / UNIT_DISTANCE;
    switch (key_integer(keys, "_delay", DELAY_LINEAR)) {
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
    default:
        return (Falloff){0};
    }
}

static LightRole role_of(const PairList *keys, double level)
{
    if (key_integer(keys, "_delay", DELAY_LINEAR) == DELAY_FLOOR)
        return ROLE_MINLIGHT;
    return level < 0 ? ROLE_ADDITIVE : ROLE_DIRECT;
}

static void aim_light(const LightingInput *input, const Entity *entity, Light *light)
{
    const PairList *keys = &entity->pairs;
    const Entity *target = entity_target(input->entities, entity);
    Vec3 goal = {0}, mangle = {0};
    light->is_spot = pairs_vector(keys, "mangle", &mangle) || target;
    if (target)
        pairs_vector(&target->pairs, "origin", &goal);
    bool by_mangle = !target && (!key_is_on(keys, "_sun") || vec3_length(mangle) > 0);
    light->aim =
        by_mangle ? direction_of(mangle.x, mangle.y) : vec3_unit(vec3_sub(goal, light->position));

    double width = key_number(keys, "_angle", 0), soft = key_number(keys, "_softangle", 0);
    width = width != 0 ? fabs(width) : 40;
    light->cone = cone_of((soft > 0 && soft < width ? soft : width) / 2, width / 2, 1);
}

static Light light_of(const LightingInput *input, const Entity *entity)
{
    const Settings *settings = input->settings;
    const PairList *keys = &entity->pairs;
    Vec3 colour;
    double level = level_of(keys, &colour);
    Light light = light_of_kind(LIGHT_POINT, vec3_scale(colour, level));
    pairs_vector(keys, "origin", &light.position);
    aim_light(input, entity, &light);
    light.role = role_of(keys, level);
    light.falloff = falloff_of(keys, settings->world, level);
    light.flatness =
        light.role == ROLE_MINLIGHT ? 1 : flatness_of(keys, flatness_of(settings->world, 0.5));
    light.channels = (uint32_t)key_integer(keys, "_light_channel_mask", 1);
    light.shadow_channels =
        (uint32_t)key_integer(keys, "_shadow_channel_mask", (int32_t)light.channels);
    light.ao = ao_of(settings, keys, "_dirt");
    if (light.ao.scale > 0 && key_number(keys, "_dirtscale", 0) > 0)
        light.ao.scale = key_number(keys, "_dirtscale", 0);
    if (key_number(keys, "_dirtgain", 0) > 0)
        light.ao.gain = key_number(keys, "_dirtgain", 0);
    return light;
}

static void add_lamp(const LightingInput *input, const PairList *keys, Light light, Lighting *out)
{
    double deviance = key_number(keys, "_deviance", 0);
    uint32_t parts = (uint32_t)clamp(key_number(keys, "_samples", 16), 1, MOST_PARTS);
    /* The copies of a linear light do not share its strength, and maps are lit to suit that. */
    if (deviance > 0 && (light.falloff.fade > 0 || light.role == ROLE_MINLIGHT))
        light.strength = vec3_scale(light.strength, parts);
    size_t first = out->lights.count;
    lights_add_soft(input->job->arena, &out->lights, light, deviance, parts);
    for (size_t i = first; i < out->lights.count && light.channels == 1; i++)
        out->lights.items[i].position =
            lighting_nudged(input->occluders->level, out->lights.items[i].position);
}

static bool takes_surface_light(const LightingInput *input, const Surface *surface,
                                const char *texture, int32_t group)
{
    const Level *level = input->occluders->level;
    return surface->face != NO_FACE && surface->winding.count >= 3
           && key_names_texture(texture, level->materials.items[surface->mapping->material].name)
           && input->rules[level->faces.items[surface->face].group].surface_light_group == group;
}

static bool looks_into_its_liquid(const Level *level, const Surface *surface, Vec3 point)
{
    return (surface->mapping->flags & SURFACE_WARP)
           && (level_contents_at(level, vec3_along(point, surface->plane.normal, 0.5))
               & MASK_LIQUID);
}

/* Each piece gets a whole light, so a surface is as bright as it has pieces. Maps are lit to suit
 * Quake's compilers, which first cut faces into strips to fit its lightmaps; so this does too. */
static void dice_as_quake_would(Arena *arena, Winding winding, const Projection *axes,
                                int axis_count, WindingList *pieces)
{
    if (!axis_count) {
        winding_dice(arena, winding, SURFACE_LIGHT_SPACING, pieces);
        return;
    }
    double length = vec3_length(axes->axis), start = INFINITY;
    for (uint32_t i = 0; i < winding.count; i++)
        start = smaller(start, vec3_dot(axes->axis, winding.points[i]));
    for (; length > 0 && pieces->count <= MOST_LIGHTS; start += STRIP_TEXELS) {
        Vec3 normal = vec3_scale(axes->axis, 1 / length);
        Winding strip, rest;
        if (winding_side(winding, (Plane){normal, (start + WIDEST_FACE_TEXELS) / length}, 0.01)
                != SIDE_BOTH
            || winding_split(arena, winding, (Plane){normal, (start + STRIP_TEXELS) / length}, 0.01,
                             &rest, &strip)
                   != SIDE_BOTH)
            break;
        dice_as_quake_would(arena, strip, axes + 1, axis_count - 1, pieces);
        winding = rest;
    }
    dice_as_quake_would(arena, winding, axes + 1, axis_count - 1, pieces);
}

/* ericw-tools' tree cuts faces more often than Cleave's, and each cut adds a light. So a piece of
 * ours also gives the light of the cuts that it was spared, which grow with its width. */
static double lights_worth(const LightingInput *input, const Surface *surface, Winding piece)
{
    static const double UNITS_BETWEEN_CUTS = 240;
    return input->is_cut_by_cleave && !surface->model
               ? 1 + sqrt(winding_area(piece)) / UNITS_BETWEEN_CUTS
               : 1;
}

static void add_surface_lights(const LightingInput *input, const PairList *keys, Light light,
                               Lighting *out)
{
    const char *texture = key_text(keys, "_surface");
    int32_t group = key_integer(keys, "_surflight_group", 0);
    double offset = key_number(keys, "_surface_offset", 0);
    bool along_normal = key_override(keys, "_surface_spotlight", false);
    const SurfaceList *surfaces = &input->occluders->surfaces;
    Arena scratch = arena_like(input->job->arena);
    Vec3 strength = light.strength;
    for (size_t i = 0; i < surfaces->count && out->lights.count <= MOST_LIGHTS; i++) {
        const Surface *surface = &surfaces->items[i];
        WindingList pieces = {0};
        if (input->occluders->of_surface[i].is_drawn
            && takes_surface_light(input, surface, texture, group))
            dice_as_quake_would(&scratch, surface->winding, surface->mapping->texture, 2, &pieces);
        for (size_t piece = 0; piece < pieces.count && out->lights.count <= MOST_LIGHTS; piece++) {
            Vec3 centre = winding_centre(pieces.items[piece]);
            if (looks_into_its_liquid(input->occluders->level, surface, centre))
                continue;
            light.position = vec3_along(centre, surface->plane.normal, offset != 0 ? offset : 2);
            light.strength =
                vec3_scale(strength, light.role == ROLE_MINLIGHT
                                         ? 1
                                         : lights_worth(input, surface, pieces.items[piece]));
            light.is_spot |= along_normal;
            light.aim = along_normal ? surface->plane.normal : light.aim;
            add_lamp(input, keys, light, out);
        }
    }
    arena_destroy(&scratch);
}

static void add_entity(const LightingInput *input, const Entity *entity, Lighting *out)
{
    Arena *arena = input->job->arena;
    const PairList *keys = &entity->pairs;
    Light light = light_of(input, entity);
    if (!lighting_apply_style(input->settings, keys, &light))
        return;
    Light sun = light;
    sun.kind = LIGHT_SUN;
    if (key_is_on(keys, "_sun"))
        lights_add_soft(arena, &out->lights, sun, key_number(keys, "_deviance", 0), PENUMBRA_PARTS);
    else if (key_override(keys, "_sunlight2", false))
        add_dome(arena, &out->lights, sun, UPPER_DOME);
    else if (key_override(keys, "_sunlight3", false))
        add_dome(arena, &out->lights, sun, LOWER_DOME);
    else if (key_text(keys, "_surface"))
        add_surface_lights(input, keys, light, out);
    else
        add_lamp(input, keys, light, out);
}

static void add_lights(const LightingInput *input, Lighting *out)
{
    add_world_suns(input->job->arena, input->settings, out);
    for (size_t i = 0; i < input->entities->count && out->lights.count <= MOST_LIGHTS; i++) {
        const Entity *entity = &input->entities->items[i];
        if (entity_is_light(entity) && !key_override(&entity->pairs, "_nostaticlight", false))
            add_entity(input, entity, out);
    }
}

static void read_world(Settings *settings)
{
    const PairList *world = settings->world;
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

const LightDialect QUAKE_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .read_world = read_world,
    .ao_depth = 128,
    .is_display_space = true,
    .reflects_mean_colour = true,
    .ao_dims_bounce = true,
    .only_faces_cast_shadows = true,
    .weighs_normals_by_area = true,
    .world_light_is_minlight = true,
    .buried_takes_centre_light = true,
    .needs_surfaces = true,
};
