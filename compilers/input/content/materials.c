#include "compilers/input/content/materials.h"

#include "base/text.h"
#include "compilers/core/model/target.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/kerosene/measure.h"
#include "compilers/input/content/absorption.h"
#include "compilers/input/content/builtin.h"
#include "compilers/input/content/shader_material.h"
#include "compilers/input/dialects/rules.h"

enum { HALF_ALPHA = 128, CLASSIC_TEXTURE_SIDE = 64 };

struct MaterialLibrary {
    Job *job;
    Content *content;
    Dialect dialect;
    WadSet wads;
    ShaderSet shaders;
};

MaterialLibrary *materials_open(Job *job, Content *content, Dialect dialect, const char *wads)
{
    MaterialLibrary *library = NEW(job->arena, MaterialLibrary, 1);
    *library =
        (MaterialLibrary){job, content, dialect, wad_set_open(job, content, wads), {job, content}};
    return library;
}

WadSet *materials_wads(MaterialLibrary *library)
{
    return &library->wads;
}

Content *materials_content(const MaterialLibrary *library)
{
    return library->content;
}

const Shaders *materials_shaders(const MaterialLibrary *library)
{
    return library->shaders.shaders;
}

static void warn_broken(MaterialLibrary *library, const char *path, const Error *problem)
{
    Job *job = library->job;
    const char *message = arena_printf(job->arena, "%s is left out: %s", path, problem->message);
    job_diagnose(job, &(Diagnostic){.severity = SEVERITY_WARNING,
                                    .code = "broken_material",
                                    .message = message,
                                    .hint = "Mend the file, or compile it again from its source.",
                                    .file = path,
                                    .line = problem->line,
                                    .column = problem->column});
}

Kmat materials_script(MaterialLibrary *library, Arena *arena, const char *name)
{
    static const char *const EXTENSIONS[] = {"kmat", "kmat_c"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
        const char *path = arena_printf(arena, "materials/%s.%s", name, EXTENSIONS[i]);
        Bytes file;
        Kmat material;
        Error problem = {0};
        if (!content_read(library->content, path, &file))
            continue;
        if (kmat_read(arena, path, file, &material, &problem))
            return material;
        warn_broken(library, path, &problem);
    }
    return (Kmat){0};
}

static bool open_texture(MaterialLibrary *library, Arena *arena, const char *name, Ktex *out)
{
    const char *path = arena_printf(arena, "materials/%s.ktex", name);
    Bytes file;
    Error problem = {0};
    if (!content_read(library->content, path, &file))
        return false;
    if (ktex_open(file, out, &problem))
        return true;
    warn_broken(library, path, &problem);
    return false;
}

static bool measure_texture(MaterialLibrary *library, Arena *arena, const char *name, Ktex *out)
{
    Bytes file;
    if (content_read(library->content, arena_printf(arena, "materials/%s" MEASURE_EXTENSION, name),
                     &file)
        && measure_open(file, out))
        return true;
    return open_texture(library, arena, name, out);
}

static const char *base_texture(Arena *arena, const PairList *keys, const char *name)
{
    const char *texture = pairs_get(keys, "$basetexture");
    return texture && *texture ? text_trimmed(arena, texture) : name;
}

/* For a texture whose pixels are not read: the colour that would be stored for its mean. */
static void set_texture(Material *material, uint32_t width, uint32_t height, Vec3 reflectivity)
{
    material->width = width;
    material->height = height;
    material->reflectivity = reflectivity;
    for (int channel = 0; channel < 3; channel++)
        material->mean_colour.at[channel] = round(255 * linear_to_srgb(reflectivity.at[channel]));
}

static bool describe_texture(MaterialLibrary *library, Arena *scratch, const PairList *keys,
                             Material *out)
{
    const char *name = base_texture(scratch, keys, out->name);
    Ktex texture;
    if (measure_texture(library, scratch, name, &texture)) {
        set_texture(out, texture.width, texture.height, texture.reflectivity);
        double reference = clamp(pairs_number(keys, "$alphatestreference", 0.5), 0, 1);
        if (out->masked)
            out->mask = image_mask(library->job->arena, measure_decode(scratch, &texture),
                                   (uint8_t)ceil(reference * 255));
        return true;
    }
    const Builtin *builtin = builtin_named(name);
    if (builtin)
        set_texture(out, builtin->side, builtin->side, builtin->reflectivity);
    return builtin != NULL;
}

