#include "compilers/radiance/lights/lighting.h"

#include "base/text.h"
#include "compilers/radiance/lights/keys.h"

/* Glowing surfaces are cut into patches of this size, or larger where they would be too many. A
 * patch casts a hard shadow. */
enum { GLOW_PATCH_SIZE = 32, GLOW_PATCH_BUDGET = 2048 };

/* No real light is this far out or this strong, and beyond it rays and sums overflow. */
static const double MOST_COORDINATE = 1e7, MOST_STRENGTH = 1e12;

static Vec3 shifted(Vec3 point, int way, double distance)
{
    point.at[way / 2] += way % 2 ? distance : -distance;
    return point;
}

static bool touches_solid(const Level *level, Vec3 point)
{
    for (int way = 0; way < 6; way++)
        if (level_contents_at(level, shifted(point, way, 0.1)) & CONTENTS_SOLID)
            return true;
    return false;
}

Vec3 lighting_nudged(const Level *level, Vec3 position)
{
    if (touches_solid(level, position))
        for (int way = 0; way < 6; way++)
            if (!touches_solid(level, shifted(position, way, 2)))
                return shifted(position, way, 2);
    return position;
}

bool lighting_apply_style(const Settings *settings, Keys keys, Light *light)
{
    int32_t style = key_integer(keys, KEY_STYLE);
    bool is_switched = key_text(keys, KEY_SWITCH_NAME) != NULL;
    if (settings->storage.has_layers) {
        light->style = style > 0 && style < NO_STYLE ? (uint8_t)style : 0;
        return true;
    }
    if ((style || is_switched) && light->role == ROLE_DIRECT && !settings->styles_bounce)
        light->role = ROLE_ADDITIVE;
    return !is_switched || !key_is_on(keys, KEY_STARTS_OFF);
}

static Vec3 glow_of(const Level *level, const Surface *surface)
{
    bool shines = surface->face != NO_FACE && surface->winding.count >= 3;
    return shines ? level->materials.items[surface->mapping->material].emission : (Vec3){0};
}

static bool is_glowing_wall(const Level *level, const Surface *surface)
{
    return !(surface->mapping->flags & SURFACE_SKY) && vec3_length(glow_of(level, surface)) > 0;
}

void lighting_add_patches(Arena *arena, const Surface *surface, Light patch, double whole_area,
                          double lift, Lighting *out)
{
    double size = GLOW_PATCH_SIZE;
    while (whole_area / (size * size) > GLOW_PATCH_BUDGET)
        size *= 2;
    WindingList pieces = {0};
    if (out->lights.count <= MOST_LIGHTS)
        winding_dice(arena, surface->winding, size, &pieces);
    for (size_t piece = 0; piece < pieces.count; piece++) {
        patch.outline = pieces.items[piece];
        patch.area = winding_area(patch.outline);
        patch.aim = surface->plane.normal;
        patch.position = vec3_along(winding_centre(patch.outline), patch.aim, lift);
        patch.parts = (uint32_t)pieces.count;
        LIST_PUSH(arena, &out->lights, patch);
    }
}

static void add_glowing_surfaces(const LightingInput *input, Lighting *out)
{
    Arena *arena = input->job->arena;
    const Level *level = input->occluders->level;
    const SurfaceList *surfaces = &input->occluders->surfaces;
    double area = 0;
    for (size_t i = 0; i < surfaces->count; i++)
        if (is_glowing_wall(level, &surfaces->items[i]))
            area += winding_area(surfaces->items[i].winding);
    for (size_t i = 0; i < surfaces->count; i++) {
        const Surface *surface = &surfaces->items[i];
        if (is_glowing_wall(level, surface))
            lighting_add_patches(arena, surface,
                                 light_of_kind(LIGHT_PATCH, glow_of(level, surface)), area,
                                 USUAL_PATCH_LIFT, out);
    }
}

