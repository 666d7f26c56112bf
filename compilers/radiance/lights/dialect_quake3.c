/* Quake 3's light entities, and the suns and glows of its shaders, as q3map2 takes them. */
#include "compilers/radiance/lights/dialect_quake3.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/formats/image/image.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/lighting.h"

enum {
    MOST_PIECES = 1024,
    SUN_PARTS = 16,
    MOST_LAMP_PARTS = 256,
    MOST_SKY_RINGS = 12,
    MOST_SHADOW_CLASSES = 31
};

static const double POINT_SCALE = 7500, LINEAR_SCALE = 0.9375, NEAREST = 16, SPOT_EDGE = 32,
                    LEAST_EMITTER = 2, SPLASH_SCALE = 0.25, BOUNCE_SCALE = 0.551;

/* Quake 3 keeps its suns and glowing surfaces in shader scripts. Where those were not found these
 * stand in for them: the second only in a level that has no other light. */
static const Vec3 FALLBACK_SKY = {{56, 58, 64}}, FALLBACK_AMBIENT = {{32, 32, 32}};

bool quake3_is_srgb(Keys world, Key on, Key off)
{
    return !key_is_on(world, off) && !key_is_on(world, KEY_NO_SRGB)
           && (key_is_on(world, on) || key_is_on(world, KEY_SRGB));
}

/* What q3map2's flags say of all lights. */
typedef struct {
    const LightingInput *input;
    Arena *arena;
    Lighting *out;
    Keys world;
    double point_scale, spot_scale, area_scale, sky_scale;
    double least; /* a lamp that brings no more than this brings nothing */
    size_t *covered_count;
} Lights;

static Vec3 decoded(Keys world, Vec3 colour)
{
    bool is_srgb = quake3_is_srgb(world, KEY_SRGB_COLOURS, KEY_NO_SRGB_COLOURS);
    for (int i = 0; i < 3 && is_srgb; i++)
        colour.at[i] = srgb_to_linear(colour.at[i]);
    return colour;
}

static Vec3 normalised(Vec3 colour)
{
    double most = colour_brightest(colour);
    return most > 0 ? vec3_scale(colour, 1 / most) : WHITE;
}

static Vec3 colour_of(const Lights *lights, Keys keys)
{
    Vec3 colour = key_vector(keys, KEY_QUAKE3_COLOUR);
    return colour_brightest(colour) > 0 ? decoded(lights->world, colour) : WHITE;
}

static Light sun_of(const Lights *lights, Vec3 strength, Vec3 aim)
{
    Light sun = light_of_kind(LIGHT_SUN, strength);
    sun.aim = aim;
    sun.is_half_lambert = key_is_on(lights->world, KEY_HALF_LAMBERT);
    return sun;
}

/* Of the strength that a mapper writes. */
static Light point_of(const Lights *lights, Vec3 colour, double strength, Vec3 position)
{
    Light light = light_of_kind(LIGHT_POINT, vec3_scale(colour, strength));
    light.falloff = (Falloff){.quadratic = 1 / POINT_SCALE,
                              .nearest = NEAREST,
                              .height = fabs(key_number(lights->world, KEY_USUAL_EXTRA_DISTANCE))};
    light.position = position;
    light.least = key_is_on(lights->world, KEY_KEEPS_FAINT_LAMPS)
                      ? 0
                      : lights->least * colour_brightest(colour);
    light.is_half_lambert = key_is_on(lights->world, KEY_HALF_LAMBERT);
    return light;
}

/* False if it has no target. */
static bool aim_spot(const Lights *lights, Keys keys, Light *light)
{
    const Entity *target = entity_target(lights->input->entities, keys);
    Vec3 goal;
    if (!target || !key_read_vector(keys_of(target), KEY_ORIGIN, &goal))
        return false;
    double distance = vec3_distance(goal, light->position),
           radius = key_number(keys, KEY_SPOT_RADIUS);
    radius = radius > 0 ? radius : key_default(keys.dialect, KEY_SPOT_RADIUS);
    light->aim = vec3_unit(vec3_sub(goal, light->position));
    light->cone = cone_of(0, atan2(radius + SPOT_EDGE / 2, distance) / radians(1), 1);
    light->cone.edge_width = SPOT_EDGE;
    return distance > 0;
}

