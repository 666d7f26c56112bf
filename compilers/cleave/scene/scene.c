/* Sorts a map's entities into the world, models and points, and gathers the scene from them. */
#include "base/text.h"
#include "compilers/cleave/scene/props.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/compile_parameters.h"
#include "compilers/input/dialects/tool_flags.h"
#include "compilers/input/source/review.h"

typedef struct {
    Scene *scene;
    const Shape *next_shape;
    IndexTable group_index;
    bool has_start;
} Gatherer;

static bool is_compile_key(const char *key)
{
    return text_starts_any_case(key, "zhlt_")
           || (key[0] == '_' && !text_equal(key, "_comment") && !text_equal(key, "_mirrorinside"));
}

/* Equal keys make one group, so that faces of two entities can merge. It keeps only the keys that
 * Radiance reads, since they go into the .ksurf and so into the cache keys of later stages. */
static uint32_t group_of(Gatherer *gatherer, const Entity *entity, Role role)
{
    Scene *scene = gatherer->scene;
    Group group = {role == ROLE_MODEL         ? GROUP_MODEL
                   : role == ROLE_ILLUSIONARY ? GROUP_ILLUSIONARY
                                              : GROUP_WORLD};
    PairList own = {0};
    uint64_t key = 0;
    for (size_t i = 0; i < entity->pairs.count; i++) {
        Pair pair = entity->pairs.items[i];
        if (role == ROLE_MODEL && row_is_in(key_row(KEY_WITHOUT_UNDERSCORE), scene->dialect)
            && key_is(KEY_WITHOUT_UNDERSCORE, &pair))
            pair.key = arena_printf(scene->arena, "_%s", pair.key);
        if (!is_compile_key(pair.key)
            || (*pair.key != '_' && (role != ROLE_MODEL || !scene->rules->has_zhlt_entities)))
            continue;
        LIST_PUSH(scene->arena, &own, pair);
        key += index_key(bytes_hash(bytes_of_text(pair.key)) * 3,
                         bytes_hash(bytes_of_text(pair.value)));
    }
    if (group.kind == GROUP_WORLD && !own.count)
        return 0;
    uint32_t index = (uint32_t)scene->groups.count;
    if (!index_table_get(&gatherer->group_index, key + group.kind, &index)) {
        index_table_add(&gatherer->group_index, key + group.kind, index);
        group.keys = stage_pairs(&scene->for_radiance, &own, key_holder_of(entity, false, true));
        LIST_PUSH(scene->arena, &scene->groups, group);
    }
    return index;
}

static Entity *add_entity(Scene *scene, const MapEntity *from)
{
    LIST_PUSH(scene->arena, &scene->entities, entity_copy(scene->arena, &from->keys));
    Entity *entity = &scene->entities.items[scene->entities.count - 1];
    adapt_text(scene, entity);
    return entity;
}

static void add_model(Scene *scene, const MapEntity *from, const char *class_name)
{
    Entity *entity = add_entity(scene, from);
    pairs_set(scene->arena, &entity->pairs, "classname", class_name);
    pairs_set(scene->arena, &entity->pairs, "model",
              arena_printf(scene->arena, "*%zu", scene->model_origins.count));
    Vec3 origin = {0};
    if (scene->model_origins.count) {
        adapt_model(scene, entity);
        key_read_vector(keys_of(entity), KEY_ORIGIN, &origin);
    } else {
        adapt_world(scene, entity);
    }
    LIST_PUSH(scene->arena, &scene->model_origins, vec3_length(origin) < 1e9 ? origin : (Vec3){0});
}

