#include "compilers/radiance/radiance.h"

#include "base/text.h"
#include "compilers/model/target.h"
#include "compilers/radiance/bake/direct.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/bake/indirect.h"
#include "compilers/radiance/bake/layout.h"
#include "compilers/radiance/bake/placement.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/lights/light_tree.h"
#include "compilers/radiance/switches.h"
#include "compilers/radiance/targets/target.h"
#include "compilers/radiance/texture_lights.h"
#include "compilers/rays/placed_level.h"
#include "compilers/source/dialect.h"

#include <inttypes.h>

/* Eight full atlases. */
enum { MOST_LUXELS = 1 << 25 };

static const LightTarget *light_target_of(LevelFormat format)
{
    if (target_of_format(format)->family == FAMILY_QUAKE3)
        return format == FORMAT_FBSP ? &QFUSION_LIGHT_TARGET : &QUAKE3_LIGHT_TARGET;
    return target_of_format(format)->family == FAMILY_QUAKE ? &QUAKE_LIGHT_TARGET
                                                            : &KEROSENE_LIGHT_TARGET;
}

static Entity with_only(Arena *arena, const Entity *entity, const char *const *keys, size_t count)
{
    Entity kept = {0};
    for (size_t i = 0; i < count; i++)
        if (pairs_get(&entity->pairs, keys[i]))
            pairs_set(arena, &kept.pairs, keys[i], pairs_get(&entity->pairs, keys[i]));
    return kept;
}

EntityList radiance_select_entities(Arena *arena, const EntityList *entities)
{
    static const char *const PLACE_KEYS[] = {"classname", "origin", "targetname", "model",
                                             "_switchableshadow"};
    bool *is_target = NEW(arena, bool, entities->count);
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        const Entity *target = entity_is_light(entity) ? entity_target(entities, entity) : NULL;
        if (target)
            is_target[target - entities->items] = true;
    }
    EntityList selected = {0};
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        const char *class = entity_class(entity);
        bool is_moved = entity_model(entity) && pairs_get(&entity->pairs, "origin");
        if (i == 0 || entity_is_light(entity) || text_equal(class, TEXTURE_LIGHTS_CLASS))
            LIST_PUSH(arena, &selected, (Entity){entity->pairs});
        else if (is_target[i] || is_moved || entity_has_switchable_shadow(entity)
                 || text_equal(class, "env_cubemap"))
            LIST_PUSH(arena, &selected, with_only(arena, entity, PLACE_KEYS, COUNT_OF(PLACE_KEYS)));
    }
    return selected;
}

static void add_tiles(Bake *bake, uint32_t face)
{
    Lightmap *lightmap = &bake->lightmaps[face];
    uint32_t width = lightmap->grid.width, height = lightmap->grid.height;
    /* Tiles of even size, so that none is a thin strip of leftovers. */
    uint32_t columns = (width + TILE_SIDE - 1) / TILE_SIDE,
             rows = (height + TILE_SIDE - 1) / TILE_SIDE;
    lightmap->tiles = (Range){(uint32_t)bake->tiles.count, columns * rows};
    for (uint64_t y = 0; y < rows; y++) {
        for (uint64_t x = 0; x < columns; x++) {
            Tile tile = {face, (uint32_t)(x * width / columns), (uint32_t)(y * height / rows)};
            tile.width = (uint32_t)((x + 1) * width / columns) - tile.column;
            tile.height = (uint32_t)((y + 1) * height / rows) - tile.row;
            LIST_PUSH(bake->job->arena, &bake->tiles, tile);
        }
    }
}

/* Gives each face its run of luxels. */
static bool lay_out_lightmaps(Bake *bake, const LightTarget *target, const FaceRules *rules,
                              Error *err)
{
    Arena *arena = bake->job->arena;
    const Level *level = bake->level;
    bake->lightmaps = arena_take(arena, level->faces.count, sizeof *bake->lightmaps);
    LIST_RESERVE(arena, &bake->tiles, level->faces.count * 3 / 2);
    for (uint32_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        Lightmap *lightmap = &bake->lightmaps[i];
        *lightmap = (Lightmap){.first = bake->luxel_count, .rules = &rules[face->group]};
        const Mapping *mapping = &level->mappings.items[face->mapping];
        bool has_grid = !(mapping->flags & (SURFACE_SKY | SURFACE_NOLIGHT | SURFACE_NODRAW))
                        && !has_trigger_texture(level, mapping)
                        && (bake->occluders.of_surface[i].is_drawn || target != &QUAKE_LIGHT_TARGET)
                        && target->grid_of(level, face, &lightmap->grid);
        if (lightmap_size(lightmap) > MOST_LUXELS - bake->luxel_count)
            return error_set(err, ERROR_LIMIT, "too_many_luxels",
                             "the first %u faces have over %d luxels, which is the limit", i + 1,
                             MOST_LUXELS);
        bake->luxel_count += lightmap_size(lightmap);
        if (has_grid)
            add_tiles(bake, i);
    }
    bake->luxel_lanes = arena_take(arena, bake->luxel_count, sizeof *bake->luxel_lanes);
    return true;
}