static void set_attenuation(const Lights *lights, Keys keys, double strength, Light *light)
{
    bool is_wolf = key_is_on(lights->world, KEY_LINEAR_LAMPS);
    bool is_linear = key_is_on(keys, KEY_IS_LINEAR) != is_wolf;
    bool is_flat = is_wolf ? is_linear && !key_is_on(keys, KEY_IGNORES_ANGLE)
                           : is_linear || key_is_on(keys, KEY_IGNORES_ANGLE);
    double angle_scale = key_number(keys, KEY_INCIDENCE_SCALE), fade = key_number(keys, KEY_FADE);
    light->incidence_gain = angle_scale > 0 ? 1 / angle_scale : 0;
    if (key_number(keys, KEY_EXTRA_DISTANCE) != 0)
        light->falloff.height = fabs(key_number(keys, KEY_EXTRA_DISTANCE));
    if (light->is_spot)
        return;
    light->flatness = is_flat && !(angle_scale > 0);
    if (!is_linear || strength == 0)
        return;
    light->strength = vec3_scale(light->strength, LINEAR_SCALE);
    light->falloff.fade = (fade > 0 ? fade : 1) / fabs(LINEAR_SCALE * strength);
    light->falloff.constant = 1;
    light->falloff.quadratic = 0;
}

static void add_lamp(const Lights *lights, const Entity *entity)
{
    const LightingInput *input = lights->input;
    Keys keys = keys_in(lights->world.dialect, entity);
    double strength = key_number(keys, KEY_QUAKE3_LIGHT), scale = key_number(keys, KEY_LIGHT_SCALE);
    strength = (strength != 0 ? strength : key_default(keys.dialect, KEY_QUAKE3_LIGHT))
               * (scale != 0 ? scale : 1);
    Vec3 colour = colour_of(lights, keys);
    colour = key_is_on(keys, KEY_COLOUR_AS_WRITTEN) ? colour : normalised(colour);
    Light light = point_of(lights, colour, 1,
                           lighting_nudged(input->occluders->level, key_vector(keys, KEY_ORIGIN)));
    light.is_spot = aim_spot(lights, keys, &light);
    double spread = key_number(keys, KEY_LAMP_SPREAD);
    uint32_t parts = (uint32_t)clamp(key_number(keys, KEY_LAMP_PARTS), 1, MOST_LAMP_PARTS);
    if (light.is_spot && key_is_on(keys, KEY_IS_SUN)) {
        light = sun_of(lights, vec3_scale(colour, strength), light.aim);
    } else {
        strength *= light.is_spot ? lights->spot_scale : lights->point_scale;
        light.strength = vec3_scale(colour, strength);
        set_attenuation(lights, keys, spread > 0 ? strength / parts : strength, &light);
    }
    if (input->settings->storage.has_layers)
        lighting_apply_style(input->settings, keys, &light);
    light.skips_points = key_is_on(keys, KEY_SKIPS_GRID);
    light.skips_faces = text_starts_any_case(entity_class(entity), "lightJunior");
    lights_add_soft(lights->arena, &lights->out->lights, light, spread, parts);
}

/* The zenith, and rings of suns that are each turned a little. */
static void add_sky_light(const Lights *lights, Vec3 strength, double steps)
{
    uint32_t rings = (uint32_t)clamp(steps, 2, MOST_SKY_RINGS) - 1, count = 4 * rings * rings + 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t ring = i / (4 * rings);
        double yaw = (i % (4 * rings) + (double)ring / rings) * 90 / rings;
        double pitch = ring == rings ? 90 : (ring + 0.5) * 90 / (rings + 1);
        Light sun = sun_of(lights, vec3_scale(strength, 1.0 / count),
                           vec3_scale(direction_of(yaw, pitch), -1));
        sun.parts = count;
        sun.is_sparse = true;
        LIST_PUSH(lights->arena, &lights->out->lights, sun);
    }
}

static Vec3 hue_of_shader(const Lights *lights, Vec3 colour)
{
    return normalised(decoded(lights->world, normalised(colour)));
}

static void add_suns(const Lights *lights, const Material *material)
{
    for (size_t i = 0; i < material->suns.count; i++) {
        Sun from = material->suns.items[i];
        Vec3 strength = vec3_scale(hue_of_shader(lights, from.strength),
                                   colour_brightest(from.strength) * lights->sky_scale);
        lights_add_soft(
            lights->arena, &lights->out->lights,
            sun_of(lights, strength, vec3_scale(direction_of(from.yaw, from.pitch), -1)),
            from.spread, SUN_PARTS);
    }
    if (material->light.sky > 0)
        add_sky_light(lights,
                      vec3_scale(hue_of_shader(lights, material->emission),
                                 material->light.sky * lights->sky_scale),
                      material->light.sky_rings);
}

