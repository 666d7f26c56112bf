/* From a side's paint to the mapping that the level stores. */
#include "compilers/cleave/scene/scene_parts.h"

/* Below this, texture axes are so skewed to their face that luxels along them would smear. */
static const double LEAST_SQUARENESS = 0.5;

/* Quake's light samples follow the texels, so at this scale a face is cut every five units. */
static const double LEAST_QUAKE_SCALE = 0.02;

/* 1 for perpendicular axes in the plane, and 0 for axes that cannot map it. */
static double squareness(const TextureAxis axes[2], Vec3 normal)
{
    return fabs(vec3_dot(vec3_cross(vec3_unit(axes[0].axis), vec3_unit(axes[1].axis)), normal));
}

static bool fits_a_float(const TextureAxis *axis)
{
    return vec3_length(axis->axis) / fabs(axis->scale) < 1e12 && fabs(axis->offset) < 1e15;
}

static void mend_axes(Scene *scene, TextureAxis axes[2], Vec3 normal, Place place, bool drawn)
{
    double plain_scale = scene->rules->texture_scale;
    const char *fault = NULL;
    for (int row = 0; row < 2; row++) {
        if (fabs(axes[row].scale) < 1e-6) {
            axes[row].scale = plain_scale;
            fault = "a texture scale of 0 is replaced by the default";
        } else if (fabs(axes[row].scale) < LEAST_QUAKE_SCALE
                   && scene->target->format->embeds_textures) {
            fault = "a texture scale this small needs very many faces and light samples";
        }
    }
    if (!fits_a_float(&axes[0]) || !fits_a_float(&axes[1]) || !(squareness(axes, normal) > 1e-6)) {
        paint_default_axes(axes, normal, plain_scale);
        fault = "the texture axes do not span this face, and are replaced by the default";
    }
    Place last = scene->last_bad_axes;
    if (!fault || !drawn
        || (last.offset && last.file == place.file && last.entity == place.entity
            && last.brush == place.brush))
        return;
    scene->last_bad_axes = place;
    findings_add(&scene->source->findings, TOPIC_BAD_TEXTURE_AXES, (Where){place}, "%s", fault);
}

static void check_texture(Scene *scene, uint32_t index, uint32_t flags, Place place)
{
    const Texture *texture = &scene->source->textures.items[index];
    const char *name = scene->source->map.textures.items[index];
    if ((flags & SURFACE_LIGHT) && !scene->told_of_surface_lights)
        findings_add(
            &scene->source->findings, TOPIC_UNSUPPORTED, (Where){place},
            "Quake 2's compiler makes faces with the flag 1 give light, and kiln does not");
    scene->told_of_surface_lights |= flags & SURFACE_LIGHT;
    if (scene->texture_checked[index] || (flags & SURFACE_NODRAW))
        return;
    scene->texture_checked[index] = true;
    if (texture->rule.unknown_tool)
        findings_add(&scene->source->findings, TOPIC_UNKNOWN_TOOL, (Where){place},
                     "\"%.100s\" is no tool that kiln knows, so it is drawn and solid", name);
    if (texture->found
        || (flags & (scene->target->format->embeds_textures ? SURFACE_TRIGGER : SURFACE_SKY)))
        return;
    LIST_PUSH(scene->arena, &scene->missing_materials, name);
    const char *stand_in = scene->target->format->embeds_textures
                               ? "gets a checkered placeholder"
                               : arena_printf(scene->arena, "counts as grey and %u by %u",
                                              texture->material.width, texture->material.height);
    findings_add(&scene->source->findings, TOPIC_MISSING_MATERIAL, (Where){place},
                 "the texture of \"%.100s\" was not found, so it %s", name, stand_in);
}

static uint32_t intern(Scene *scene, const Mapping *mapping)
{
    _Static_assert(sizeof *mapping == 4 * sizeof(Projection) + 8, "compared as bytes");
    uint64_t words[sizeof *mapping / 8], key = 0;
    memcpy(words, mapping, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        key = index_key(key, words[i] ^ words[i] >> 32);
    IndexSearch search = index_table_search(&scene->mapping_index, key);
    uint32_t index;
    while (index_search_next(&search, &index))
        if (memcmp((const void *)&scene->mappings.items[index], words, sizeof words) == 0)
            return index;
    index = (uint32_t)scene->mappings.count;
    LIST_PUSH(scene->arena, &scene->mappings, *mapping);
    index_table_add(&scene->mapping_index, key, index);
    return index;
}

void mappings_paint(Scene *scene, SolidSide *side, const Paint *paint, uint32_t flags, Place place)
{
    side->flags = flags;
    side->smoothing_groups = paint->smoothing_groups;
    side->walk = paint->walk;
    check_texture(scene, paint->texture, side->flags, place);

    Vec3 normal = scene_plane(scene, side->plane).normal;
    TextureAxis axes[2] = {paint->axes[0], paint->axes[1]}, light_axes[2];
    mend_axes(scene, axes, normal, place, !(side->flags & (SURFACE_NODRAW | SURFACE_SKY)));
    memcpy(light_axes, axes, sizeof axes);
    if (squareness(axes, normal) < LEAST_SQUARENESS)
        paint_default_axes(light_axes, normal, 1);

    Mapping mapping = {.flags = side->flags, .material = paint->texture};
    double luxel_size = clamp(paint->luxel_size, 1, 1 << 16);
    for (int row = 0; row < 2; row++) {
        mapping.texture[row] =
            projection_in_floats(vec3_scale(axes[row].axis, 1 / axes[row].scale), axes[row].offset);
        mapping.lightmap[row] =
            projection_in_floats(vec3_scale(vec3_unit(light_axes[row].axis), 1 / luxel_size), 0);
    }
    if (scene->target->cleave->fit_mapping)
        scene->target->cleave->fit_mapping(scene, &mapping);
    side->mapping = intern(scene, &mapping);
}
