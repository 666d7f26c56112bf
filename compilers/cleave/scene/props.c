#include "compilers/cleave/scene/props.h"

#include "base/text.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/formats/kerosene/kmdl.h"
#include "compilers/input/dialects/keys.h"

typedef struct {
    Scene *scene;
    Content *content;
    Arena *scratch;
    IndexTable by_path;
    LIST(CornerList) models;
} Props;

const char *prop_model_path(const Scene *scene, const char *name)
{
    return !scene->rules->has_short_model_names || text_ends_any_case(name, "kmdl")
               ? name
               : arena_printf(scene->arena, "models/%s.kmdl", name);
}

/* Glass and leaves would cast the shadow of their whole triangles, so they cast none. */
static CornerList opaque_corners(const Props *props, const Kmdl *model)
{
    CornerList corners = {0};
    for (size_t i = 0; i < model->meshes.count; i++) {
        const KmdlMesh *mesh = &model->meshes.items[i];
        Material material;
        materials_find(props->scene->source->library, mesh->material, &material);
        for (size_t k = 0; k < mesh->indices.count && !material.masked && !material.translucent;
             k++) {
            const float *at = model->vertices.items[mesh->indices.items[k]].position;
            LIST_PUSH(props->scratch, &corners, vec3(at[0], at[1], at[2]));
        }
    }
    return corners;
}

static CornerList corners_of(Props *props, const MapEntity *entity, const char *path)
{
    uint32_t index = (uint32_t)props->models.count;
    if (index_table_get(&props->by_path, text_hash_any_case(path), &index))
        return props->models.items[index];
    CornerList corners = {0};
    Bytes file;
    Kmdl model;
    Error problem;
    if (content_read(props->content, path, &file)) {
        if (kmdl_read_shape(props->scratch, file, &model, &problem))
            corners = opaque_corners(props, &model);
        else
            findings_add(&props->scene->source->findings, TOPIC_MISSING_MODEL,
                         (Where){map_key_place(entity, "model")},
                         "the model %.200s casts no shadow, since it cannot be read: %s", path,
                         problem.message);
    }
    index_table_add(&props->by_path, text_hash_any_case(path), index);
    LIST_PUSH(props->scratch, &props->models, corners);
    return corners;
}

bool props_add(Scene *scene, const MapEntity *entity, CornerList corners,
               const Transform *transform)
{
    if (scene->prop_corners.count + corners.count > (size_t)3 * MOST_PROP_TRIANGLES) {
        findings_add(&scene->source->findings, TOPIC_MAP_LIMIT, (Where){entity->place},
                     "with this %.60s, the props have over %d triangles, which is the limit",
                     entity_class(&entity->keys), MOST_PROP_TRIANGLES);
        return false;
    }
    for (size_t i = 0; i < corners.count; i += 3) {
        Vec3 points[3];
        bool is_near = true;
        for (size_t k = 0; k < 3; k++) {
            points[k] =
                transform ? transform_point(transform, corners.items[i + k]) : corners.items[i + k];
            is_near &= vec3_length(points[k]) < FURTHEST_PROP_CORNER - 1;
        }
        for (size_t k = 0; is_near && k < 3; k++)
            LIST_PUSH(scene->arena, &scene->prop_corners, points[k]);
    }
    return true;
}

void props_gather(Scene *scene, Content *content)
{
    Arena scratch = arena_like(scene->arena);
    Props props = {scene, content, &scratch, {.arena = &scratch}};
    const MapEntityList *entities = &scene->source->map.entities;
    for (size_t i = 0; content && scene->rules->has_short_model_names && i < entities->count; i++) {
        const MapEntity *entity = &entities->items[i];
        const char *name = static_prop_model(&entity->keys);
        if (!name)
            continue;
        Keys keys = keys_of(&entity->keys);
        Transform transform =
            transform_of(vec3(1, 1, 1), key_vector(keys, KEY_ANGLES), key_vector(keys, KEY_ORIGIN));
        if (!props_add(scene, entity, corners_of(&props, entity, prop_model_path(scene, name)),
                       &transform))
            break;
    }
    arena_destroy(&scratch);
}
