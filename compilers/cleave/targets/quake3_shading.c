/* What shaders do to surfaces before the game runs: they smooth normals, make copies, and change
 * the places, texture coordinates and colours of vertices. */
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/input/content/shader_material.h"
#include "compilers/input/dialects/keys.h"

/* Clones may name each other. */
enum { MOST_CLONES = 8, MOST_NORMALS_AT_POINT = 64 };

static const double SAME_COSINE = 0.99999, VOLUME_MARGIN = 1;

static Keys group_keys(const IbspBuilder *builder, const Draft *draft)
{
    return (Keys){draft->group ? &builder->level->groups.items[draft->group].keys
                               : &builder->scene->entities.items[0].pairs,
                  builder->scene->dialect};
}

static Keys world_keys(const IbspBuilder *builder)
{
    return keys_in(builder->scene->dialect, builder->scene->entities.items);
}

double quake3_shade_angle(const Scene *scene, const Material *material, const Group *group)
{
    Keys world = keys_in(scene->dialect, scene->entities.items);
    double angle = material->shape.shade_angle;
    if (!(angle > 0))
        angle = key_number(group ? (Keys){&group->keys, scene->dialect} : world, KEY_SHADE_ANGLE);
    return angle > 0 ? angle : key_number(world, KEY_USUAL_SHADE_ANGLE);
}

/* Above 1 for a draft that is not smoothed. */
static double least_cosine(const IbspBuilder *builder, const Draft *draft)
{
    const Group *group = draft->group ? &builder->level->groups.items[draft->group] : NULL;
    double sine, cosine,
        angle =
            quake3_shade_angle(builder->scene, quake3_material_of(builder->scene, draft), group);
    sine_and_cosine(clamp(angle, 0, 180), &sine, &cosine);
    return angle > 0 && draft->kind == DRAWING_PLANAR ? cosine + 1e-6 : 2;
}

typedef struct {
    Vec3 normal;
    double least_cosine;
} Corner;

static uint64_t place_key(const Draft *draft, Vec3 point)
{
    uint64_t key = index_key(1, draft->model);
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)llround(point.at[axis] * 16));
    return key;
}

/* Each normal becomes the mean of the distinct ones at its place that bend from it by less than
 * both their angles. */
static void smooth_normals(IbspBuilder *builder, size_t first)
{
    Arena scratch = arena_like(builder->scene->arena);
    IndexTable at_place = {&scratch};
    LIST(Corner) corners = {0};
    for (int pass = 0; pass == 0 || (pass == 1 && corners.count); pass++) {
        for (size_t i = first; i < builder->drafts.count; i++) {
            Draft *draft = &builder->drafts.items[i];
            double least = least_cosine(builder, draft);
            draft->smoothing_groups = least <= 1 ? SMOOTHED_BY_VERTICES : draft->smoothing_groups;
            for (uint32_t k = 0; k < draft->count && least <= 1; k++) {
                DrawVertex *vertex = &draft->vertices[k];
                IndexSearch search =
                    index_table_search(&at_place, place_key(draft, vertex->position));
                Vec3 sum = {0};
                bool is_known = false;
                int count = 0;
                for (uint32_t other; index_search_next(&search, &other); count++) {
                    double cosine = vec3_dot(corners.items[other].normal, vertex->normal);
                    is_known |= cosine > SAME_COSINE;
                    if (cosine
                        > smaller(larger(least, corners.items[other].least_cosine), SAME_COSINE))
                        sum = vec3_add(sum, corners.items[other].normal);
                }
                if (pass && vec3_length(sum) > 1e-6) {
                    vertex->normal = vec3_unit(sum);
                } else if (!pass && !is_known && count < MOST_NORMALS_AT_POINT) {
                    index_table_add(&at_place, search.key, (uint32_t)corners.count);
                    LIST_PUSH(&scratch, &corners, (Corner){vertex->normal, least});
                }
            }
        }
    }
    arena_destroy(&scratch);
}

static void turn_round(Draft *draft)
{
    uint32_t width = draft->kind == DRAWING_PATCH ? draft->patch_size[0] : draft->count;
    draft->normal = vec3_scale(draft->normal, -1);
    for (uint32_t i = 0; i < draft->count; i++) {
        uint32_t twin = i - i % width + width - 1 - i % width;
        DrawVertex vertex = draft->vertices[i];
        if (i < twin) {
            draft->vertices[i] = draft->vertices[twin];
            draft->vertices[twin] = vertex;
        }
        draft->vertices[i].normal = vec3_scale(draft->vertices[i].normal, -1);
    }
}

static Draft *add_copy(IbspBuilder *builder, Draft copy, const char *shader)
{
    Arena *arena = builder->scene->arena;
    copy.texture = quake3_texture(builder->scene->source, texture_of_shader(arena, shader));
    copy.flags = 0;
    copy.vertices = arena_copy(arena, copy.vertices, copy.count, sizeof *copy.vertices);
    LIST_PUSH(arena, &builder->drafts, copy);
    return &builder->drafts.items[builder->drafts.count - 1];
}

