#include "compilers/input/source/include.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/source/instance_wires.h"
#include "compilers/input/source/placement.h"
#include "compilers/input/source/read.h"
#include "compilers/input/source/recipes.h"
#include "contract/file_names.h"

/* The files being included, innermost first. */
typedef struct Chain Chain;
struct Chain {
    const char *folder; /* inside the content, with its closing slash unless empty */
    const char *name;   /* for diagnostics */
    Bytes bytes;
    const Chain *outer;
    int depth;
};

typedef struct {
    Source *source;
    Content *content;
    Arena *arena;
    uint32_t unnamed_instances;
    Error *err;
} Includer;

static bool expand(Includer *includer, const Chain *chain, MapEntityList *entities);

static const char *folder_of(Arena *arena, const char *path)
{
    return arena_text(arena, path, (size_t)(text_file_name(path) - path));
}

static bool find_file(Includer *includer, const Chain *outer, const char *path, Chain *out)
{
    Arena *arena = includer->arena;
    *out = (Chain){.name = arena_printf(arena, "%s%s", folder_of(arena, outer->name), path),
                   .outer = outer,
                   .depth = outer->depth + 1};
    TextList places = search_source_paths(arena, outer->folder, path);
    for (size_t i = 0; includer->content && i < places.count; i++) {
        out->folder = folder_of(arena, places.items[i]);
        if (content_read_source(includer->content, places.items[i], &out->bytes))
            return true;
    }
    return false;
}

/* `file` is NO_FILE if the entity names none, and after a finding. */
static bool add_damage_log(Includer *includer, const Chain *outer, const MapEntity *entity,
                           uint32_t *file)
{
    Source *source = includer->source;
    Where where = {map_key_place(entity, key_name(KEY_DAMAGE))};
    const char *path = key_text(keys_of(&entity->keys), KEY_DAMAGE);
    Chain log;
    *file = NO_FILE;
    if (!path)
        return true;
    if (!recipe_name_is_log(path))
        findings_add(&source->findings, TOPIC_INVALID_ENTITY, where,
                     "the name of a damage log must end in .damage.ron or .damage.json");
    else if (!find_file(includer, outer, path, &log))
        findings_add(&source->findings, TOPIC_MISSING_PREFAB, where,
                     "the damage log \"%.200s\" was not found", path);
    else
        return source_add_file(&source->map, log.name, log.bytes, file, includer->err);
    return true;
}

static bool read_recipe(Includer *includer, const Chain *chain, const MapEntity *entity,
                        MapEntityList *out)
{
    SourceInput input = {chain->name, chain->bytes, includer->content,
                         path_folder(includer->arena, chain->folder)};
    uint32_t damage;
    return add_damage_log(includer, chain->outer, entity, &damage)
           && recipes_read_placed(includer->source, &input, entity, damage, out, includer->err);
}

static bool places_recipe(const MapEntity *entity)
{
    return text_equal_any_case(entity_class(&entity->keys), "misc_recipe");
}

/* `out` stays empty after a finding. */
static bool read_included(Includer *includer, const Chain *outer, const MapEntity *entity, Key key,
                          MapEntityList *out)
{
    Findings *findings = &includer->source->findings;
    Map *map = &includer->source->map;
    Where where = {map_key_place(entity, key_name(key))};
    const char *path = key_text(keys_of(&entity->keys), key);
    Chain chain;
    *out = (MapEntityList){0};
    if (!path || !find_file(includer, outer, path, &chain)) {
        findings_add(findings, TOPIC_MISSING_PREFAB, where, "the %s \"%.200s\" was not found",
                     places_recipe(entity) ? "recipe" : "included map", path ? path : "");
        return true;
    }
    for (const Chain *link = outer; link; link = link->outer) {
        if (bytes_equal(link->bytes, chain.bytes)) {
            findings_add(findings, TOPIC_INVALID_ENTITY, where, "\"%.200s\" includes itself", path);
            return findings_passed(findings, includer->err);
        }
    }
    if (chain.depth > MAP_MOST_INCLUDE_DEPTH || map->files.count > MAP_MOST_INCLUDES) {
        findings_add(findings, TOPIC_MAP_LIMIT, where,
                     "a map may include %d files, at most %d deep", MAP_MOST_INCLUDES,
                     MAP_MOST_INCLUDE_DEPTH);
        return findings_passed(findings, includer->err);
    }
    if (places_recipe(entity) || recipes_claim(chain.name, chain.bytes))
        return read_recipe(includer, &chain, entity, out);
    return source_read(map, chain.name, chain.bytes, findings, out, includer->err)
           && expand(includer, &chain, out);
}

