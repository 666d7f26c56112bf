/* Warnings about what compiles, but would go wrong in the game. */
#include "base/text.h"
#include "compilers/cleave/scene_parts.h"
#include "compilers/formats/kbsp.h"

#include <inttypes.h>

static const double MICROSCOPIC_VOLUME = 0.1;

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
        const char *name =
            pairs_get(&entities->items[i / 2].keys.pairs, i % 2 ? "targetname" : "classname");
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
    const char *name = pairs_get(&entity->keys.pairs, "model");
    if (!name || !*name || name[0] == '*' || text_equal_any_case(name, "props/crate")
        || text_equal_any_case(name, "props/cube"))
        return;
    const char *path = scene->dialect != DIALECT_KEROSENE || text_ends_any_case(name, "kmdl")
                           ? name
                           : arena_printf(scene->arena, "models/%s.kmdl", name);
    if (!content || !content_has(content, path))
        findings_add(&scene->source->findings, TOPIC_MISSING_MODEL,
                     (Where){map_key_place(entity, "model")}, "the model %.200s was not found",
                     path);
}

static bool is_listed(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal_any_case(names[i], name))
            return true;
    return false;
}

static bool is_unsupported_class(Dialect dialect, const char *name)
{
    static const char *const CLASSES[] = {"misc_model",
                                          "_decal",
                                          "_skybox",
                                          "func_illusionary_visblocker",
                                          "func_viscluster",
                                          "info_texlights",
                                          "light_surface",
                                          "info_lighting",
                                          "info_no_dynamic_shadow",
                                          "info_hullshape",
                                          "info_compile_parameters",
                                          "prop_detail"};
    static const char *const HAMMER_CLASSES[] = {"prop_static", "info_overlay", "func_areaportal",
                                                 "func_areaportalwindow", "func_occluder"};
    return is_listed(CLASSES, COUNT_OF(CLASSES), name)
           || (dialect == DIALECT_SOURCE
               && is_listed(HAMMER_CLASSES, COUNT_OF(HAMMER_CLASSES), name));
}

static bool is_unsupported_key(const Pair *pair)
{
    static const char *const KEYS[] = {
        "_switchableshadow", "_project_texture", "_surface_radiosity",
        "_surflight_style",  "_light_alpha",     "_light_twosided",
        "_lightcolorscale",  "_minlight_mottle", "_lmscale",
        "_lightmap_scale",   "_lightmapscale",   "_world_units_per_luxel",
        "_lightgrid",        "_noclipfaces",     "_chop",
        "_chop_order",       "_hulls",           "_omitbrushes",
        "_suntexture",       "_autominlight",    "_castshadows",
        "_receiveshadows",   "_celshader",       "_blocksize",
        "_smoothnormals",    "_floodlight",      "_farplanedist",
        "_indexmap",         "zhlt_lightflags",  "zhlt_noclip",
        "zhlt_invisible",    "zhlt_detaillevel", "zhlt_usemodel",
        "light_origin"};
    return (pair->key[0] == '_' || pair->key[0] == 'z' || pair->key[0] == 'l') && *pair->value
           && !text_equal(pair->value, "0") && is_listed(KEYS, COUNT_OF(KEYS), pair->key);
}

/* Once for each name, so that a common one cannot crowd out the rest. */
static void tell_unsupported(Scene *scene, IndexTable *told, Place place, const char *kind,
                             const char *name)
{
    uint64_t key = name_key(scene->arena, name, strlen(name));
    uint32_t unused;
    if (index_table_get(told, key, &unused))
        return;
    index_table_add(told, key, 0);
    findings_add(
        &scene->source->findings, TOPIC_UNSUPPORTED, (Where){place},
        "other compilers honour the %s %.60s, and kiln does not, here or wherever else it stands",
        kind, name);
}

