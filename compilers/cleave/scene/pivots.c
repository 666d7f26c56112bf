/* The classic engines turn a model about the origin of its geometry. So a model that has a pivot
 * is moved until the pivot is there, and its entity's `origin` moves it back. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/source/placement.h"

static bool is_origin_brush(const Scene *scene, const MapBrush *brush)
{
    for (size_t i = 0; i < brush->sides.count; i++) {
        const Paint *paint = &brush->sides.items[i].paint;
        if ((scene->source->textures.items[paint->texture].rule.contents | paint->contents)
            & CONTENTS_ORIGIN)
            return true;
    }
    return false;
}

/* Hipnotic's rotate_* classes turn about the entity that they target. */
static bool find_targeted(const Scene *scene, const MapEntity *entity, Vec3 *pivot)
{
    const MapEntityList *entities = &scene->source->map.entities;
    const char *target = key_value(keys_in(scene->dialect, &entity->keys), KEY_PIVOT_TARGET);
    if (!target || !text_starts_any_case(entity_class(&entity->keys), "rotate_"))
        return false;
    for (size_t i = 0; i < entities->count; i++) {
        const char *name = key_value(keys_of(&entities->items[i].keys), KEY_TARGETNAME);
        if (name && text_equal(name, target))
            return key_read_vector(keys_of(&entities->items[i].keys), KEY_ORIGIN, pivot);
    }
    return false;
}

bool pivots_find(const Scene *scene, const MapEntity *entity, Vec3 *pivot)
{
    Box marked = box_empty();
    for (size_t i = 0; i < entity->brushes.count; i++)
        if (is_origin_brush(scene, &entity->brushes.items[i]))
            marked = box_union(marked, shapes_bounds(scene, &entity->brushes.items[i]));
    if (!box_is_empty(marked)) {
        *pivot = box_centre(marked);
        return true;
    }
    if (scene->rules->origin_is_pivot)
        return key_read_vector(keys_of(&entity->keys), KEY_ORIGIN, pivot);
    return find_targeted(scene, entity, pivot);
}

void pivots_apply(Scene *scene)
{
    const MapEntityList *entities = &scene->source->map.entities;
    for (MapEntity *entity = entities->items + 1; entity < entities->items + entities->count;
         entity++) {
        Vec3 pivot;
        if (!map_entity_has_geometry(entity)
            || brush_class(entity_class(&entity->keys)).role != ROLE_MODEL
            || !pivots_find(scene, entity, &pivot))
            continue;
        /* The network sends eighths, so a finer origin would stand a little off its place.
         * Half-Life's compilers keep whole units. */
        for (int axis = 0; axis < 3; axis++)
            pivot.at[axis] =
                (scene->rules->has_zhlt_entities ? trunc(round(pivot.at[axis] * 64) / 64)
                                                 : round(pivot.at[axis] * 8) / 8)
                + 0.0;
        Transform shift = transform_of(vec3(1, 1, 1), (Vec3){0}, vec3_scale(pivot, -1));
        placement_move_geometry(entity, &shift);
        entity->pivot = pivot;
        pairs_set_vector(scene->arena, &entity->keys.pairs, "origin", pivot);
    }
}
