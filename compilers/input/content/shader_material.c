#include "compilers/input/content/shader_material.h"

#include "base/text.h"
#include "compilers/formats/image/picture.h"

enum { HALF_ALPHA = 128 };

/* A floor under an even sky gets the mean cosine of its light. */
static const double SKY_LIGHT_SCALE = 0.5;

enum { ABSENT_IMAGE_SIDE = 64 }; /* as q3map2 takes it */

const char *shader_of_texture(Arena *arena, const char *texture)
{
    return *texture == '/' ? texture + 1 : arena_printf(arena, "textures/%s", texture);
}

const char *texture_of_shader(Arena *arena, const char *shader)
{
    return text_starts_any_case(shader, "textures/") ? shader + strlen("textures/")
                                                     : arena_printf(arena, "/%s", shader);
}

static bool load_image(ShaderSet *set, Arena *arena, const char *name, Image *out)
{
    const char *path = name ? shaders_image_path(arena, set->content, name) : NULL;
    Bytes file;
    Error problem;
    if (!path || !content_read_into(set->content, arena, path, &file))
        return false;
    if (picture_decode(arena, file, out, &problem))
        return true;
    job_warn(set->job, "broken_material", NULL, "Save the image again.", "%.200s is left out: %s",
             path, problem.message);
    return false;
}

static bool find_shader(ShaderSet *set, const char *name, Shader *out)
{
    if (!set->shaders)
        set->shaders = shaders_open(set->job->arena, set->content, set->job);
    *out = shader_plain();
    return shaders_find(set->shaders, name, out);
}

/* Editors count a face's texels in this image, so the compiler must too. */
static bool load_editor_image(ShaderSet *set, Arena *arena, const char *name, const Shader *shader,
                              Image *out)
{
    return load_image(set, arena, shader->editor_image, out) || load_image(set, arena, name, out)
           || load_image(set, arena, shader->light_image, out)
           || load_image(set, arena, shader->stage_image, out);
}

/* q3map2 takes two extensions off the name, so "lamp.blend.tga" has always lit maps in the colour
 * of "lamp.tga". A sky without that name takes the top of its box. */
static const char *light_image_of(Arena *arena, const Shader *shader)
{
    return shader->light_image
               ? text_with_extension(arena, text_with_extension(arena, shader->light_image, ""), "")
           : shader->sky_box ? arena_printf(arena, "%s_up", shader->sky_box)
                             : NULL;
}

static Vec3 light_hue(ShaderSet *set, Arena *scratch, const Shader *shader, Vec3 colour)
{
    Image image;
    Vec3 linear;
    if (vec3_length(shader->light_colour) > 0)
        colour = shader->light_colour;
    else if (load_image(set, scratch, light_image_of(scratch, shader), &image))
        image_mean_colours(image, 0, &colour, &linear);
    double most = larger(larger(colour.x, colour.y), colour.z);
    return most > 0 ? vec3_scale(colour, 1 / most) : vec3(1, 1, 1);
}

static void take_shader(ShaderSet *set, Arena *scratch, const Shader *shader, Material *material)
{
    material->has_shader = true;
    material->shader_flags = shader->flags;
    material->shader_contents = shader->contents;
    material->two_sided = shader->is_two_sided;
    material->flare = shader->flare;
    material->suns = shader->suns;
    material->shape = shader->shape;
    material->light = shader->light;
    material->masked |= (shader->flags & SHADER_ALPHA_SHADOW) != 0;
    material->translucent |=
        (shader->contents & (HOLDS_TRANSLUCENT | HOLDS_FOG)) && !material->masked;
    if (shader->size[0]) {
        material->width = shader->size[0];
        material->height = shader->size[1];
        material->mask = NULL;
    }
    if (shader->is_terrain && !shader->shape.is_projected) {
        material->shape.is_projected = true;
        material->shape.projection[0] = vec3(2.0 / material->width, 0, 0);
        material->shape.projection[1] = vec3(0, 2.0 / material->height, 0);
    }
    double strength = shader->light.sky > 0 ? SKY_LIGHT_SCALE * shader->light.sky
                                            : SHADER_GLOW_SCALE * shader->light.glow;
    if (strength > 0)
        material->emission =
            vec3_scale(light_hue(set, scratch, shader, material->mean_colour), strength);
}

bool shader_set_describe(ShaderSet *set, Arena *scratch, bool has_texture, Material *material)
{
    const char *name = shader_of_texture(scratch, material->name);
    Shader shader;
    Image image;
    bool defined = find_shader(set, name, &shader);
    bool has_image = !has_texture && (!(shader.flags & SHADER_NODRAW) || shader.shape.is_indexed)
                     && load_editor_image(set, scratch, name, &shader, &image);
    if (has_image) {
        material->width = image.width;
        material->height = image.height;
        image_mean_colours(image, 0, &material->mean_colour, &material->reflectivity);
        if (shader.flags & SHADER_ALPHA_SHADOW)
            material->mask = image_mask(set->job->arena, image, HALF_ALPHA);
    } else if (!has_texture && shaders_any(set->shaders)) {
        material->width = material->height = ABSENT_IMAGE_SIDE;
    }
    /* Where the scripts are at hand, an image that none names is a plain wall, whatever its name
     * suggests. The tools in common/ have images for the editor's sake. */
    if (defined
        || (has_image && shaders_any(set->shaders)
            && !text_starts_any_case(material->name, "common/")))
        take_shader(set, scratch, &shader, material);
    return defined || has_image;
}

bool shader_set_image(ShaderSet *set, Arena *arena, const char *name, Image *out)
{
    Shader shader;
    if (!text_starts_any_case(name, "textures/") && !text_starts_any_case(name, "models/"))
        name = shader_of_texture(arena, name);
    find_shader(set, name, &shader);
    return load_editor_image(set, arena, name, &shader, out);
}