static void take_geometry(Arena *arena, MapEntity *into, const MapEntity *from)
{
    for (size_t i = 0; i < from->brushes.count; i++)
        LIST_PUSH(arena, &into->brushes, from->brushes.items[i]);
    for (size_t i = 0; i < from->meshes.count; i++)
        LIST_PUSH(arena, &into->meshes, from->meshes.items[i]);
}

static Transform prefab_transform(Keys keys)
{
    /* Editors write out a default of zeros, which does not outrank the yaw. */
    Vec3 angles = key_vector_or(keys, KEY_PREFAB_ANGLES, (Vec3){0});
    if (vec3_length(angles) == 0)
        angles.y = key_number(keys, KEY_PREFAB_ANGLE);
    return transform_of(key_vector(keys, KEY_PREFAB_SCALE), angles, key_vector(keys, KEY_ORIGIN));
}

/* Keys such as `_phong` stay with the faces that they were written for, and outrank the placer's.
 */
static void keep_face_keys(Arena *arena, const MapEntity *inner, const Entity *placer)
{
    Entity *keys = NEW(arena, Entity, 1);
    *keys = entity_copy(arena, placer);
    for (size_t i = inner->keys.pairs.count; i-- > 0;)
        if (*inner->keys.pairs.items[i].key == '_')
            pairs_set(arena, &keys->pairs, inner->keys.pairs.items[i].key,
                      inner->keys.pairs.items[i].value);
    for (size_t i = 0; i < inner->brushes.count; i++)
        if (!inner->brushes.items[i].face_keys)
            inner->brushes.items[i].face_keys = keys;
}

/* The brushes of all the prefab's entities become those of the entity, whose class it names. */
static bool place_prefab(Includer *includer, const Chain *chain, MapEntity entity,
                         MapEntityList *included, MapEntityList *out)
{
    static const Key SPENT[] = {KEY_PREFAB,        KEY_PREFAB_CLASS, KEY_PREFAB_ANGLE,
                                KEY_PREFAB_ANGLES, KEY_PREFAB_SCALE, KEY_ORIGIN};
    PairList *pairs = &entity.keys.pairs;
    Transform transform = prefab_transform(keys_of(&entity.keys));
    if (!(fabs(transform_determinant(&transform)) > 1e-12)) {
        findings_add(&includer->source->findings, TOPIC_INVALID_ENTITY,
                     (Where){map_key_place(&entity, key_name(KEY_PREFAB_SCALE))},
                     "a prefab's scale must not be 0");
        return true;
    }
    if (!read_included(includer, chain, &entity, KEY_PREFAB, included))
        return false;
    pairs_set(includer->arena, pairs, "classname",
              key_text(keys_of(&entity.keys), KEY_PREFAB_CLASS));
    for (size_t i = 0; i < COUNT_OF(SPENT); i++)
        pairs_remove(pairs, key_name(SPENT[i]));
    for (size_t i = 0; i < included->count; i++) {
        if (key_is_on(keys_in(includer->source->map.dialect, &included->items[i].keys),
                      KEY_OMIT_BRUSHES))
            continue;
        keep_face_keys(includer->arena, &included->items[i], &entity.keys);
        take_geometry(includer->arena, &entity, &included->items[i]);
    }
    placement_move_geometry(&entity, &transform);
    if (map_entity_has_geometry(&entity))
        LIST_PUSH(includer->arena, out, entity);
    return true;
}