/* A glowing shader on one face. */
typedef struct {
    const Lights *lights;
    const Material *material;
    Vec3 hue, normal;
    double value; /* as q3map_surfaceLight gives it */
    double least, splash_share, splash_distance;
    double longest; /* of an emitter, along any axis */
} Glow;

/* As q3map2 does, moves a buried light up to 2 units along each axis. One that stays
 * buried gives nothing. Returns whether it was moved and added. */
static bool add_if_open(const Lights *lights, Light light)
{
    static const double NUDGES[] = {0, 2, -2};
    for (int i = 0; i < 27; i++) {
        Vec3 shift = vec3(NUDGES[i / 9], NUDGES[i / 3 % 3], NUDGES[i % 3]);
        if (level_contents_at(lights->input->occluders->level, vec3_add(light.position, shift))
            & CONTENTS_SOLID)
            continue;
        light.position = vec3_add(light.position, shift);
        light.radius += light.radius > 0 ? vec3_length(shift) : 0;
        LIST_PUSH(lights->arena, &lights->out->lights, light);
        return i > 0;
    }
    return false;
}

/* All of its light then grazes the cover, and how much gets past depends on rounding. */
static void warn_of_covered_glow(const Glow *glow, const Light *light)
{
    static const double NOTABLE_LAMP = 100;
    const Lights *lights = glow->lights;
    if (colour_brightest(light->strength) * light->area / M_PI >= NOTABLE_LAMP * POINT_SCALE
        && (*lights->covered_count)++ < 3)
        job_warn(
            lights->input->job, "covered_glow", light->position.at,
            "Cut the glowing brush back to what shows, or give the shader q3map_lightSubdivide.",
            "a thin brush covers the middle of a large triangle of %.100s, whose light may "
            "therefore differ from q3map2's",
            glow->material->name);
}

static void add_emitter(const Glow *glow, Winding outline)
{
    const Lights *lights = glow->lights;
    double area = winding_area(outline);
    Vec3 centre = box_centre(winding_bounds(outline));
    if (area < 1)
        return;
    Light light =
        light_of_kind(LIGHT_PATCH, vec3_scale(glow->hue, SHADER_GLOW_SCALE * glow->value));
    light.area = area;
    light.least = glow->least;
    for (uint32_t i = 0; i < outline.count; i++)
        light.radius = larger(light.radius, vec3_distance(outline.points[i], centre));
    light.bleeds = glow->material->two_sided;
    for (int side = 0; side <= glow->material->two_sided; side++) {
        light.outline =
            side ? winding_reversed(lights->arena, outline) : winding_copy(lights->arena, outline);
        light.aim = vec3_scale(glow->normal, side ? -1 : 1);
        light.position = vec3_add(centre, light.aim);
        /* Of two sides, the front lights all that is moved ahead of it, and the back the rest. */
        light.gap = side ? POLYGON_CLEARANCE - 2 : light.bleeds ? -POLYGON_CLEARANCE : -1.1;
        if (add_if_open(lights, light) && !light.bleeds)
            warn_of_covered_glow(glow, &light);
    }
    if (glow->splash_share > 0)
        add_if_open(lights,
                    point_of(lights, glow->hue,
                             SPLASH_SCALE * glow->value * area * glow->splash_share / POINT_SCALE,
                             vec3_along(centre, glow->normal, glow->splash_distance + 1)));
}

/* Halves it along each axis on which it is too long. Halves have no backsplash. */
static void add_emitters(const Glow *glow, Arena *scratch, Winding outline)
{
    Box bounds = winding_bounds(outline);
    for (int axis = 0; axis < 3 && glow->lights->out->lights.count <= MOST_LIGHTS; axis++) {
        Plane cut = {.distance = box_centre(bounds).at[axis]};
        cut.normal.at[axis] = 1;
        Winding halves[2];
        if (box_size(bounds).at[axis] > glow->longest
            && winding_split(scratch, outline, cut, 0.125, &halves[0], &halves[1]) == SIDE_BOTH) {
            Glow half = *glow;
            half.splash_share = 0;
            add_emitters(&half, scratch, halves[0]);
            add_emitters(&half, scratch, halves[1]);
            return;
        }
    }
    add_emitter(glow, outline);
}

