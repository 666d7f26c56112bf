#include "compilers/radiance/lights/surface_lights.h"

#include "base/text.h"
#include "compilers/formats/lightmap.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/quake_faces.h"

/* An emitter gives no more than it would from this far. */
static const double EMITTER_NEAREST = 16;

/* The grid of a template's points is coarsened until it has about this many. */
enum { EMITTER_BUDGET = 4096 };

static uint32_t group_of(const LightingInput *input, const Surface *surface)
{
    return input->occluders->level->faces.items[surface->face].group;
}

static SurfaceList surfaces_of(Arena *scratch, const LightingInput *input, Keys template)
{
    const Occluders *occluders = input->occluders;
    const Level *level = occluders->level;
    const char *texture = key_text(template, KEY_SURFACE);
    int32_t group = key_integer(template, KEY_SURFACE_GROUP);
    bool *is_named = NEW(scratch, bool, level->materials.count);
    for (size_t i = 0; i < level->materials.count; i++)
        is_named[i] = key_names_texture(texture, level->materials.items[i].name);
    SurfaceList found = {0};
    for (size_t i = 0; i < level->faces.count; i++) {
        const Surface *surface = &occluders->surfaces.items[i];
        if (is_named[surface->mapping->material] && occluders->of_surface[i].is_drawn
            && surface->winding.count >= 3
            && input->rules[group_of(input, surface)].surface_light_group == group)
            LIST_PUSH(scratch, &found, *surface);
    }
    return found;
}

static SurfaceList faces_of(Arena *scratch, const LightingInput *input, SurfaceList surfaces)
{
    return input->is_cut_by_cleave ? quake_faces_of(scratch, input->occluders->level, surfaces)
                                   : surfaces;
}

static bool looks_into_its_liquid(const Level *level, const Surface *surface, Vec3 point)
{
    return (surface->mapping->flags & SURFACE_WARP)
           && (level_contents_at(level, vec3_along(point, surface->plane.normal, 0.5))
               & MASK_LIQUID);
}

LightList surface_light_copies(Arena *scratch, const LightingInput *input, Keys template,
                               Light light)
{
    double offset = key_number(template, KEY_SURFACE_OFFSET);
    offset = offset != 0 ? offset : key_default(template.dialect, KEY_SURFACE_OFFSET);
    double spacing = clamp(key_number(input->settings->world, KEY_SURFACE_SPACING), 1, 8192);
    bool along_normal = key_number(template, KEY_SURFACE_SPOTLIGHT) > 0;
    light.is_spot |= along_normal;
    SurfaceList faces = faces_of(scratch, input, surfaces_of(scratch, input, template));
    LightList copies = {0};
    for (size_t i = 0; i < faces.count && copies.count <= MOST_LIGHTS; i++) {
        const Surface *face = &faces.items[i];
        WindingList pieces = {0};
        winding_dice(scratch, face->winding, spacing, &pieces);
        for (size_t k = 0; k < pieces.count && copies.count <= MOST_LIGHTS; k++) {
            Vec3 centre = winding_centre(pieces.items[k]);
            light.position = vec3_along(centre, face->plane.normal, offset);
            light.aim = along_normal ? face->plane.normal : light.aim;
            if (!looks_into_its_liquid(input->occluders->level, face, centre))
                LIST_PUSH(scratch, &copies, light);
        }
    }
    return copies;
}

bool surface_light_is_emissive(Keys template, Keys world)
{
    return key_is_on_or(template, KEY_SURFACE_EMITS, key_is_on(world, KEY_SURFACES_EMIT));
}

typedef struct {
    const LightingInput *input;
    Keys template, world;
    double level;
    const Vec3 *colour; /* may be NULL */
    Light styled;
    double spacing; /* of its points at the highest quality */
} Emission;

static Keys brush_keys(const Emission *emission, const Surface *face)
{
    const Level *level = emission->input->occluders->level;
    return (Keys){&level->groups.items[group_of(emission->input, face)].keys, level->dialect};
}

static Vec3 texture_colour(const Emission *emission, const Surface *face)
{
    const Level *level = emission->input->occluders->level;
    return vec3_scale(level->materials.items[face->mapping->material].mean_colour, 1.0 / 255);
}