static bool place_instance(Includer *includer, const Chain *chain, MapEntity instance,
                           MapEntityList *included, MapEntityList *out)
{
    Arena *arena = includer->arena;
    PairList *pairs = &instance.keys.pairs;
    if (!read_included(includer, chain, &instance, KEY_PLACED_FILE, included))
        return false;
    Keys keys = keys_of(&instance.keys);
    if (!key_text(keys, KEY_TARGETNAME))
        pairs_set(arena, pairs, "targetname",
                  arena_printf(arena, "AutoInstance%u", ++includer->unnamed_instances));
    Transform transform =
        transform_of(vec3(1, 1, 1), key_vector(keys, KEY_ANGLES), key_vector(keys, KEY_ORIGIN));
    for (size_t i = 0; i < included->count; i++) {
        MapEntity *entity = &included->items[i];
        placement_move_geometry(entity, &transform);
        if (i > 0)
            placement_fix_keys(arena, &entity->keys, !map_entity_has_geometry(entity),
                               &instance.keys, &transform);
    }
    instance_wires_lead_out(&includer->source->findings, &instance, *included);
    if (included->count)
        take_geometry(arena, &out->items[0], &included->items[0]);
    for (size_t i = 1; i < included->count; i++)
        if (!text_starts_any_case(entity_class(&included->items[i].keys), "func_instance_"))
            LIST_PUSH(arena, out, included->items[i]);
    return true;
}

static bool place_recipe(Includer *includer, const Chain *chain, MapEntity entity,
                         MapEntityList *included, MapEntityList *out)
{
    if (!read_included(includer, chain, &entity, KEY_PLACED_FILE, included))
        return false;
    if (included->count)
        take_geometry(includer->arena, &out->items[0], &included->items[0]);
    return true;
}

static bool expand(Includer *includer, const Chain *chain, MapEntityList *entities)
{
    MapEntityList expanded = {0};
    IndexList instances = {0}; /* among the placers */
    LIST_RESERVE(includer->arena, &expanded, entities->count);
    for (size_t i = 0; i < entities->count; i++) {
        MapEntity entity = entities->items[i];
        const char *name = i ? entity_class(&entity.keys) : "worldspawn";
        if (!class_is_placer(name)) {
            LIST_PUSH(includer->arena, &expanded, entity);
            continue;
        }
        /* It is listed before those that its file holds. */
        size_t number = includer->source->placers.count;
        Placer placer = {entity};
        placer.entity.keys = entity_copy(includer->arena, &entity.keys);
        LIST_PUSH(includer->arena, &includer->source->placers, placer);
        bool ok;
        if (text_equal_any_case(name, "misc_external_map"))
            ok = place_prefab(includer, chain, entity, &placer.included, &expanded);
        else if (text_equal_any_case(name, "func_instance"))
            ok = place_instance(includer, chain, entity, &placer.included, &expanded);
        else
            ok = place_recipe(includer, chain, entity, &placer.included, &expanded);
        if (!ok)
            return false;
        includer->source->placers.items[number] = placer;
        if (text_equal_any_case(name, "func_instance"))
            LIST_PUSH(includer->arena, &instances, (uint32_t)number);
    }
    for (size_t i = 0; i < instances.count; i++) {
        const Placer *placer = &includer->source->placers.items[instances.items[i]];
        if (key_text(keys_of(&placer->entity.keys), KEY_TARGETNAME))
            instance_wires_lead_in(includer->arena, &placer->entity.keys, placer->included,
                                   expanded);
    }
    *entities = expanded;
    return true;
}

bool includes_expand(Source *source, const SourceInput *input, Error *err)
{
    Arena *arena = source->map.arena;
    Includer includer = {source, input->content, arena, .err = err};
    const char *folder =
        input->folder && *input->folder ? arena_printf(arena, "%s/", input->folder) : "";
    return expand(&includer, &(Chain){folder, input->name, input->source}, &source->map.entities);
}
