#include "compilers/tools/inspect/worldspawn.h"

#include "base/text.h"
#include "contract/event.h"

json_t *json_of_keys(Arena *arena, const Entity *entity)
{
    json_t *keys = json_object();
    for (size_t i = 0; i < entity->pairs.count; i++) {
        const char *key = entity->pairs.items[i].key;
        json_object_set_new(keys, text_as_utf8(arena, key),
                            event_string(pairs_get(&entity->pairs, key)));
    }
    return keys;
}

static json_t *sky_materials(const Level *level, Arena *arena)
{
    bool *listed = NEW(arena, bool, level->materials.count);
    json_t *names = json_array();
    for (size_t i = 0; i < level->mappings.count; i++) {
        const Mapping *mapping = &level->mappings.items[i];
        if (mapping->flags & SURFACE_SKY && !listed[mapping->material]) {
            json_array_append_new(names,
                                  event_string(level->materials.items[mapping->material].name));
            listed[mapping->material] = true;
        }
    }
    return names;
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && !text_equal_any_case(name, *names))
        names++;
    return *names != NULL;
}

/* Each engine has its own name for the place from which the sky is seen. */
static json_t *sky_portals(Arena *arena, const Compiled *compiled)
{
    static const char *const CLASSES[] = {"misc_skyportal", "props_skyportal", "_skybox",
                                          "sky_camera",     "env_sky",         NULL};
    json_t *portals = json_array();
    for (size_t i = 0; i < compiled->entities.count; i++) {
        const Entity *entity = &compiled->entities.items[i];
        const char *room = i ? NULL : pairs_get(&entity->pairs, "_skyroom");
        if (!room && !is_one_of(entity_class(entity), CLASSES))
            continue;
        double at[8];
        bool placed =
            text_numbers(room ? room : pairs_get(&entity->pairs, "origin"), at, COUNT_OF(at)) >= 3;
        json_array_append_new(
            portals, json_pack("{so so so? so}", "entity", json_of_count(i), "class",
                               event_string(entity_class(entity)), "position",
                               placed ? json_of_point(vec3(at[0], at[1], at[2])) : NULL, "keys",
                               room ? json_pack("{so}", "_skyroom", event_string(room))
                                    : json_of_keys(arena, entity)));
    }
    return portals;
}

/* The engine takes the box from the first six sides, which face -X, +X, -Y and so on. */
static json_t *bounds_of_fog(const Level *level, const Fog *fog)
{
    if (fog->brush < 0 || level->brushes.items[fog->brush].sides.count < 6)
        return NULL;
    const BrushSide *sides = &level->sides.items[level->brushes.items[fog->brush].sides.first];
    Box box;
    for (size_t axis = 0; axis < 3; axis++) {
        box.mins.at[axis] = 0 - level->planes.items[sides[2 * axis].plane].distance;
        box.maxs.at[axis] = level->planes.items[sides[2 * axis + 1].plane].distance;
    }
    return json_pack("[oo]", json_of_point(box.mins), json_of_point(box.maxs));
}

static void add_fog(json_t *fogs, const char *source, json_t *value, json_t *bounds)
{
    json_array_append_new(fogs, json_pack("{so so so?}", "source", event_string(source), "value",
                                          value, "bounds", bounds));
}

static json_t *fogs_of(Arena *arena, const Compiled *compiled)
{
    static const char *const KEYS[] = {"fog", "_fog", "_foghull", NULL};
    static const char *const CLASSES[] = {"env_fog", "env_fog_controller", "trigger_fog", NULL};
    json_t *fogs = json_array();
    for (const char *const *key = KEYS; *key; key++)
        if (compiled_world_key(compiled, *key))
            add_fog(fogs, *key, event_string(compiled_world_key(compiled, *key)), NULL);
    for (size_t i = 0; i < compiled->entities.count; i++) {
        const Entity *entity = &compiled->entities.items[i];
        if (is_one_of(entity_class(entity), CLASSES))
            add_fog(fogs, entity_class(entity), json_of_keys(arena, entity), NULL);
    }
    for (size_t i = 0; i < compiled->level.drawings.fogs.count; i++) {
        const Fog *fog = &compiled->level.drawings.fogs.items[i];
        add_fog(fogs, "volume", event_string(fog->shader), bounds_of_fog(&compiled->level, fog));
    }
    return fogs;
}

json_t *worldspawn_document(Arena *arena, const Compiled *compiled)
{
    const char *sky = compiled_sky(compiled);
    return json_pack("{so so? so so so}", "keys",
                     compiled->entities.count ? json_of_keys(arena, compiled->entities.items)
                                              : json_object(),
                     "sky", sky ? event_string(sky) : NULL, "sky_materials",
                     sky_materials(&compiled->level, arena), "sky_portals",
                     sky_portals(arena, compiled), "fog", fogs_of(arena, compiled));
}