static void add_glow(const Lights *lights, Arena *scratch, Winding polygon, Vec3 normal,
                     const Material *material)
{
    const ShaderLight *own = &material->light;
    double value =
        material->has_shader ? own->glow : colour_brightest(material->emission) / SHADER_GLOW_SCALE;
    if (!(value > 0) || polygon.count < 3)
        return;
    Glow glow = {lights,
                 material,
                 hue_of_shader(lights, material->emission),
                 normal,
                 value * lights->area_scale,
                 .splash_distance = own->splash_distance};
    glow.least = key_is_on(lights->world, KEY_DROPS_FAINT_GLOW) && !own->keeps_faint_glow
                     ? lights->least
                     : 0;
    /* A lake that asks for tiny pieces would use up all the lights that a level may have. */
    glow.longest =
        larger(larger(own->piece_size, LEAST_EMITTER), sqrt(winding_area(polygon) / MOST_PIECES));
    glow.splash_share = own->splash_share;
    ShaderLight plain = shader_light_plain();
    double usual[] = {1, plain.splash_distance};
    if (fabs(own->splash_share - plain.splash_share) < 1e-6
        && own->splash_distance == plain.splash_distance
        && key_numbers(lights->world, KEY_USUAL_BACKSPLASH, usual, COUNT_OF(usual)) > 0) {
        glow.splash_share *= usual[0];
        glow.splash_distance = clamp(usual[1], 0, 1 << 16);
    }
    if (material->shape.is_sprite) {
        LIST_PUSH(lights->arena, &lights->out->lights,
                  point_of(lights, glow.hue, value * lights->point_scale,
                           box_centre(winding_bounds(polygon))));
        return;
    }
    ArenaMark mark = arena_mark(scratch);
    add_emitters(&glow, scratch, polygon);
    arena_rewind(scratch, mark);
}

/* Returns whether any sky has a shader. */
static bool add_shader_lights(const Lights *lights)
{
    const Occluders *occluders = lights->input->occluders;
    Arena scratch = arena_like(lights->arena);
    const Level *level = occluders->level;
    for (size_t i = 0; i < level->emitters.count && lights->out->lights.count <= MOST_LIGHTS; i++) {
        Winding polygon = level->emitters.items[i].winding;
        add_glow(lights, &scratch, polygon,
                 vec3_unit(winding_area_vector((Winding){polygon.points, 3})),
                 &level->materials.items[level->emitters.items[i].material]);
    }
    IndexTable skies = {&scratch};
    for (size_t i = 0; i < occluders->level->faces.count; i++) {
        const Surface *surface = &occluders->surfaces.items[i];
        const Material *material = &occluders->level->materials.items[surface->mapping->material];
        if (lights->out->lights.count > MOST_LIGHTS)
            break;
        if (!level->emitters.count)
            add_glow(lights, &scratch, surface->winding, surface->plane.normal, material);
        if (!occluders->of_surface[i].is_sky || !material->has_shader
            || index_table_get(&skies, text_hash_any_case(material->name), &(uint32_t){0}))
            continue;
        index_table_add(&skies, text_hash_any_case(material->name), 0);
        if (!key_is_on(lights->world, KEY_NO_SHADER_SUN))
            add_suns(lights, material);
    }
    arena_destroy(&scratch);
    return skies.count > 0;
}

static void add_flood(const Lights *lights)
{
    double values[6] = {0, 0, 0, 1024, 512};
    if (key_numbers(lights->world, KEY_FLOODLIGHT, values, COUNT_OF(values)) < 1
        && !key_is_on(lights->world, KEY_USUAL_FLOODLIGHT))
        return;
    Vec3 colour = vec3(values[0], values[1], values[2]);
    colour = colour_brightest(colour) > 0 ? colour : vec3(0.94, 0.94, 1);
    lights->out->flood =
        vec3_scale(hue_of_shader(lights, colour), values[4] >= 1 ? smaller(values[4], 1e6) : 128);
    lights->out->flood_depth = values[3] >= 1 ? smaller(values[3], 1 << 16) : 1024;
}

/* Which shadows a group of faces casts, and which it receives. */
typedef struct {
    int32_t casts, receives;
} ShadowClass;

