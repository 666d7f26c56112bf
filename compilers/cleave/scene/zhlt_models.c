/* What the keys of Half-Life's compilers do to an entity's brushes. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/named_entities.h"
#include "compilers/input/source/placement.h"

static void mark_bounds(Scene *scene, MapEntity *entity)
{
    Box bounds = box_empty();
    bool joins_world = class_joins_world(entity_class(&entity->keys));
    size_t kept = 0;
    for (size_t i = 0; i < entity->brushes.count; i++) {
        MapBrush brush = entity->brushes.items[i];
        bool gives_bounds = false, is_drawn = false;
        for (size_t k = 0; k < brush.sides.count; k++) {
            TextureRule rule =
                scene->source->textures.items[brush.sides.items[k].paint.texture].rule;
            gives_bounds |= rule.gives_bounds;
            is_drawn |= !(rule.flags & SURFACE_NODRAW);
        }
        if (gives_bounds && (is_drawn || joins_world))
            findings_add(
                &scene->source->findings, TOPIC_MIXED_CONTENTS,
                (Where){brush.place, .hint = "Keep that texture for a whole brush of a model."},
                "this brush has a side of boundingbox, so it is not built");
        if (gives_bounds)
            bounds = box_union(bounds, shapes_bounds(scene, &brush));
        else
            entity->brushes.items[kept++] = brush;
    }
    entity->brushes.count = kept;
    if (!box_is_empty(bounds) && !joins_world)
        pairs_set(scene->arena, &entity->keys.pairs, key_name(KEY_STATED_BOUNDS),
                  arena_printf(scene->arena, "%.9g %.9g %.9g %.9g %.9g %.9g", bounds.mins.x,
                               bounds.mins.y, bounds.mins.z, bounds.maxs.x, bounds.maxs.y,
                               bounds.maxs.z));
}

/* `s`, `x y z` or `s x y z`. */
static void transform_entity(Scene *scene, MapEntity *entity)
{
    Keys keys = keys_in(scene->dialect, &entity->keys);
    double numbers[4] = {0};
    int count = key_numbers(keys, KEY_TRANSFORM, numbers, 4);
    double scale = count == 1 || count == 4 ? numbers[0] : 1;
    Vec3 shift = {0}, pivot = {0};
    if (count >= 3)
        shift = vec3(numbers[count - 3], numbers[count - 2], numbers[count - 1]);
    if (count == 2 || !(scale > 1e-6))
        findings_add(
            &scene->source->findings, TOPIC_SKIPPED_TEXT,
            (Where){map_key_place(entity, key_name(KEY_TRANSFORM))},
            "zhlt_transform must be a scale above 0, \"x y z\", or both, so it is skipped");
    else if (count > 0) {
        pivots_find(scene, entity, &pivot);
        Transform transform =
            transform_of(vec3(scale, scale, scale), (Vec3){0}, vec3_along(shift, pivot, 1 - scale));
        placement_move_geometry(entity, &transform);
    }
    pairs_remove(&entity->keys.pairs, key_name(KEY_TRANSFORM));
}

void zhlt_prepare(Scene *scene)
{
    const MapEntityList *entities = &scene->source->map.entities;
    for (MapEntity *entity = entities->items; entity < entities->items + entities->count;
         entity++) {
        if (!map_entity_has_geometry(entity))
            continue;
        transform_entity(scene, entity);
        mark_bounds(scene, entity);
    }
}

static bool never_collides(Keys keys, const char *class_name)
{
    enum { LADDER_SKIN = -16 };
    static const struct {
        const char *classes;
        int32_t flag;
    } PASSABLE[] = {
        {"func_door func_water func_door_rotating func_pendulum func_train func_tracktrain "
         "func_vehicle",
         8},
        {"func_conveyor", 2},
        {"func_rot_button", 1},
        {"func_rotating", 64},
    };
    int32_t skin = key_integer(keys, KEY_STUDIO_SKIN);
    bool is_passable = names_fit_exactly("func_illusionary env_bubbles", class_name)
                       || (skin && names_fit_exactly("func_door func_water", class_name));
    for (size_t i = 0; i < COUNT_OF(PASSABLE); i++)
        is_passable |= names_fit_exactly(PASSABLE[i].classes, class_name)
                       && (key_integer(keys, KEY_MODEL_FLAGS) & PASSABLE[i].flag);
    return is_passable && skin != LADDER_SKIN;
}

void zhlt_read_keys(const Scene *scene, const Entity *entity, Owner *owner)
{
    enum { MOST_LEVEL = 1000, MOST_PRIORITY = 100000 };
    Keys keys = keys_in(scene->dialect, entity);
    int32_t level = (int32_t)clamp(key_integer(keys, KEY_DETAIL_LEVEL), 0, MOST_LEVEL);
    int32_t priority =
        (int32_t)clamp(key_integer(keys, KEY_COPLANAR_PRIORITY), -MOST_PRIORITY, MOST_PRIORITY);
    owner->order = priority - level * (2 * MOST_PRIORITY + 1);
    if (names_fit("func_detail func_group", entity_class(entity)))
        owner->class.role = !level                                      ? ROLE_WORLD
                            : key_integer(keys, KEY_CHOP_DOWN) >= level ? ROLE_DETAIL
                                                                        : ROLE_WALL;
    owner->is_invisible = key_is_on(keys, KEY_INVISIBLE);
    if ((scene->target->hull_count && key_is_on(scene->flags, KEY_CSG_ECONOMY)
         && never_collides(keys, entity_class(entity))))
        owner->passing_hulls = ALL_HULLS;
}

bool zhlt_borrows_model(const Scene *scene, const MapEntity *entity)
{
    return entity != scene->source->map.entities.items
           && key_text(keys_in(scene->dialect, &entity->keys), KEY_USE_MODEL);
}

/* The game must meet a model's owner first, so these come after all others. */
void zhlt_add_borrowers(Scene *scene)
{
    EntityList lenders = {0};
    for (size_t i = 1; i < scene->entities.count; i++)
        if (key_text(keys_of(&scene->entities.items[i]), KEY_MODEL))
            LIST_PUSH(scene->arena, &lenders, scene->entities.items[i]);
    NamedEntities named = named_entities_of(scene->arena, &lenders, NAMES_EXACTLY);
    const MapEntityList *entities = &scene->source->map.entities;
    for (MapEntity *from = entities->items; from < entities->items + entities->count; from++) {
        if (!zhlt_borrows_model(scene, from))
            continue;
        const char *name = key_text(keys_in(scene->dialect, &from->keys), KEY_USE_MODEL);
        const Entity *lender = entity_named(&named, name);
        Entity entity = entity_copy(scene->arena, &from->keys);
        pairs_remove(&entity.pairs, key_name(KEY_USE_MODEL));
        pairs_remove(&entity.pairs, key_name(KEY_MODEL));
        if (lender) {
            pairs_set(scene->arena, &entity.pairs, key_name(KEY_MODEL),
                      key_text(keys_of(lender), KEY_MODEL));
            LIST_PUSH(scene->arena, &lenders, entity);
            named_entities_extend(&named, &lenders);
        } else if (!text_equal_any_case(name, "null")) {
            findings_add(&scene->source->findings, TOPIC_INVALID_ENTITY,
                         (Where){map_key_place(from, key_name(KEY_USE_MODEL))},
                         "zhlt_usemodel names \"%.60s\", but no entity with a model has that name",
                         name);
        }
        LIST_PUSH(scene->arena, &scene->entities, entity);
    }
}
