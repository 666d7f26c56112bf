#include "compilers/radiance/lights/texture_lights.h"

#include "base/text.h"
#include "compilers/formats/image/image.h"
#include "compilers/formats/quake/rad_file.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/lights/dialect_goldsrc.h"
#include "compilers/radiance/lights/keys.h"

#include <ctype.h>

static const char LIST_CLASS[] = "info_texlights";

static bool read_file(Job *job, const char *name, Bytes bytes, PairList *pairs, Error *err)
{
    SourceText source;
    if (!source_text_open(name, bytes, &source, err))
        return false;
    PairList lines = {0};
    IndexList bad_lines = rad_file_read(job->arena, &source, &lines);
    /* Textures match in any case, and in capitals none is taken for the list's own `classname`. */
    for (size_t i = 0; i < lines.count; i++) {
        char *texture = arena_printf(job->arena, "%s", lines.items[i].key);
        for (char *at = texture; *at; at++)
            *at = (char)toupper((uint8_t)*at);
        LIST_PUSH(job->arena, pairs, (Pair){texture, lines.items[i].value});
    }
    for (size_t i = 0; i < bad_lines.count && i < MOST_WARNINGS; i++)
        job_diagnose(
            job,
            &(Diagnostic){SEVERITY_WARNING, .code = "skipped_text",
                          .message = "this line is skipped, since it is not a texture's name and "
                                     "then \"r g b brightness\"",
                          .hint = "Part the numbers with spaces, and write decimals with a point.",
                          .file = name, .line = source_text_line(&source, bad_lines.items[i]).line,
                          .column = 1});
    return true;
}

bool texture_lights_read(Job *job, Content *content, const char *map, const GivenRad *given,
                         Dialect usual, EntityList *entities, Error *err)
{
    Arena *arena = job->arena;
    Dialect dialect = dialect_of_level(entities, usual);
    if (!entities->count || !light_dialect(dialect)->has_texture_lights)
        return true;
    const char *asked = given ? NULL : key_text(keys_in(dialect, entities->items), KEY_RAD_LIGHTS);
    const char *names[] = {"lights.rad", text_with_extension(arena, text_file_name(map), ".rad"),
                           asked ? text_with_extension(arena, text_file_name(asked), ".rad")
                                 : NULL};
    Entity listed = {0};
    pairs_set(arena, &listed.pairs, "classname", LIST_CLASS);
    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
        Bytes file;
        bool is_asked = i == COUNT_OF(names) - 1;
        if ((is_asked && content_read(content, text_with_extension(arena, asked, ".rad"), &file))
            || content_read_by_name(content, names[i], &file)) {
            if (!read_file(job, names[i], file, &listed.pairs, err))
                return false;
        } else if (is_asked) {
            job_warn(job, "bad_light_value", NULL, "Put it beside the map, or in a content folder.",
                     "%.100s was not found, so its textures give no light", names[i]);
        }
    }
    if (given && !read_file(job, given->name, given->bytes, &listed.pairs, err))
        return false;
    if (listed.pairs.count > 1)
        LIST_PUSH(arena, entities, listed);
    return true;
}

bool texture_lights_is_surface(const Entity *entity)
{
    return text_equal(entity_class(entity), "light_surface")
           || (entity_is_light(entity) && key_text(keys_of(entity), KEY_LIGHT_TEXTURE));
}

/* What the entities say of one material. */
typedef struct {
    Vec3 listed; /* black if no list has it */
    IndexList surfaces;
} TextureLights;

typedef struct {
    const LightingInput *input;
    TextureLights *of_material;
    const Entity **of_model; /* NULL for a model that no entity places */
} Finder;

static Keys keys_at(const Finder *finder, const Entity *entity)
{
    static const PairList NONE = {0};
    return (Keys){entity ? &entity->pairs : &NONE, finder->input->settings->world.dialect};
}

