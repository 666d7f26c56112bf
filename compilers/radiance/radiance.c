#include "compilers/radiance/radiance.h"

#include "base/text.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/table.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/bake/batches.h"
#include "compilers/radiance/bake/direct.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/bake/indirect.h"
#include "compilers/radiance/bake/patches.h"
#include "compilers/radiance/lights/light_tree.h"
#include "compilers/radiance/switches.h"
#include "compilers/radiance/targets/outside_pages.h"
#include "compilers/radiance/targets/target.h"

#include <assert.h>
#include <inttypes.h>

struct Radiance {
    Arena arena; /* holds this struct too */
    Job job;     /* the running step's, but with that arena */
    LevelFile file;
    Level level;
    PairList world;
    const FaceRules *rules; /* one a group */
    bool is_cut_by_cleave;
    Bake bake;

    Arena lights_arena; /* holds `entities`, and the bake's lighting and its index */
    EntityList entities;

    const LightTarget *target;
    void *target_source, *target_state;
    bool has_encoded; /* every face has bytes in `target_state` */
};

/* Of an entity that gives no light, Radiance reads the name only to find what a light aims at, and
 * to give a switchable shadow its style. */
static void forget_name(PairList *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (!key_is(KEY_SWITCH_NAME, &pairs->items[i]))
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

EntityList radiance_select_entities(Arena *arena, const EntityList *entities, Dialect dialect)
{
    StageFilter filter = stage_filter_of(arena, READ_BY_RADIANCE, dialect);
    bool has_shadow_switches = false;
    NamedEntities named = named_entities_of(arena, entities, NAMES_IN_ANY_CASE);
    bool *is_target = NEW(arena, bool, entities->count);
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        const Entity *target =
            entity_is_light(entity) ? entity_target(&named, keys_in(dialect, entity)) : NULL;
        has_shadow_switches |=
            entity_is_light(entity) && key_text(keys_in(dialect, entity), KEY_SHADOW_TARGET);
        if (target)
            is_target[target - entities->items] = true;
    }
    const LightDialect *rules = light_dialect(dialect);
    const bool *is_needed = rules->needed_entities ? rules->needed_entities(arena, entities) : NULL;
    EntityList selected = {0};
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        bool has_model = entity_model(entity) != 0;
        bool needs_name = is_target[i] || (is_needed && is_needed[i]) || entity_is_light(entity)
                          || entity_has_switchable_shadow(entity)
                          || (has_shadow_switches && entity_shadow_switch(entities, entity));
        bool is_read = i == 0 || stage_reads_class(&filter, entity_class(entity))
                       || key_is_on(keys_in(dialect, entity), KEY_LIGHT_GRID_HINT);
        is_read |=
            has_model
            && (key_value(keys_of(entity), KEY_ORIGIN) || key_is_on(keys_of(entity), KEY_SHADOW));
        if (!is_read && !needs_name)
            continue;
        PairList pairs =
            stage_pairs(&filter, &entity->pairs, key_holder_of(entity, i == 0, has_model));
        if (!needs_name && has_model)
            forget_name(&pairs);
        LIST_PUSH(arena, &selected, (Entity){pairs});
    }
    return selected;
}

static Bake *begin_step(Radiance *radiance, const Job *job)
{
    assert(job->pool == radiance->job.pool);
    radiance->job = *job;
    radiance->job.arena = &radiance->arena;
    radiance->bake.is_cancelled = false;
    return &radiance->bake;
}

static RadianceStatus status_of(const Bake *bake, bool ok)
{
    return ok ? RADIANCE_DONE : bake->is_cancelled ? RADIANCE_CANCELLED : RADIANCE_FAILED;
}

static Selection selection_of(Arena *arena, const Bake *bake, const RadiancePart *part)
{
    return layout_select(arena, bake, part->is_everything, part->faces, part->boxes);
}

static EntityList entities_copied(Arena *arena, const EntityList *entities)
{
    EntityList copy = {NEW(arena, Entity, entities->count), entities->count, entities->count};
    for (size_t i = 0; i < entities->count; i++) {
        const PairList *pairs = &entities->items[i].pairs;
        for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
            LIST_PUSH(arena, &copy.items[i].pairs,
                      (Pair){arena_text(arena, pair->key, strlen(pair->key)),
                             arena_text(arena, pair->value, strlen(pair->value)), pair->offset});
    }
    return copy;
}