/* These stay with a prefab's brushes, whatever the entity that places it says. */
static void read_face_keys(const Scene *scene, Keys keys, Owner *owner)
{
    bool blocks_sight = owner->class.role == ROLE_VISBLOCKER;
    owner->mirrors_solids = key_is_on_or(keys, KEY_MIRROR_INSIDE, blocks_sight);
    owner->mirrors_liquids =
        key_is_on_or(keys, KEY_MIRROR_INSIDE, scene->rules->liquids_are_two_sided);
    owner->lights_water =
        scene->target->has_lit_water && key_is_on_or(keys, KEY_OWN_LIT_WATER, scene->lit_water);
    /* Half-Life draws no light on liquids, but they pass on what they get, and may glow. */
    owner->lights_water |=
        scene->rules->contents_stop_light && scene->target->dialect == scene->dialect;
    owner->keeps_inner_faces = key_is_on(keys, KEY_KEEPS_INNER_FACES);
    owner->is_silent = scene->target->format->has_clip_hulls && key_is_on(keys, KEY_NO_AMBIENT);
    if (!scene->rules->has_zhlt_entities)
        owner->order = key_value(keys, KEY_CHOP_ORDER) ? key_integer(keys, KEY_CHOP_ORDER)
                                                       : !key_is_on_or(keys, KEY_CHOP, true);
}

static void read_brush_keys(Keys keys, bool is_world, Owner *owner)
{
    uint32_t hulls = owner->model ? (uint32_t)key_integer(keys, KEY_HULLS) : 0;
    owner->passes_points = hulls && !(hulls & 1);
    owner->passing_hulls = hulls ? ~(hulls >> 1) & ALL_HULLS : 0;
    if (!is_world && key_is_on(keys, KEY_NO_CLIP))
        owner->passing_hulls = ALL_HULLS;
}

static void add_geometry(Gatherer *gatherer, const MapEntity *entity, bool is_world)
{
    Scene *scene = gatherer->scene;
    Owner owner = {adapt_class(scene, is_world ? "worldspawn" : entity_class(&entity->keys))};
    owner.model = owner.class.role == ROLE_MODEL ? (uint32_t)scene->model_origins.count : 0;
    owner.group = is_world ? 0 : group_of(gatherer, &entity->keys, owner.class.role);
    read_face_keys(scene, keys_in(scene->dialect, &entity->keys), &owner);
    read_brush_keys(keys_in(scene->dialect, &entity->keys), is_world, &owner);
    if (scene->rules->has_zhlt_entities)
        zhlt_read_keys(scene, &entity->keys, &owner);
    size_t before = scene->solids.count;
    for (size_t i = 0; i < entity->brushes.count; i++) {
        Owner own = owner;
        const Entity *face_keys = entity->brushes.items[i].face_keys;
        if (face_keys) {
            own.group = group_of(gatherer, face_keys, owner.class.role);
            read_face_keys(scene, keys_in(scene->dialect, face_keys), &own);
        }
        solids_add_brush(scene, gatherer->next_shape++, &own);
    }
    for (size_t i = 0; i < entity->meshes.count; i++)
        slabs_add_mesh(scene, &entity->meshes.items[i], &owner);
    if (is_world || (owner.model && scene->solids.count > before))
        add_model(scene, entity, owner.class.name);
}

static bool read_origin(Scene *scene, const MapEntity *entity, Vec3 *origin)
{
    const char *text = key_value(keys_of(&entity->keys), KEY_ORIGIN);
    if (key_read_vector(keys_of(&entity->keys), KEY_ORIGIN, origin))
        return true;
    Where where = {map_key_place(entity, "origin")};
    if (text && *text)
        findings_add(&scene->source->findings, TOPIC_BAD_ORIGIN, where,
                     "the origin \"%.60s\" is not three numbers, so this %.60s stands nowhere",
                     text, entity_class(&entity->keys));
    else if (scene->rules->is_native || text_starts_any_case(entity_class(&entity->keys), "func_"))
        findings_add(&scene->source->findings, TOPIC_BAD_ORIGIN, where,
                     "this %.60s has neither an origin nor brushes", entity_class(&entity->keys));
    return false;
}

static bool is_spawn(const char *class_name)
{
    return names_fit("info_player_... team_CTF_...player team_CTF_...spawn", class_name)
           && !text_ends_any_case(class_name, "intermission");
}