static void add_glowing_sky(const Occluders *occluders, Lighting *out)
{
    for (size_t i = 0; i < occluders->surfaces.count; i++) {
        Vec3 glow = glow_of(occluders->level, &occluders->surfaces.items[i]);
        if (occluders->of_surface[i].is_sky && vec3_length(glow) > 0) {
            out->sky_glow = vec3_add(out->sky_glow, glow);
            return;
        }
    }
}

static void drop_unusable(const LightingInput *input, LightList *lights)
{
    size_t kept = 0, absurd = 0;
    for (size_t i = 0; i < lights->count; i++) {
        const Light *light = &lights->items[i];
        double strength = vec3_length(light->strength);
        if (!(strength < MOST_STRENGTH && vec3_length(light->position) < MOST_COORDINATE
              && vec3_length(light->aim) < 2))
            absurd++;
        else if (strength > 0 && (light->kind != LIGHT_SUN || input->occluders->has_sky))
            lights->items[kept++] = *light;
    }
    lights->count = kept;
    if (absurd)
        job_warn(input->job, "light_out_of_range", NULL, "Check their origin and brightness.",
                 "%zu lights are left out, being over %g units away or brighter than %g", absurd,
                 MOST_COORDINATE, MOST_STRENGTH);
}

/* Commas may part the numbers of a vector, but then there are several, and no spaces beside them.
 */
static bool has_decimal_comma(const char *value)
{
    const char *comma = strchr(value, ',');
    return comma && comma[1] >= '0' && comma[1] <= '9' && !value[strspn(value, "0123456789+-, ")]
           && (comma == strrchr(value, ',') || strchr(value, ' '));
}

static void warn_of_decimal_commas(const LightingInput *input)
{
    size_t told = 0;
    for (size_t i = 0; i < input->entities->count; i++) {
        const Entity *entity = &input->entities->items[i];
        Vec3 origin;
        bool has_origin = key_read_vector(keys_of(entity), KEY_ORIGIN, &origin);
        for (size_t k = 0; k < entity->pairs.count && (i == 0 || entity_is_light(entity)); k++) {
            const Pair *pair = &entity->pairs.items[k];
            /* Cleave tells of an origin. */
            if (!text_equal(pair->key, "origin") && has_decimal_comma(pair->value)
                && told++ < MOST_WARNINGS)
                job_warn(input->job, "bad_light_value", has_origin ? origin.at : NULL,
                         "Write decimals with a point.",
                         "the %.40s of this %.60s is \"%.60s\", whose comma is no decimal point",
                         pair->key, entity_class(entity), pair->value);
        }
    }
}

bool lighting_read(const LightingInput *input, Lighting *out, Error *err)
{
    *out = (Lighting){0};
    warn_of_decimal_commas(input);
    input->settings->dialect->add_lights(input, out);
    if (!input->settings->dialect->adds_glows_itself) {
        add_glowing_surfaces(input, out);
        add_glowing_sky(input->occluders, out);
    }
    if (out->lights.count > MOST_LIGHTS)
        return error_set(err, ERROR_LIMIT, "too_many_lights",
                         "the level has over %d lights, counting each part of a soft or surface "
                         "light",
                         MOST_LIGHTS);

    drop_unusable(input, &out->lights);
    for (size_t i = 0; i < out->lights.count; i++)
        out->has_style[out->lights.items[i].style] = true;
    out->ambient = vec3_scale(out->ambient, input->job->options->ambient_scale);
    if (!input->occluders->has_sky)
        out->sky_glow = (Vec3){0};
    out->is_dark = !out->lights.count && !out->glows && vec3_length(out->ambient) == 0
                   && vec3_length(out->sky_glow) == 0 && vec3_length(out->flood) == 0;
    for (size_t i = 0; i < input->occluders->level->groups.count; i++)
        out->is_dark &= vec3_length(input->rules[i].minlight) == 0;
    return true;
}