static bool settle_entities(Arena *arena, LevelFormat format, EntityList *entities, Error *err)
{
    const LightDialect *dialect =
        light_dialect(dialect_of_level(entities, target_of_format(format)->dialect));
    if (dialect->restate)
        dialect->restate(arena, entities);
    bool changed;
    return switches_assign(arena, format, entities, &changed, err);
}

static bool read_level(Radiance *radiance, const RadianceInput *input, EntityList *entities,
                       Error *err)
{
    Arena *arena = &radiance->arena;
    LevelFile *file = &radiance->file;
    Level *level = &radiance->level;
    if (!level_file_open(input->geometry, file, err)
        || (input->visibility.size
            && !level_file_overlay_bytes(file, input->visibility, PART_VISIBILITY, err))
        || !settle_entities(arena, file->format, entities, err))
        return false;
    const LightTarget *target = radiance->target = target_of_format(file->format)->light;
    if (target->read ? !target->read(arena, file, input->surfaces, entities, level,
                                     &radiance->target_source, err)
                     : !placed_level_read(arena, file, input->surfaces, entities, level, err))
        return false;
    /* Only our own Cleave names a dialect, and it always writes a .ksurf. */
    if (!input->surfaces.size
        && light_dialect(dialect_of_level(entities, DIALECT_AUTO))->needs_surfaces)
        job_warn(&radiance->job, "missing_surfaces", NULL,
                 "Run Cleave again, which writes that file.",
                 "there is no .ksurf file, so the keys of groups, smoothing and what is known of "
                 "textures are lost");
    radiance->world = entities->count ? entities->items[0].pairs : (PairList){0};
    radiance->is_cut_by_cleave = input->surfaces.size > 0;
    return true;
}

/* All that does not depend on the lights, short of placing the luxels. */
static bool prepare_geometry(Radiance *radiance, const EntityList *entities, Error *err)
{
    Job *job = &radiance->job;
    Bake *bake = &radiance->bake;
    const Level *level = &radiance->level;
    level_index_brushes(job->arena, &radiance->level);
    const LightDialect *dialect = light_dialect(level->dialect);
    bake->settings = settings_of(job->options, dialect, (Keys){&radiance->world, level->dialect},
                                 radiance->target->storage);
    bake->pattern = pattern_of(bake->settings.samples, bake->settings.blur);
    radiance->rules = face_rules_of_groups(job->arena, level, &bake->settings);
    if (dialect->refine_rules)
        radiance->rules = dialect->refine_rules(job->arena, &radiance->level, entities,
                                                &bake->settings, radiance->rules);
    /* Each face is limited by its own rules, which may allow more than the world's. */
    for (size_t i = 0; i < level->groups.count && bake->settings.most_light > 0; i++)
        bake->settings.most_light =
            larger(bake->settings.most_light, radiance->rules[i].most_light);
    bake->occluders = occluders_of(job, bake->kept, level, dialect, radiance->rules, entities);
    Visibility visibility = {0};
    if (bake_is_cancelled(bake)
        || !layout_lightmaps(bake, &radiance->target->luxels, radiance->rules, err)
        || (!bake->settings.exhaustive
            && !level_file_read_visibility(job->arena, &radiance->file, level, &visibility, err)))
        return false;
    bake->pvs = light_pvs_of(job, &bake->occluders, visibility);
    return true;
}

static void log_summary(const Bake *bake, const Lighting *lighting)
{
    const Settings *settings = &bake->settings;
    job_log(bake->job, "%zu luxels, %zu lights, %ux%u samples, %u bounce%s", bake->luxel_count,
            lighting->lights.count, settings->samples, settings->samples, settings->bounces,
            settings->bounces == 1 ? "" : "s");
    if (settings->asked_bounces > MOST_BOUNCES)
        job_warn(bake->job, "bad_light_value", NULL, "Ask for fewer.",
                 "%.9g bounces are asked for, and kiln makes at most %d", settings->asked_bounces,
                 MOST_BOUNCES);
    if (lighting->is_dark)
        job_warn(bake->job, "no_lights", NULL, "Add a light entity, or a sun and a sky.",
                 "nothing gives light, so the level is %s",
                 settings->dialect->dark_is_fullbright && settings->storage.may_be_unlit
                     ? "drawn at full brightness"
                     : "black");
}