static void add_copies(IbspBuilder *builder, Draft draft)
{
    const Scene *scene = builder->scene;
    const Material *material = quake3_material_of(scene, &draft);
    const char *back = material->shape.back, *clone = material->shape.clone,
               *cel = key_text(group_keys(builder, &draft), KEY_CEL_SHADER);
    /* A fog's surface must show from inside too. q3map2 adds a back even to one with two sides. */
    if (!back && (material->shader_contents & HOLDS_FOG) && material->has_shader
        && draft.is_of_brush)
        back = shader_of_texture(scene->arena, material->name);
    cel = cel ? cel : key_text(world_keys(builder), KEY_CEL_SHADER);
    if (cel && !(material->shader_flags & (SHADER_SKY | SHADER_NODRAW))
        && !(material->shader_contents & (HOLDS_TRANSLUCENT | HOLDS_LIQUID | HOLDS_FOG)))
        add_copy(builder, draft, shader_of_texture(scene->arena, cel));
    if (back)
        turn_round(add_copy(builder, draft, back));
    for (int i = 0; clone && i < MOST_CLONES; i++)
        clone = quake3_material_of(scene, add_copy(builder, draft, clone))->shape.clone;
}

static void apply_mods(const ShaderShape *shape, DrawVertex *vertex)
{
    for (const ColourMod *mod = shape->mods.items; mod < shape->mods.items + shape->mods.count;
         mod++) {
        double dot = vec3_dot(vertex->normal, mod->value);
        double share = ((mod->kind == MOD_DOT_SQUARED ? dot * dot : dot) - mod->low)
                       / (mod->high != mod->low ? mod->high - mod->low : 1);
        for (int i = 0; i < (mod->is_alpha ? 1 : 3); i++) {
            uint8_t *byte = &vertex->colours[0][mod->is_alpha ? 3 : i];
            double factor = mod->kind <= MOD_SCALE ? mod->value.at[i] : share;
            *byte = (uint8_t)clamp(factor * (mod->kind == MOD_SET ? 255 : *byte), 0, 255);
        }
    }
}

static void shape_vertex(const ShaderShape *shape, Vec3 origin, double resized, DrawVertex *vertex)
{
    double uv[2] = {vertex->uv[0], vertex->uv[1]};
    for (int row = 0; row < 2 && shape->is_projected; row++)
        uv[row] = vec3_dot(shape->projection[row], vec3_add(vertex->position, origin)) / resized;
    for (int row = 0; row < 2; row++) {
        const double *matrix = shape->matrix[row];
        double value =
            shape->has_matrix ? matrix[0] * uv[0] + matrix[1] * uv[1] + matrix[2] : uv[row];
        vertex->uv[row] = (float)clamp(value, -1e30, 1e30);
    }
    if (shape->mods.count && !shape->mods_are_volume)
        apply_mods(shape, vertex);
    vertex->position =
        vec3_along(vertex->position, vertex->normal, clamp(shape->offset, -4096, 4096));
}

/* A brush of worldspawn reaches all of the world, and any other only its own entity. */
static void apply_volume(IbspBuilder *builder, size_t first, const Solid *volume,
                         const ShaderShape *shape)
{
    for (size_t i = first; i < builder->drafts.count; i++) {
        const Draft *draft = &builder->drafts.items[i];
        if (draft->model != volume->model || (volume->group && draft->group != volume->group))
            continue;
        for (DrawVertex *vertex = draft->vertices; vertex < draft->vertices + draft->count;
             vertex++)
            if (box_holds(box_grown(volume->bounds, VOLUME_MARGIN), vertex->position)
                && solid_holds(builder->scene, volume, vertex->position, VOLUME_MARGIN))
                apply_mods(shape, vertex);
    }
}

void quake3_apply_shaders(IbspBuilder *builder, size_t first)
{
    const Scene *scene = builder->scene;
    double resized = quake3_resize_factor(world_keys(builder));
    smooth_normals(builder, first);
    size_t originals = builder->drafts.count;
    for (size_t i = first; i < originals; i++)
        if (builder->drafts.items[i].kind != DRAWING_FLARE)
            add_copies(builder, builder->drafts.items[i]);
    /* A copy's shader has an angle of its own, by which a cel's outline closes at the corners. */
    smooth_normals(builder, originals);
    for (size_t i = first; i < builder->drafts.count; i++) {
        Draft *draft = &builder->drafts.items[i];
        const ShaderShape *shape = &quake3_material_of(scene, draft)->shape;
        if (shape->is_inverted)
            turn_round(draft);
        for (uint32_t k = 0; k < draft->count; k++)
            shape_vertex(shape, scene->model_origins.items[draft->model], resized,
                         &draft->vertices[k]);
    }
    for (size_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        const ShaderShape *shape = &quake3_material(scene, solid->sides)->shape;
        if (shape->mods_are_volume && !solid->is_slab)
            apply_volume(builder, first, solid, shape);
    }
}