static void log_summary(const Bake *bake, const FaceRules *rules)
{
    const Lighting *lighting = &bake->lighting;
    const Settings *settings = &bake->settings;
    job_log(bake->job, "%zu luxels, %zu lights, %ux%u samples, %u bounce%s", bake->luxel_count,
            lighting->lights.count, settings->samples, settings->samples, settings->bounces,
            settings->bounces == 1 ? "" : "s");
    if (!lighting->lights.count && vec3_length(lighting->ambient) == 0
        && vec3_length(lighting->sky_glow) == 0 && vec3_length(rules[0].minlight) == 0)
        job_warn(bake->job, "no_lights", NULL, "Add a light entity, or a sun and a sky.",
                 "nothing gives light, so the level is black");
}

static bool light_level(Bake *bake, const LightTarget *target, const FaceRules *rules, bool is_ours,
                        Encoding *encoding, Error *err)
{
    Job *job = bake->job;
    Visibility visibility = {0};
    LightingInput input = {job,   encoding->entities, &bake->settings,
                           rules, &bake->occluders,   is_ours};
    if ((!bake->settings.exhaustive
         && !level_file_read_visibility(job->arena, &encoding->file, bake->level, &visibility, err))
        || !lighting_read(&input, &bake->lighting, err))
        return false;
    log_summary(bake, rules);
    if (!bake->settings.exhaustive)
        light_tree_add(job->arena, &bake->lighting.lights);
    bake->step_count = 1 + indirect_step_count(bake);
    bake->pvs = light_pvs_of(job, &bake->occluders, visibility);
    placement_prepare(bake);
    blocks_form(bake);
    direct_run(bake);
    Arena of_indirect = arena_like(job->arena);
    indirect_run(&of_indirect, bake);
    face_light_prepare(bake);
    bool ok = target->encode(bake, encoding, err);
    arena_destroy(&of_indirect);
    job_log(job, "%" PRIuFAST64 " rays", atomic_load(&bake->rays_traced));
    return ok;
}

static bool read_input(Job *job, const RadianceInput *input, Encoding *encoding,
                       EntityList *entities, Level *level, Error *err)
{
    Arena *arena = job->arena;
    LevelFile *file = &encoding->file;
    size_t count = input->entities.count;
    *entities =
        (EntityList){arena_copy(arena, input->entities.items, count, sizeof(Entity)), count, count};
    bool changed;
    if (!level_file_open(input->geometry, file, err)
        || (input->visibility.size
            && !level_file_overlay_bytes(file, input->visibility, PART_VISIBILITY, err))
        || !switches_assign(arena, file->format, entities, &changed, err))
        return false;
    const LightTarget *target = light_target_of(file->format);
    if (target->read ? !target->read(arena, input->surfaces, entities, encoding, level, err)
                     : !placed_level_read(arena, file, input->surfaces, entities, level, err))
        return false;
    texture_lights_apply(entities, level);
    /* Only our own Cleave names a dialect, and it always writes a .ksurf. */
    Dialect named = count ? dialect_named_by(&entities->items[0]) : DIALECT_AUTO;
    if (!input->surfaces.size && named != DIALECT_AUTO && named != DIALECT_KEROSENE)
        job_warn(job, "missing_surfaces", NULL, "Run Cleave again, which writes that file.",
                 "there is no .ksurf file, so the keys of groups, smoothing and what is known of "
                 "textures are lost");
    return true;
}

bool radiance_run(Job *job, const RadianceInput *input, RadianceOutput *out, Error *err)
{
    Level level;
    EntityList entities;
    Encoding encoding = {&entities};
    if (!read_input(job, input, &encoding, &entities, &level, err))
        return false;

    const LightTarget *target = light_target_of(encoding.file.format);
    PairList world = entities.count ? entities.items[0].pairs : (PairList){0};
    Bake bake = {job, &level};
    bake.settings = settings_of(job->options, level.dialect, &world,
                                (Storage){encoding.file.format, target->has_layers, target->blur});
    const FaceRules *rules = face_rules_of_groups(job->arena, &level, &bake.settings);
    WorkerArenas *memory = worker_arenas_create(job->arena, job->pool);
    bake.occluders = occluders_of(job, memory, &level, rules, &entities);
    bool ok = lay_out_lightmaps(&bake, target, rules, err)
              && light_level(&bake, target, rules, input->surfaces.size > 0, &encoding, err);
    worker_arenas_clear(memory);
    pool_release_results(job->pool);
    if (ok)
        *out = (RadianceOutput){level_file_write_part(job->arena, &encoding.file, PART_LIGHTING),
                                encoding.lit};
    return ok;
}