static Finder finder_of(Arena *scratch, const LightingInput *input)
{
    const Level *level = input->occluders->level;
    const EntityList *entities = &(EntityList){input->entities->items, input->entities->count};
    Finder finder = {input, NEW(scratch, TextureLights, level->materials.count),
                     NEW(scratch, const Entity *, level->models.count)};
    for (size_t i = 0; i < level->materials.count; i++)
        goldsrc_colour(goldsrc_listed(entities, LIST_CLASS, level->materials.items[i].name),
                       &finder.of_material[i].listed);
    size_t told = 0;
    for (uint32_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        uint32_t model = entity_model(entity);
        if ((model || !i) && model < level->models.count && !finder.of_model[model])
            finder.of_model[model] = entity;
        const char *texture = key_text(keys_at(&finder, entity), KEY_LIGHT_TEXTURE);
        if (!texture || !entity_is_light(entity))
            continue;
        bool is_used = false;
        for (size_t k = 0; k < level->materials.count; k++) {
            if (!key_names_texture(texture, level->materials.items[k].name))
                continue;
            LIST_PUSH(scratch, &finder.of_material[k].surfaces, i);
            is_used = true;
        }
        Vec3 origin = key_vector(keys_of(entity), KEY_ORIGIN);
        if (!is_used && told++ < MOST_WARNINGS)
            job_warn(input->job, "bad_light_value", origin.at,
                     "Correct that key, or delete the light.",
                     "this light does nothing, since its _tex \"%.60s\" is the texture of no face",
                     texture);
    }
    return finder;
}

static bool passes_filters(const Finder *finder, Keys light, const Surface *face, double distance)
{
    const Entity *owner = finder->of_model[face->model];
    const char *class = key_text(light, KEY_FACE_CLASS), *name = key_text(light, KEY_FACE_NAME);
    const char *own_name = key_text(keys_at(finder, owner), KEY_TARGETNAME);
    return distance <= key_number_or(light, KEY_FACE_RANGE, INFINITY)
           && fabs(plane_height(face->plane, key_vector(light, KEY_ORIGIN)))
                  <= key_number_or(light, KEY_FACE_DISTANCE, INFINITY)
           && (!class || (owner && text_equal(class, entity_class(owner))))
           && (!name || (own_name && text_equal(name, own_name)));
}

/* NULL if none applies. */
static const Entity *nearest_surface_light(const Finder *finder, const Surface *face)
{
    IndexList lights = finder->of_material[face->mapping->material].surfaces;
    const Entity *nearest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < lights.count; i++) {
        const Entity *light = &finder->input->entities->items[lights.items[i]];
        Keys keys = keys_at(finder, light);
        double distance =
            vec3_distance(key_vector(keys, KEY_ORIGIN), winding_centre(face->winding));
        if (distance < least && passes_filters(finder, keys, face, distance)) {
            least = distance;
            nearest = light;
        }
    }
    return nearest;
}

static Material plain_material(Vec3 colour)
{
    Material material = {0};
    for (int i = 0; i < 3; i++) {
        material.mean_colour.at[i] = clamp(colour.at[i], 0, 255);
        material.reflectivity.at[i] = srgb_to_linear(material.mean_colour.at[i] / 255);
    }
    return material;
}

/* The share of its light that the face casts. */
static Vec3 cast_share(const Finder *finder, Keys keys, const Surface *face)
{
    const Settings *settings = finder->input->settings;
    const Level *level = finder->input->occluders->level;
    Material material = level->materials.items[face->mapping->material];
    Vec3 colour;
    if (key_read_vector(keys, KEY_EMITTER_TEXELS, &colour))
        material = plain_material(colour);
    return vec3_scale(settings->dialect->reflectance(settings, &material),
                      key_number(keys, KEY_EMITTER_SCALE) * settings->direct_scale);
}

static void shape_light(const Finder *finder, Keys keys, const Surface *face, Light *light)
{
    double inner = clamp(key_number(keys, KEY_EMITTER_CONE), 0, 90);
    double outer = clamp(key_number(keys, KEY_EMITTER_CONE_2), inner, 90);
    light->is_spot = inner < 90;
    light->cone = cone_of(inner, outer, 1);
    const Projection *axes = face->mapping->texture;
    double texels = key_number_or(keys, KEY_EMITTER_GAP,
                                  key_number(finder->input->settings->world, KEY_RAD_GAP));
    light->gap = larger(texels, 0)
                 / larger(sqrt(vec3_length(axes[0].axis) * vec3_length(axes[1].axis)), 1e-6);
}