/* The light that the brushes' `_surflight_targetname` names, or NULL. */
static const Entity *light_named_by(const LightingInput *input, Keys brushes)
{
    const char *name = key_text(brushes, KEY_EMITTER_NAME);
    for (size_t i = 0; name && i < input->entities->count; i++) {
        const Entity *entity = &input->entities->items[i];
        const char *own = key_text(keys_in(brushes.dialect, entity), KEY_SWITCH_NAME);
        if (own && text_equal(own, name) && entity_is_light(entity))
            return entity;
    }
    return NULL;
}

void surface_lights_review(const LightingInput *input)
{
    const char *quality = key_text(input->settings->world, KEY_EMISSION_QUALITY);
    if (!names_fit("low 0 medium 1 high 2", quality))
        job_warn(input->job, "bad_light_value", NULL, "Write low, medium or high.",
                 "the _emissivequality \"%.60s\" is not known, so it is taken as low", quality);
    const Level *level = input->occluders->level;
    for (size_t i = 0, told = 0; i < level->groups.count && told < MOST_WARNINGS; i++) {
        Keys brushes = {&level->groups.items[i].keys, level->dialect};
        const char *name = key_text(brushes, KEY_EMITTER_NAME);
        if (!name || light_named_by(input, brushes))
            continue;
        told++;
        job_warn(
            input->job, "bad_light_value", NULL, "Add a light with that targetname.",
            "no light has the _surflight_targetname \"%.60s\", so nothing switches those faces",
            name);
    }
}

/* The brushes may name a style, or lights that they switch with. */
static bool apply_brushes_style(const Emission *emission, Keys brushes, Light *light)
{
    const LightingInput *input = emission->input;
    const Entity *named = light_named_by(input, brushes);
    if (named)
        return lighting_apply_style(input->settings, keys_in(brushes.dialect, named), light);
    int32_t style = key_integer(brushes, KEY_EMITTER_STYLE);
    if (style > 0 && style < NO_STYLE && input->settings->storage.has_layers)
        light->style = (uint8_t)style;
    return true;
}

/* The light of the whole face, yet to be given a place. */
static Light emitter_of(const Emission *emission, const Surface *face)
{
    Keys template = emission->template, world = emission->world;
    Keys brushes = brush_keys(emission, face);
    Vec3 colour = emission->colour ? *emission->colour : texture_colour(emission, face);
    colour = vec3_scale(key_vector_or(brushes, KEY_EMITTER_COLOUR, colour), emission->level);
    colour = vec3_scale(colour, clamp(colour_brightest(colour), 0, 1));

    bool is_all_round = key_number_or(template, KEY_SURFACE_SPOTLIGHT, 1) == 0;
    bool is_wide =
        !is_all_round
        && key_is_on_or(brushes, KEY_EMITTER_IS_WIDE, !key_is_on(template, KEY_SURFACE_IS_SKY));
    double scale = is_all_round ? key_number(world, KEY_SKY_EMISSION_SCALE) / 2
                                : key_number(world, KEY_EMISSION_SCALE);
    double stretch = key_number_or(brushes, KEY_EMITTER_ATTENUATION,
                                   key_number(world, KEY_EMISSION_ATTENUATION));
    stretch = larger(stretch * key_number(world, KEY_DISTANCE_SCALE), 1e-6);
    double start = is_all_round ? larger(key_number(world, KEY_SKY_EMISSION_DISTANCE), 0) : 0;

    Light light =
        light_of_kind(LIGHT_POINT, vec3_scale(colour, scale * winding_area(face->winding)));
    light.is_emitter = true;
    light.style = emission->styled.style;
    light.role = emission->styled.role == ROLE_ADDITIVE ? ROLE_ADDITIVE : ROLE_DIRECT;
    light.aim = face->plane.normal;
    light.is_spot = !is_all_round;
    light.cone = is_wide ? cone_of(0, 180, 1) : (Cone){.exponent = 1, .follows_cosine = true};
    light.flatness = is_wide ? 0.5 : 0;
    light.falloff = (Falloff){.constant = stretch * stretch * start * start,
                              .linear = 2 * stretch * stretch * start,
                              .quadratic = stretch * stretch,
                              .nearest = larger(EMITTER_NEAREST / stretch - start, 0)};
    light.ao = emission->input->settings->ao;
    light.ao.scale *= emission->input->settings->ao_everywhere;
    return light;
}

