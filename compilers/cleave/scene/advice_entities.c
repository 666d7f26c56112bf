/* Warnings about entities that compile, but would go wrong in the game. */
#include "base/text.h"
#include "compilers/cleave/scene/props.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/keys.h"

static uint64_t name_key(Arena *arena, const char *name, size_t length)
{
    return bytes_hash(bytes_of_text(text_lower(arena, arena_text(arena, name, length))));
}

/* A wire may name a class too. */
static IndexTable names_in(Scene *scene)
{
    IndexTable names = {.arena = scene->arena};
    const MapEntityList *entities = &scene->source->map.entities;
    for (size_t i = 0; i < 2 * entities->count; i++) {
        const Entity *entity = &entities->items[i / 2].keys;
        const char *name =
            i % 2 ? key_value(keys_of(entity), KEY_TARGETNAME) : entity_class(entity);
        uint64_t key = name ? name_key(scene->arena, name, strlen(name)) : 0;
        uint32_t unused;
        if (name && !index_table_get(&names, key, &unused))
            index_table_add(&names, key, 0);
    }
    return names;
}

static void check_target(Scene *scene, const IndexTable *names, const MapEntity *entity,
                         const Pair *pair, size_t length)
{
    uint32_t unused;
    const char *name = pair->value;
    if (!length || name[0] == '!' || memchr(name, '*', length)
        || (length == strlen("player") && text_starts_any_case(name, "player"))
        || index_table_get(names, name_key(scene->arena, name, length), &unused))
        return;
    findings_add(&scene->source->findings, TOPIC_MISSING_TARGET,
                 (Where){place_at(entity->place, pair->offset)},
                 "the %.40s of this %.60s is \"%.*s\", but no entity has that name", pair->key,
                 entity_class(&entity->keys), (int)(length < 100 ? length : 100), name);
}

static void check_model(Scene *scene, Content *content, const MapEntity *entity)
{
    const char *name = key_value(keys_of(&entity->keys), KEY_MODEL);
    /* The classic games' own models are not ours to see. */
    if (scene->target->package != PACKAGE_VAULT || !name || !*name || name[0] == '*'
        || text_equal_any_case(name, "props/crate") || text_equal_any_case(name, "props/cube"))
        return;
    /* The review has told of a class that is left out altogether. */
    RowMatches rows;
    row_index_find(&scene->for_radiance.classes, entity_class(&entity->keys), &rows);
    if (row_matches_main(&rows) && row_matches_main(&rows)->support == SUPPORT_MISSING)
        return;
    const char *path = prop_model_path(scene, name);
    if (!content || !content_has(content, path))
        findings_add(&scene->source->findings, TOPIC_MISSING_MODEL,
                     (Where){map_key_place(entity, "model")}, "the model %.200s was not found",
                     path);
}

static void check_classic_keys(Scene *scene, const Entity *entity, Place place)
{
    Findings *findings = &scene->source->findings;
    for (size_t i = 0; i < entity->pairs.count; i++) {
        const Pair *pair = &entity->pairs.items[i];
        size_t bytes = (size_t)larger((double)strlen(pair->key), (double)strlen(pair->value));
        if (bytes >= CLASSIC_WORD_BYTES && !text_equal(pair->key, "wad"))
            findings_add(findings, TOPIC_ENGINE_LIMIT,
                         (Where){place_at(place, pair->offset), .hint = "Shorten it."},
                         "the %.40s of this %.60s has %zu bytes, and most engines read only %d",
                         pair->key, entity_class(entity), bytes, CLASSIC_WORD_BYTES - 1);
    }
    if (entity->connections.count)
        findings_add(findings, TOPIC_NOT_CARRIED,
                     (Where){place, .hint = "Join the entities with target and targetname."},
                     "the wires of this %.60s are left out, since the target %s has none",
                     entity_class(entity), scene->target->name);
}

static void check_targets(Scene *scene, const IndexTable *names, const MapEntity *entity)
{
    const Entity *keys = &entity->keys;
    for (size_t i = 0; i < keys->pairs.count; i++) {
        const Pair *pair = &keys->pairs.items[i];
        if (text_equal(pair->key, "target") || text_equal(pair->key, "killtarget"))
            check_target(scene, names, entity, pair, strlen(pair->value));
    }
    for (size_t i = 0; i < keys->connections.count; i++) {
        const Pair *wire = &keys->connections.items[i];
        check_target(scene, names, entity, wire, wire_target_length(wire->value));
    }
}

static void check_world(Scene *scene)
{
    Findings *findings = &scene->source->findings;
    const MapEntity *world = &scene->source->map.entities.items[0];
    bool has_start = false, only_start = scene->target->spawns_only_at_start;
    unsigned most_moving = scene->target->most_moving_models;
    for (size_t i = 0; i < scene->entities.count; i++) {
        const char *class_name = entity_class(&scene->entities.items[i]);
        has_start |= only_start ? text_equal(class_name, "info_player_start")
                                : text_starts_any_case(class_name, "info_player_");
    }
    if (!has_start)
        findings_add(findings, TOPIC_NO_SPAWN, (Where){world->place},
                     "there is no info_player_start, so %s",
                     only_start ? "the player will start at the world's origin"
                                : "the game has nowhere to put the player");
    TextList wads = materials_wads(scene->source->library)->missing;
    for (size_t i = 0; i < wads.count && scene->missing_materials.count; i++)
        findings_add(findings, TOPIC_MISSING_WAD, (Where){map_key_place(world, "wad")},
                     "the WAD %.200s was not found", wads.items[i]);
    if (most_moving && scene->model_origins.count > most_moving)
        findings_add(findings, TOPIC_ENGINE_LIMIT, (Where){place_nowhere()},
                     "the level has %zu models, and the engine can move only the first %u",
                     scene->model_origins.count, most_moving);
}

void advice_on_entities(Scene *scene, Content *content)
{
    IndexTable names = names_in(scene);
    const MapEntityList *entities = &scene->source->map.entities;
    for (size_t i = 0; i < entities->count; i++) {
        const MapEntity *entity = &entities->items[i];
        check_targets(scene, &names, entity);
        if (!scene->target->format->has_typed_entities)
            check_classic_keys(scene, &entity->keys, entity->place);
        if (!map_entity_has_geometry(entity))
            check_model(scene, content, entity);
    }
    check_world(scene);
}