static void add_point(Gatherer *gatherer, const MapEntity *from)
{
    Scene *scene = gatherer->scene;
    Seed seed = {.entity = from, .body = box_empty()};
    if (!read_origin(scene, from, &seed.origin)) {
        add_entity(scene, from);
        return;
    }
    bool is_start = text_equal(entity_class(&from->keys), "info_player_start");
    bool cut_off = !box_is_empty(scene->cordon) && !box_holds(scene->cordon, seed.origin);
    if (cut_off && (!is_start || gatherer->has_start))
        return;
    Entity *entity = add_entity(scene, from);
    seed.index = (uint32_t)scene->entities.count - 1;
    gatherer->has_start |= is_start;
    if (cut_off) {
        seed.origin = box_centre(scene->cordon);
        pairs_set_vector(scene->arena, &entity->pairs, "origin", seed.origin);
    } else if (is_spawn(entity_class(entity))) {
        seed.body = adapt_spawn(scene, entity, seed.origin);
    }
    /* The classic compilers take 0 0 0 for "nowhere", and maps leave their logic there. */
    seed.may_be_outside = (scene->rules->zero_origin_is_nowhere && vec3_length(seed.origin) == 0)
                          || key_is_on(keys_of(&from->keys), KEY_NO_FILL)
                          || key_is_on(keys_in(scene->dialect, &from->keys), KEY_LIGHT_GRID_HINT);
    LIST_PUSH(scene->arena, &scene->seeds, seed);
}

static void gather_entity(Gatherer *gatherer, const MapEntity *entity, bool is_world)
{
    Scene *scene = gatherer->scene;
    const char *class_name = entity_class(&entity->keys);
    if (!*class_name) {
        findings_add(&scene->source->findings,
                     scene->rules->is_native ? TOPIC_INVALID_ENTITY : TOPIC_DROPPED_ENTITY,
                     (Where){entity->place}, "this entity has no classname");
        gatherer->next_shape += entity->brushes.count;
    } else if (zhlt_borrows_model(scene, entity)) {
        gatherer->next_shape += entity->brushes.count;
    } else if (is_world || map_entity_has_geometry(entity)) {
        add_geometry(gatherer, entity, is_world);
    } else if (!class_joins_world(class_name)) { /* an empty group is nothing */
        add_point(gatherer, entity);
    }
}

void scene_tell_too_deep(const Scene *scene)
{
    findings_add(&scene->source->findings, TOPIC_MAP_LIMIT, (Where){place_nowhere()},
                 "the brushes need a tree more than %d deep; make the finest ones %s",
                 LEVEL_MOST_DEPTH,
                 scene->target->format->has_faces_on_nodes ? "simpler" : "detail");
}

uint64_t scene_shape_key(const Solid *solid, uint32_t side_flags)
{
    uint64_t key = index_key(solid->model, solid->contents & ~(uint32_t)CONTENTS_DETAIL);
    for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++)
        key += index_key(index_key(index_key(1, side->plane), side->flags & side_flags), 2);
    return key;
}

/* Of solids that hide their neighbours in just the same way, one is enough to find: the one whose
 * faces are kept. Otherwise a brush that was pasted n times would cost n * n. */
static void leave_out_twins(const Scene *scene, Box *boxes)
{
    Arena scratch = arena_like(scene->arena);
    IndexTable met = {.arena = &scratch};
    for (size_t turn = 0, count = scene->solids.count; turn < count; turn++) {
        uint32_t twin,
            index = (uint32_t)(scene->rules->earlier_brush_wins ? turn : count - 1 - turn);
        const Solid *solid = &scene->solids.items[index];
        if (solid->rank < RANK_WALL || solid->is_slab || solid->keeps_inner_faces)
            continue;
        uint64_t key = index_key(scene_shape_key(solid, ~0U), (uint32_t)solid->order);
        key = index_key(index_key(key, solid->rank), 2U * solid->structural + solid->passes_points);
        if (index_table_get(&met, key, &twin))
            boxes[index] = box_empty();
        else
            index_table_add(&met, key, index);
    }
    arena_destroy(&scratch);
}

void scene_index_solids(Scene *scene)
{
    for (const Solid *solid = scene->solids.items;
         solid && solid < scene->solids.items + scene->solids.count; solid++)
        scene->has_uncarved_faces |= solid->is_slab || solid->rank == RANK_WALL;
    Box *boxes = arena_take(scene->arena, scene->solids.count, sizeof *boxes);
    for (size_t i = 0; i < scene->solids.count; i++)
        boxes[i] = scene->solids.items[i].bounds;
    leave_out_twins(scene, boxes);
    scene->solid_index = box_tree_build(scene->arena, boxes, scene->solids.count);
}