typedef LIST(Vec3) PointList;

static Vec3 mean_of_corners(Winding winding)
{
    Vec3 sum = {0};
    for (uint32_t i = 0; i < winding.count; i++)
        sum = vec3_add(sum, winding.points[i]);
    return vec3_scale(sum, 1.0 / winding.count);
}

static PointList points_of(Arena *scratch, const Emission *emission, Winding face)
{
    const char *quality = key_text(emission->world, KEY_EMISSION_QUALITY);
    WindingList pieces = {0};
    if (names_fit("high 2", quality))
        winding_dice(scratch, face, emission->spacing, &pieces);
    else
        LIST_PUSH(scratch, &pieces, face);
    PointList points = {0};
    for (size_t i = 0; i < pieces.count; i++)
        LIST_PUSH(scratch, &points, mean_of_corners(pieces.items[i]));
    for (uint32_t i = 0; names_fit("medium 1", quality) && i < face.count; i++) {
        Vec3 inward = vec3_unit(vec3_sub(points.items[0], face.points[i]));
        LIST_PUSH(scratch, &points, vec3_add(face.points[i], inward));
    }
    return points;
}

static void add_emitters(Arena *scratch, const Emission *emission, const Surface *face,
                         Lighting *out)
{
    const LightingInput *input = emission->input;
    Light light = emitter_of(emission, face);
    if (winding_area(face->winding) < 1
        || !apply_brushes_style(emission, brush_keys(emission, face), &light))
        return;
    PointList points = points_of(scratch, emission, face->winding);
    light.strength = vec3_scale(light.strength, 1 / (double)points.count);
    for (size_t i = 0; i < points.count && out->lights.count <= MOST_LIGHTS; i++) {
        light.position =
            lighting_nudged(input->occluders->level, vec3_add(points.items[i], face->plane.normal));
        LIST_PUSH(input->job->arena, &out->lights, light);
    }
}

static void add_glow(const Emission *emission, const Surface *surface, Lighting *out)
{
    Arena *arena = emission->input->job->arena;
    Keys brushes = brush_keys(emission, surface);
    double usual = key_number(emission->world, KEY_GLOW_SCALE);
    double level = emission->level * key_number_or(emission->template, KEY_OWN_GLOW_SCALE, usual)
                   * key_number_or(brushes, KEY_OWN_GLOW_SCALE, usual);
    Vec3 colour = key_vector_or(brushes, KEY_EMITTER_COLOUR, texture_colour(emission, surface));
    colour = emission->colour ? *emission->colour : colour;
    if (!out->glows)
        out->glows = NEW(arena, StyleLightList, emission->input->occluders->level->faces.count);
    LIST_PUSH(arena, &out->glows[surface->face],
              (StyleLight){emission->styled.style, vec3_scale(colour, clamp(level, 0, 1e6))});
}

void surface_light_emit(const LightingInput *input, Keys template, double level, const Vec3 *colour,
                        Light styled, Lighting *out)
{
    Keys world = input->settings->world;
    Emission emission = {input,
                         template,
                         world,
                         trunc(level),
                         colour,
                         styled,
                         clamp(key_number(world, KEY_EMISSION_SPACING), 1, 8192)};
    Arena scratch = arena_like(input->job->arena);
    SurfaceList surfaces = surfaces_of(&scratch, input, template);
    double area = 0;
    for (size_t i = 0; i < surfaces.count; i++) {
        area += winding_area(surfaces.items[i].winding);
        add_glow(&emission, &surfaces.items[i], out);
    }
    while (area / (emission.spacing * emission.spacing) > EMITTER_BUDGET)
        emission.spacing *= 2;
    SurfaceList faces = faces_of(&scratch, input, surfaces);
    for (size_t i = 0; i < faces.count && out->lights.count <= MOST_LIGHTS; i++)
        add_emitters(&scratch, &emission, &faces.items[i], out);
    arena_destroy(&scratch);
}