/* `$emission` is written as a light's `_light` is. Without it, a surface gives off what the engine
 * draws it to: the mean of its `$selfillummask`. */
static Vec3 emission_of(MaterialLibrary *library, Arena *scratch, const PairList *keys)
{
    double numbers[4] = {[3] = 255};
    if (text_numbers(pairs_get(keys, "$emission"), numbers, 4) >= 3) {
        Vec3 colour = vec3(larger(numbers[0], 0), larger(numbers[1], 0), larger(numbers[2], 0));
        return vec3_scale(colour, larger(numbers[3], 0) / 255);
    }
    const char *mask = pairs_get(keys, "$selfillummask");
    Ktex texture;
    if (mask && *mask && measure_texture(library, scratch, mask, &texture))
        return vec3_scale(texture.reflectivity, 255);
    return (Vec3){0};
}

static bool describe_from_files(MaterialLibrary *library, Arena *scratch, Material *out)
{
    PairList keys = materials_script(library, scratch, out->name).keys;
    out->translucent = pairs_switch(&keys, "$translucent", false);
    out->masked = pairs_switch(&keys, "$alphatest", out->masked);
    out->emission = emission_of(library, scratch, &keys);
    absorption_from_keys(scratch, &keys, out->absorption);
    return describe_texture(library, scratch, &keys, out);
}

/* In place of a WAD: a picture of the texture's name, below textures/ or directly in the content.
 */
static bool loose_picture(MaterialLibrary *library, Arena *arena, const char *name, Image *out)
{
    static const char *const EXTENSIONS[] = {".png", ".tga", ".jpg", ".jpeg"};
    bool has_wads = dialect_rules(library->dialect)->has_wads;
    for (size_t i = 0; has_wads && i < COUNT_OF(EXTENSIONS); i++) {
        Bytes file;
        Error problem = {0};
        if (!content_read_picture(library->content, name, EXTENSIONS[i], &file))
            continue;
        if (picture_decode(arena, file, out, &problem))
            return true;
        warn_broken(library, arena_printf(arena, "%s%s", name, EXTENSIONS[i]), &problem);
    }
    return false;
}

static bool classic_image(MaterialLibrary *library, Arena *arena, const char *name, Image *out)
{
    return wad_set_image(&library->wads, arena, name, out)
           || loose_picture(library, arena, name, out);
}

static bool describe_from_wads(MaterialLibrary *library, Arena *scratch, Material *out)
{
    Image image;
    if (!classic_image(library, scratch, out->name, &image))
        return false;
    out->width = image.width;
    out->height = image.height;
    image_mean_colours(image, HALF_ALPHA, &out->mean_colour, &out->reflectivity);
    if (out->masked)
        out->mask = image_mask(library->job->arena, image, HALF_ALPHA);
    return true;
}

static bool heeds_shaders(const MaterialLibrary *library)
{
    return dialect_rules(library->dialect)->has_shaders
           || target_rules((Target)library->job->options->target)->format->has_surfaces;
}

bool materials_find(MaterialLibrary *library, const char *name, Material *out)
{
    *out = material_default(name);
    if (dialect_rules(library->dialect)->has_wads) {
        out->width = out->height = CLASSIC_TEXTURE_SIDE;
        out->masked = name[0] == '{';
    }
    Arena scratch = arena_like(library->job->arena);
    bool found =
        describe_from_wads(library, &scratch, out) || describe_from_files(library, &scratch, out);
    if (heeds_shaders(library))
        found |= shader_set_describe(&library->shaders, &scratch, found, out);
    arena_destroy(&scratch);
    return found;
}

bool materials_texture(MaterialLibrary *library, Arena *arena, const char *name, Image *out)
{
    Ktex texture;
    if (open_texture(library, arena, name, &texture)) {
        *out = ktex_decode(arena, &texture);
        return true;
    }
    const Builtin *builtin = builtin_named(name);
    if (builtin)
        *out = builtin_image(arena, builtin);
    return builtin != NULL;
}

bool materials_image(MaterialLibrary *library, Arena *arena, const char *name, Image *out)
{
    if (classic_image(library, arena, name, out))
        return true;
    if (heeds_shaders(library) && shader_set_image(&library->shaders, arena, name, out))
        return true;
    PairList keys = materials_script(library, arena, name).keys;
    return materials_texture(library, arena, base_texture(arena, &keys, name), out);
}