static bool has_world_brushes(const Scene *scene)
{
    for (size_t i = 0; i < scene->solids.count; i++)
        if (!scene->solids.items[i].model)
            return true;
    return false;
}

static void omit_brushes(Scene *scene)
{
    const MapEntityList *entities = &scene->source->map.entities;
    for (MapEntity *entity = entities->items; entity < entities->items + entities->count;
         entity++) {
        if (entity->brushes.count
            && key_is_on(keys_in(scene->dialect, &entity->keys), KEY_OMIT_BRUSHES)) {
            entity->brushes.count = 0;
            pairs_remove(&entity->keys.pairs, key_name(KEY_OMIT_BRUSHES));
        }
    }
}

static bool read_flags(Scene *scene, Error *err)
{
    static const char *const CLIP_TYPES[] = {"simple", "smallest", "precise", "normalized",
                                             "legacy"};
    const MapEntityList *entities = &scene->source->map.entities;
    PairList *pairs = NEW(scene->arena, PairList, 1);
    *pairs = tool_flags_over(scene->arena, scene->job->options, entities->items[0].keys.pairs);
    for (size_t i = 1; i < entities->count; i++)
        compile_parameters_over(scene->arena, scene->dialect, &entities->items[i].keys, pairs);
    scene->flags = (Keys){pairs, scene->dialect};
    const char *type = key_text(scene->flags, KEY_CSG_CLIP_TYPE);
    for (; type && scene->clip_type < COUNT_OF(CLIP_TYPES); scene->clip_type++)
        if (text_equal_any_case(type, CLIP_TYPES[scene->clip_type]))
            return true;
    return !type
           || error_set(
               err, ERROR_INPUT, "invalid_option",
               "-cliptype must be simple, smallest, precise, normalized or legacy, not \"%.60s\"",
               type);
}

bool scene_build(Job *job, Source *source, Content *content, Scene *out, Error *err)
{
    Arena *arena = job->arena;
    const MapEntityList *entities = &source->map.entities;
    const TargetRules *target = target_rules((Target)job->options->target);
    *out = (Scene){.job = job,
                   .arena = arena,
                   .source = source,
                   .dialect = source->map.dialect,
                   .rules = dialect_rules(source->map.dialect),
                   .target = target,
                   .lit_water = key_is_on_or(keys_in(source->map.dialect, &entities->items[0].keys),
                                             KEY_LIT_WATER, job->options->lit_water),
                   .for_radiance = stage_filter_of(arena, READ_BY_RADIANCE, source->map.dialect),
                   .planes.index.arena = arena,
                   .mapping_index.arena = arena};
    if (!read_flags(out, err) || !cordon_choose(out, err))
        return false;
    uint32_t nodraw = source_texture(source, "tools/nodraw");
    out->texture_checked = NEW(arena, bool, source->textures.count);
    LIST_PUSH(arena, &out->groups, (Group){GROUP_WORLD});
    omit_brushes(out);
    regions_apply(out);
    if (out->rules->has_zhlt_entities)
        zhlt_prepare(out);
    if (target->format->models_are_relative)
        pivots_apply(out);

    Gatherer gatherer = {out, shapes_find(out), {.arena = arena}};
    for (size_t i = 0; i < entities->count; i++)
        gather_entity(&gatherer, &entities->items[i], i == 0);
    zhlt_add_borrowers(out);
    if (!findings_passed(&source->findings, err)
        || (out->rules->has_zhlt_entities && !zhlt_finish_entities(out, err)))
        return false;
    cordon_add_walls(out, nodraw);
    if (!has_world_brushes(out)) {
        findings_add(&source->findings, TOPIC_NO_BRUSHES, (Where){entities->items[0].place},
                     "the world has no brushes, so there is nothing to compile");
        return findings_passed(&source->findings, err);
    }
    scene_index_solids(out);
    if (target->spawns_only_at_start)
        start_settle(out);
    source_review(source, out->target);
    advice_on_entities(out, content);
    advice_on_solids(out);
    props_gather(out, content);
    studio_shadows_gather(out, content);
    return true;
}