static ShadowClass shadow_class_of(const Group *group, Keys world)
{
    Keys own = {&group->keys, world.dialect};
    Keys keys = group->kind == GROUP_WORLD && !group->keys.count ? world : own;
    return (ShadowClass){key_integer_or(keys, KEY_SHADOWS_CAST, group->kind == GROUP_WORLD),
                         key_integer(keys, KEY_SHADOWS_RECEIVED)};
}

/* Each class of faces has a channel. The first is that of faces without keys. */
typedef struct {
    ShadowClass items[MOST_SHADOW_CLASSES];
    uint32_t count;
} ShadowClasses;

static uint32_t channel_of(ShadowClasses *classes, ShadowClass class)
{
    class.casts = class.casts ? class.casts : 1; /* its rules say that it casts none */
    uint32_t i = 0;
    while (i < classes->count && memcmp(&classes->items[i], &class, sizeof class) != 0)
        i++;
    if (i == classes->count && i < MOST_SHADOW_CLASSES)
        classes->items[classes->count++] = class;
    return 1U << i % MOST_SHADOW_CLASSES;
}

/* Faces that receive other shadows than the world's get copies of the lights. */
static void copy_for_shadow_groups(const Lights *lights)
{
    const Level *level = lights->input->occluders->level;
    ShadowClasses classes = {{{1, 1}}, 1};
    for (size_t i = 0; i < level->groups.count; i++)
        channel_of(&classes, shadow_class_of(&level->groups.items[i], lights->world));
    LightList plain = lights->out->lights, *all = &lights->out->lights;
    uint32_t served = 0;
    *all = classes.count > 1 ? (LightList){0} : plain;
    for (uint32_t i = 0; i < classes.count && classes.count > 1; i++) {
        int64_t receives = classes.items[i].receives;
        uint32_t channels = 0, casters = 0;
        for (uint32_t k = 0; k < classes.count && !(served >> i & 1); k++) {
            int64_t casts = classes.items[k].casts;
            channels |= (uint32_t)(classes.items[k].receives == receives) << k;
            casters |=
                (uint32_t)(receives
                           && (casts == 1 || (receives != 1 && llabs(casts) == llabs(receives))))
                << k;
        }
        served |= channels;
        for (size_t k = 0; k < plain.count && channels && all->count <= MOST_LIGHTS; k++) {
            Light light = plain.items[k];
            light.channels = channels;
            light.shadow_channels = casters;
            if (receives || light.kind != LIGHT_SUN)
                LIST_PUSH(lights->arena, all, light);
        }
    }
}

static void add_lights(const LightingInput *input, Lighting *out)
{
    const Settings *settings = input->settings;
    Keys world = settings->world;
    double all = key_number(world, KEY_ALL_LIGHTS_SCALE),
           points = all * key_number(world, KEY_POINT_SCALE);
    Lights lights = {input,
                     input->job->arena,
                     out,
                     world,
                     points * key_number(world, KEY_SPHERE_SCALE),
                     points * key_number(world, KEY_SPOT_SCALE),
                     all * key_number(world, KEY_AREA_SCALE),
                     all * key_number(world, KEY_SKY_SCALE),
                     quake3_is_srgb(world, KEY_SRGB_LIGHT, KEY_NO_SRGB_LIGHT)
                         ? 255 * srgb_to_linear(1.0 / 255)
                         : 1,
                     &(size_t){0}};
    for (size_t i = 0; i < input->entities->count && out->lights.count <= MOST_LIGHTS; i++)
        if (entity_is_light(&input->entities->items[i]))
            add_lamp(&lights, &input->entities->items[i]);
    bool sky_has_shader = add_shader_lights(&lights);
    AoStrength ao = settings->ao_everywhere ? settings->ao : (AoStrength){0};
    for (size_t i = 0; i < out->lights.count; i++)
        out->lights.items[i].ao = ao;
    copy_for_shadow_groups(&lights);
    add_flood(&lights);
    out->ambient = vec3_scale(colour_of(&lights, world), key_number(world, KEY_AMBIENT));
    out->ambient_ao = ao;
    if (!out->lights.count && vec3_length(vec3_add(out->ambient, out->flood)) == 0) {
        job_warn(input->job, "no_lights", NULL,
                 "Add light entities or an ambient key on worldspawn, or name the game's folder "
                 "with --content.",
                 "no entity or shader gives light, so the level gets an even light");
        out->ambient = FALLBACK_AMBIENT;
        out->ambient_ao = settings->ao;
    }
    out->sky_in_probes = FALLBACK_SKY;
    if (!sky_has_shader) {
        out->sky_only_fills = out->lights.count > 0;
        out->sky_glow = FALLBACK_SKY;
    }
}