static void check_keys(Scene *scene, const IndexTable *names, IndexTable *told,
                       const MapEntity *entity)
{
    const Entity *keys = &entity->keys;
    if (is_unsupported_class(scene->dialect, entity_class(keys)))
        tell_unsupported(scene, told, entity->place, "class", entity_class(keys));
    for (size_t i = 0; i < keys->pairs.count; i++) {
        const Pair *pair = &keys->pairs.items[i];
        if (text_equal(pair->key, "target") || text_equal(pair->key, "killtarget"))
            check_target(scene, names, entity, pair, strlen(pair->value));
        if (is_unsupported_key(pair))
            tell_unsupported(scene, told, place_at(entity->place, pair->offset), "key", pair->key);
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
    bool has_start = false;
    for (size_t i = 0; i < scene->entities.count; i++)
        has_start |= text_equal(entity_class(&scene->entities.items[i]), "info_player_start");
    if (!has_start)
        findings_add(
            findings, TOPIC_NO_SPAWN, (Where){world->place},
            "there is no info_player_start, so the player will start at the world's origin");
    TextList wads = materials_missing_wads(scene->source->library);
    for (size_t i = 0; i < wads.count && scene->missing_materials.count; i++)
        findings_add(findings, TOPIC_MISSING_WAD, (Where){map_key_place(world, "wad")},
                     "the WAD %.200s was not found", wads.items[i]);
    if (scene->model_origins.count > KBSP_MOST_MOVING_MODELS)
        findings_add(findings, TOPIC_ENGINE_LIMIT, (Where){place_nowhere()},
                     "the level has %zu models, and the engine can move only the first %d",
                     scene->model_origins.count, KBSP_MOST_MOVING_MODELS);
}

void advice_on_entities(Scene *scene, Content *content)
{
    IndexTable names = names_in(scene), told = {.arena = scene->arena};
    const MapEntityList *entities = &scene->source->map.entities;
    for (size_t i = 0; i < entities->count; i++) {
        const MapEntity *entity = &entities->items[i];
        check_keys(scene, &names, &told, entity);
        if (!map_entity_has_geometry(entity)
            && !is_unsupported_class(scene->dialect, entity_class(&entity->keys)))
            check_model(scene, content, entity);
    }
    check_world(scene);
}

/* Volume over the largest side's area is near the thickness. */
static bool is_microscopic(const Scene *scene, const Solid *solid)
{
    Vec3 inside = solid->sides[0].winding.points[0];
    double volume = 0, largest_side = 0;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        double area = winding_area(solid->sides[i].winding);
        volume -= area * plane_height(scene_plane(scene, solid->sides[i].plane), inside) / 3;
        largest_side = larger(largest_side, area);
    }
    return volume < MICROSCOPIC_VOLUME || volume / largest_side < CONTACT_EPSILON;
}

static void check_duplicate(Scene *scene, IndexTable *shapes, uint32_t index)
{
    const Solid *solid = &scene->solids.items[index];
    uint64_t key = index_key(solid->model, solid->contents & ~(uint32_t)CONTENTS_DETAIL);
    for (uint32_t i = 0; i < solid->side_count; i++)
        key += index_key(index_key(1, solid->sides[i].plane), 2);
    uint32_t first;
    if (!index_table_get(shapes, key, &first)) {
        index_table_add(shapes, key, index);
        return;
    }
    Place twin = scene->solids.items[first].place;
    Vec3 centre = box_centre(solid->bounds);
    findings_add(&scene->source->findings, TOPIC_DUPLICATE_BRUSH, (Where){solid->place, &centre},
                 "this brush has the same shape as %s",
                 twin.brush == NO_ID
                     ? "an earlier one"
                     : arena_printf(scene->arena, "brush %" PRId64 " of entity %" PRId64,
                                    twin.brush, twin.entity));
}

void advice_on_solids(Scene *scene)
{
    IndexTable shapes = {.arena = scene->arena};
    for (uint32_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        if (solid->is_slab)
            continue;
        Vec3 centre = box_centre(solid->bounds);
        if (is_microscopic(scene, solid))
            findings_add(&scene->source->findings, TOPIC_MICROSCOPIC_BRUSH,
                         (Where){solid->place, &centre},
                         "this brush is too small or thin to seal or to stop anything");
        check_duplicate(scene, &shapes, i);
    }
}