/* The lights are made in `arena`, and `entities` must last as long. On success the bake takes it
 * over, and leaves the arena of its old lights there for the caller to destroy. With no `changed`
 * these are its first lights. */
static bool replace_lights(Radiance *radiance, Arena *arena, EntityList entities, Arena *of_changed,
                           RadiancePart *changed, Error *err)
{
    Bake *bake = &radiance->bake;
    Job job = radiance->job;
    job.arena = arena;
    NamedEntities named = named_entities_of(arena, &entities, NAMES_IN_ANY_CASE);
    LightingInput input = {&job,
                           &named,
                           &bake->settings,
                           radiance->rules,
                           &bake->occluders,
                           radiance->is_cut_by_cleave};
    Lighting lighting;
    if (!lighting_read(&input, &lighting, err))
        return false;
    if (!changed)
        log_summary(bake, &lighting);
    if (!bake->settings.exhaustive)
        light_tree_add(arena, &lighting.lights);
    LightIndex index = direct_index_of(arena, bake, lighting.lights);
    if (changed && !direct_bound_changes(of_changed, bake, &lighting, &index, &changed->boxes))
        changed->is_everything = true;

    bake->lighting = lighting;
    bake->index = index;
    radiance->entities = entities;
    Arena old = radiance->lights_arena;
    radiance->lights_arena = *arena;
    *arena = old;
    return true;
}

static Radiance *create(const Job *job)
{
    Arena arena = arena_like(job->arena);
    Radiance *radiance = NEW(&arena, Radiance, 1);
    radiance->arena = arena;
    radiance->job = *job;
    radiance->lights_arena = arena_like(job->arena);
    Bake *bake = &radiance->bake;
    bake->job = &radiance->job;
    bake->kept = worker_arenas_create(&radiance->arena, job->pool);
    bake->temporary = worker_arenas_create(&radiance->arena, job->pool);
    bake->level = &radiance->level;
    return radiance;
}

RadianceStatus radiance_prepare(Job *job, const RadianceInput *input, Radiance **out, Error *err)
{
    Radiance *radiance = create(job);
    Bake *bake = begin_step(radiance, job);
    size_t count = input->entities.count;
    EntityList entities = {
        arena_copy(&radiance->arena, input->entities.items, count, sizeof(Entity)), count, count};
    Arena lights = arena_like(job->arena);
    bool ok = read_level(radiance, input, &entities, err) && !bake_is_cancelled(bake)
              && prepare_geometry(radiance, &entities, err)
              && replace_lights(radiance, &lights, entities, NULL, NULL, err) && batches_form(bake);
    arena_destroy(&lights);
    RadianceStatus status = status_of(bake, ok);
    *out = ok ? radiance : NULL;
    if (!ok)
        radiance_destroy(radiance);
    return status;
}

void radiance_destroy(Radiance *radiance)
{
    if (!radiance)
        return;
    indirect_forget(&radiance->bake);
    worker_arenas_clear(radiance->bake.kept);
    worker_arenas_clear(radiance->bake.temporary);
    arena_destroy(&radiance->lights_arena);
    Arena arena = radiance->arena;
    arena_destroy(&arena);
}

EntityList radiance_entities(Arena *arena, const Radiance *radiance)
{
    return entities_copied(arena, &radiance->entities);
}

/* The index, from `first` on, of the next entity that radiance_prepare builds on. */
static size_t next_prepared(const EntityList *entities, size_t first)
{
    for (; first && first < entities->count; first++) {
        const Entity *entity = &entities->items[first];
        if (entity_model(entity) || key_text(keys_of(entity), KEY_SHADOW_TARGET)
            || names_fit("info_minlights info_smoothvalue", entity_class(entity)))
            break;
    }
    return first;
}

static bool same_pairs(const PairList *a, const PairList *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = text_equal(a->items[i].key, b->items[i].key)
               && text_equal(a->items[i].value, b->items[i].value);
    return same;
}