typedef struct {
    const Surface *face;
    Light light;
} Emitter;

typedef LIST(Emitter) EmitterList;

static void add_emitter(const Finder *finder, Arena *scratch, const Surface *face,
                        EmitterList *emitters, Lighting *out)
{
    const LightingInput *input = finder->input;
    const Entity *entity = nearest_surface_light(finder, face);
    Keys keys = keys_at(finder, entity);
    Vec3 glow = entity ? (Vec3){0} : finder->of_material[face->mapping->material].listed;
    goldsrc_colour(key_text(keys, KEY_LAMP_LIGHT), &glow);
    if (!(colour_brightest(glow) > 0 && vec3_length(glow) < 1e12))
        return;
    Light light = light_of_kind(LIGHT_PATCH, colour_product(glow, cast_share(finder, keys, face)));
    if (!lighting_apply_style(input->settings, keys, &light))
        return;
    double style =
        fabs(key_number(keys_at(finder, finder->of_model[face->model]), KEY_MODEL_STYLE));
    if (!key_value(keys, KEY_STYLE) && style < NO_STYLE && input->settings->storage.has_layers)
        light.style = (uint8_t)style;
    shape_light(finder, keys, face, &light);
    LIST_PUSH(scratch, emitters, (Emitter){face, light});
    if (!out->glows)
        out->glows = NEW(input->job->arena, StyleLightList, input->occluders->level->faces.count);
    LIST_PUSH(input->job->arena, &out->glows[face->face], (StyleLight){light.style, glow});
}

/* A wall is brightest at its foot on a glowing ledge, and its luxels often lie exactly there. So
 * the world's patches shine from as low as their face is flat. */
static double lift_of(const Surface *face)
{
    static const double LEAST_LIFT = 0.004;
    double unevenness = 0;
    for (uint32_t i = 0; i < face->winding.count; i++)
        unevenness = larger(unevenness, fabs(plane_height(face->plane, face->winding.points[i])));
    return face->model ? USUAL_PATCH_LIFT : smaller(LEAST_LIFT + 2 * unevenness, USUAL_PATCH_LIFT);
}

void texture_lights_add(const LightingInput *input, Lighting *out)
{
    Arena scratch = arena_like(input->job->arena);
    Finder finder = finder_of(&scratch, input);
    EmitterList emitters = {0};
    for (size_t i = 0; i < input->occluders->level->faces.count; i++) {
        const Surface *face = &input->occluders->surfaces.items[i];
        const TextureLights *lights = &finder.of_material[face->mapping->material];
        bool is_unlit =
            (face->mapping->flags & SURFACE_NOLIGHT) && !(face->mapping->flags & SURFACE_WARP);
        if ((lights->surfaces.count || vec3_length(lights->listed) > 0) && face->winding.count >= 3
            && !is_unlit && !(face->mapping->flags & SURFACE_SKY))
            add_emitter(&finder, &scratch, face, &emitters, out);
    }
    double area = 0;
    for (size_t i = 0; i < emitters.count; i++)
        area += winding_area(emitters.items[i].face->winding);
    for (size_t i = 0; i < emitters.count; i++) {
        Surface face = *emitters.items[i].face;
        lighting_add_patches(input->job->arena, &face, emitters.items[i].light, area,
                             lift_of(&face), out);
        /* A model's liquid has only its outer faces, and shines into itself too. */
        face.plane.normal = vec3_scale(face.plane.normal, -1);
        if (face.model && (face.mapping->flags & SURFACE_WARP))
            lighting_add_patches(input->job->arena, &face, emitters.items[i].light, area,
                                 lift_of(&face), out);
    }
    arena_destroy(&scratch);
}
