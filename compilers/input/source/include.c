#include "compilers/input/source/include.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/input/dialects/classes.h"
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
    Where where = {map_key_place(entity, "damage")};
    const char *path = pairs_get(&entity->keys.pairs, "damage");
    Chain log;
    *file = NO_FILE;
    if (!path || !*path)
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
static bool read_included(Includer *includer, const Chain *outer, const MapEntity *entity,
                          const char *key, MapEntityList *out)
{
    Findings *findings = &includer->source->findings;
    Map *map = &includer->source->map;
    Where where = {map_key_place(entity, key)};
    const char *path = pairs_get(&entity->keys.pairs, key);
    Chain chain;
    *out = (MapEntityList){0};
    if (!path || !*path || !find_file(includer, outer, path, &chain)) {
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

static Transform prefab_transform(const PairList *pairs)
{
    double uniform = pairs_number(pairs, "_external_map_scale", 1);
    Vec3 scale = vec3(uniform, uniform, uniform), origin = {0};
    Vec3 angles = vec3(0, pairs_number(pairs, "_external_map_angle", 0), 0);
    pairs_vector(pairs, "_external_map_scale", &scale);
    pairs_vector(pairs, "_external_map_angles", &angles);
    pairs_vector(pairs, "origin", &origin);
    return transform_of(scale, angles, origin);
}

/* The prefab's world becomes the brushes of the entity, whose class it names. */
static bool place_prefab(Includer *includer, const Chain *chain, MapEntity entity,
                         MapEntityList *out)
{
    static const char *const SPENT[] = {"_external_map",       "_external_map_classname",
                                        "_external_map_angle", "_external_map_angles",
                                        "_external_map_scale", "origin"};
    PairList *pairs = &entity.keys.pairs;
    Transform transform = prefab_transform(pairs);
    if (!(fabs(transform_determinant(&transform)) > 1e-12)) {
        findings_add(&includer->source->findings, TOPIC_INVALID_ENTITY,
                     (Where){map_key_place(&entity, "_external_map_scale")},
                     "a prefab's scale must not be 0");
        return true;
    }
    MapEntityList included;
    if (!read_included(includer, chain, &entity, "_external_map", &included))
        return false;
    for (size_t i = 0; i < included.count; i++)
        if (i == 0 || brush_class(entity_class(&included.items[i].keys)).role != ROLE_MODEL)
            take_geometry(includer->arena, &entity, &included.items[i]);
    placement_move_geometry(&entity, &transform);
    const char *class_name = pairs_get(pairs, "_external_map_classname");
    pairs_set(includer->arena, pairs, "classname",
              class_name && *class_name ? class_name : "func_wall");
    for (size_t i = 0; i < COUNT_OF(SPENT); i++)
        pairs_remove(pairs, SPENT[i]);
    if (map_entity_has_geometry(&entity))
        LIST_PUSH(includer->arena, out, entity);
    return true;
}

static bool place_instance(Includer *includer, const Chain *chain, MapEntity instance,
                           MapEntityList *out)
{
    Arena *arena = includer->arena;
    PairList *pairs = &instance.keys.pairs;
    MapEntityList included;
    if (!read_included(includer, chain, &instance, "file", &included))
        return false;
    const char *name = pairs_get(pairs, "targetname");
    if (!name || !*name)
        pairs_set(arena, pairs, "targetname",
                  arena_printf(arena, "AutoInstance%u", ++includer->unnamed_instances));
    Vec3 angles = {0}, origin = {0};
    pairs_vector(pairs, "angles", &angles);
    pairs_vector(pairs, "origin", &origin);
    Transform transform = transform_of(vec3(1, 1, 1), angles, origin);
    for (size_t i = 0; i < included.count; i++) {
        MapEntity *entity = &included.items[i];
        placement_move_geometry(entity, &transform);
        if (i == 0) {
            take_geometry(arena, &out->items[0], entity);
        } else if (!text_starts_any_case(entity_class(&entity->keys), "func_instance_")) {
            placement_fix_keys(arena, &entity->keys, !map_entity_has_geometry(entity),
                               &instance.keys, &transform);
            LIST_PUSH(arena, out, *entity);
        }
    }
    return true;
}

static bool place_recipe(Includer *includer, const Chain *chain, MapEntity entity,
                         MapEntityList *out)
{
    MapEntityList included;
    if (!read_included(includer, chain, &entity, "file", &included))
        return false;
    if (included.count)
        take_geometry(includer->arena, &out->items[0], &included.items[0]);
    return true;
}

static bool expand(Includer *includer, const Chain *chain, MapEntityList *entities)
{
    MapEntityList expanded = {0};
    LIST_RESERVE(includer->arena, &expanded, entities->count);
    for (size_t i = 0; i < entities->count; i++) {
        MapEntity entity = entities->items[i];
        const char *name = i ? entity_class(&entity.keys) : "worldspawn";
        bool ok = true;
        if (class_is_placer(name))
            LIST_PUSH(includer->arena, &includer->source->placers,
                      entity_copy(includer->arena, &entity.keys));
        if (text_equal_any_case(name, "misc_external_map"))
            ok = place_prefab(includer, chain, entity, &expanded);
        else if (text_equal_any_case(name, "func_instance"))
            ok = place_instance(includer, chain, entity, &expanded);
        else if (text_equal_any_case(name, "misc_recipe"))
            ok = place_recipe(includer, chain, entity, &expanded);
        else
            LIST_PUSH(includer->arena, &expanded, entity);
        if (!ok)
            return false;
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