static bool only_lights_differ(const EntityList *a, const EntityList *b)
{
    size_t i = 0, k = 0;
    for (; i < a->count && k < b->count; i = next_prepared(a, i + 1), k = next_prepared(b, k + 1))
        if (!same_pairs(&a->items[i].pairs, &b->items[k].pairs))
            return false;
    return i == a->count && k == b->count;
}

RadianceStatus radiance_set_lights(Job *job, Radiance *radiance, const EntityList *entities,
                                   RadiancePart *changed, Error *err)
{
    begin_step(radiance, job);
    Arena arena = arena_like(job->arena);
    EntityList copy = entities_copied(&arena, entities);
    RadianceStatus status = RADIANCE_FAILED;
    if (settle_entities(&arena, radiance->file.format, &copy, err)) {
        if (!only_lights_differ(&radiance->entities, &copy))
            status = RADIANCE_NEEDS_PREPARE;
        else if (replace_lights(radiance, &arena, copy, job->arena, changed, err))
            status = RADIANCE_DONE;
    }
    arena_destroy(&arena);
    return status;
}

/* Progress counts the direct light as one loop, and each pass of indirect light as another. */
static RadianceStatus light_part(Bake *bake, const RadiancePart *part, uint32_t first_loop,
                                 bool (*run)(Bake *, const Selection *))
{
    Arena arena = arena_like(bake->job->arena);
    Selection selection = selection_of(&arena, bake, part);
    bake->loops_done = first_loop;
    bake->loop_count = 1 + (bake->settings.patch_rays ? 1 : indirect_pass_count(bake));
    bool ok = run(bake, &selection);
    arena_destroy(&arena);
    assert(ok || bake->is_cancelled);
    return status_of(bake, ok);
}

RadianceStatus radiance_direct(Job *job, Radiance *radiance, const RadiancePart *part)
{
    Bake *bake = begin_step(radiance, job);
    if (part->is_everything)
        indirect_forget(bake);
    return light_part(bake, part, 0, direct_run);
}

RadianceStatus radiance_bounce(Job *job, Radiance *radiance, const RadiancePart *part)
{
    Bake *bake = begin_step(radiance, job);
    return light_part(bake, part, 1, bake->settings.patch_rays ? patches_run : indirect_run);
}

RadianceStatus radiance_encode(Job *job, Radiance *radiance, const RadiancePart *part,
                               RadianceOutput *out, Error *err)
{
    Bake *bake = begin_step(radiance, job);
    if (!radiance->target_state)
        radiance->target_state = radiance->target->open(bake, radiance->target_source);
    Arena arena = arena_like(job->arena);
    Selection selection =
        selection_of(&arena, bake, radiance->has_encoded ? part : &RADIANCE_EVERYTHING);
    Encoding encoding = {&arena, &selection, &radiance->entities, radiance->file};
    bool ok = face_light_prepare(&arena, bake, &selection)
              && radiance->target->encode(bake, radiance->target_state, &encoding, err)
              && (!encoding.file.format->has_surfaces || outside_pages_make(bake, &encoding, err));
    if (ok) {
        Bytes lit = encoding.lit;
        out->lighting = level_file_write_part(job->arena, &encoding.file, PART_LIGHTING);
        out->lit =
            lit.size ? (Bytes){arena_copy(job->arena, lit.data, lit.size, 1), lit.size} : lit;
        radiance->has_encoded = true;
    }
    bake->model_means = NULL;
    worker_arenas_clear(bake->temporary);
    arena_destroy(&arena);
    return status_of(bake, ok);
}

bool radiance_run(Job *job, const RadianceInput *input, RadianceOutput *out, Error *err)
{
    assert(!job->is_cancelled);
    Radiance *radiance;
    bool ok = radiance_prepare(job, input, &radiance, err) == RADIANCE_DONE
              && radiance_direct(job, radiance, &RADIANCE_EVERYTHING) == RADIANCE_DONE
              && radiance_bounce(job, radiance, &RADIANCE_EVERYTHING) == RADIANCE_DONE
              && radiance_encode(job, radiance, &RADIANCE_EVERYTHING, out, err) == RADIANCE_DONE;
    if (radiance)
        job_log(job, "%" PRIuFAST64 " rays", atomic_load(&radiance->bake.rays_traced));
    radiance_destroy(radiance);
    pool_release_results(job->pool);
    return ok;
}