/* Each group gets a twin for its two-sided faces. */
static const FaceRules *refine_rules(Arena *arena, Level *level, const EntityList *entities,
                                     const Settings *settings, const FaceRules *of_groups)
{
    (void)entities;
    uint32_t count = (uint32_t)level->groups.count;
    FaceRules *rules = NEW(arena, FaceRules, 2 * (size_t)count);
    ShadowClasses classes = {{{1, 1}}, 1};
    Vec3 tint = colour_of(&(Lights){.world = settings->world}, settings->world);
    for (uint32_t i = 0; i < count; i++) {
        Group group = level->groups.items[i];
        ShadowClass class = shadow_class_of(&group, settings->world);
        rules[i] = of_groups[i];
        rules[i].channels = channel_of(&classes, class);
        if (class.casts != (group.kind == GROUP_WORLD))
            rules[i].shadows = class.casts ? SHADOWS_ALL : 0;
        rules[i].minlight = colour_product(rules[i].minlight, tint);
        rules[i].sides = 1;
        rules[i].is_on_first_channel_too = true;
        rules[count + i] = rules[i];
        rules[count + i].sides = 2;
        LIST_PUSH(arena, &level->groups, group);
    }
    for (Face *face = level->faces.items; face < level->faces.items + level->faces.count; face++) {
        const Mapping *mapping = &level->mappings.items[face->mapping];
        const Material *material = &level->materials.items[mapping->material];
        if (material->has_shader ? material->two_sided : mapping->flags & SURFACE_WARP)
            face->group += count;
    }
    return rules;
}

static Vec3 reflectance(const Settings *settings, const Material *material)
{
    bool is_srgb = quake3_is_srgb(settings->world, KEY_SRGB_TEXTURES, KEY_NO_SRGB_TEXTURES);
    Vec3 colour = is_srgb ? material->reflectivity : vec3_scale(material->mean_colour, 1.0 / 255);
    return vec3_scale(colour, BOUNCE_SCALE * clamp(material->light.bounce_scale, 0, 100));
}

/* Options that were given beat q3map2's flags, which beat the keys of other compilers. */
static void read_world(Settings *settings)
{
    const Options *options = settings->options;
    Keys world = settings->world;
    bool is_fast = options->radiance_fast;
    if (!options_given(options, "bounces") && !is_fast)
        settings_ask_bounces(settings,
                             key_number_or(world, KEY_BOUNCE_COUNT, settings->asked_bounces));
    double samples = key_number_or(world, KEY_SUPERSAMPLES, 2);
    if (!options_given(options, "samples") && !is_fast && samples > 2)
        settings->samples = 4;
    if (!options_given(options, "samples") && options->quality != QUALITY_FINAL && samples <= 1)
        settings->samples = 1;
    if (!options_given(options, "dirt"))
        settings->ao_everywhere |= key_is_on(world, KEY_DIRTY);
    if (!options_given(options, "soft") && key_is_on(world, KEY_FILTERS_LIGHT))
        settings->blur = hypot(settings->blur, 1);
    settings->bounce_scale *= clamp(key_number(world, KEY_BOUNCE_FACTOR), 0, 100);
    settings->ao_depth =
        clamp(key_number_or(world, KEY_DIRTY_DEPTH, settings->ao_depth), 1, 1 << 16);
    settings->ao.scale = larger(key_number_or(world, KEY_DIRTY_SCALE, settings->ao.scale), 0);
    settings->ao.gain = larger(key_number_or(world, KEY_DIRTY_GAIN, settings->ao.gain), 0);
    settings->ao_scatters |= key_integer(world, KEY_DIRTY_MODE) == 1;
    settings->keeps_directions = key_is_on(world, KEY_DELUXE) && !key_is_on(world, KEY_NO_DELUXE);
    settings->lift = 1;
}

const LightDialect QUAKE3_LIGHT_DIALECT = {
    .add_lights = add_lights,
    .read_world = read_world,
    .refine_rules = refine_rules,
    .reflectance = reflectance,
    .is_display_space = true,
    .sky_occludes = true,
    .adds_glows_itself = true,
    .needs_surfaces = true,
    .merged_styles_bounce = true,
};
