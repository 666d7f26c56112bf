#include "compilers/radiance/radiance.h"

#include "base/text.h"
#include "compilers/formats/kbsp.h"
#include "compilers/formats/ksurf.h"
#include "compilers/radiance/direct.h"
#include "compilers/radiance/encode.h"
#include "compilers/radiance/indirect.h"
#include "compilers/radiance/keys.h"
#include "compilers/radiance/light_index.h"
#include "compilers/radiance/placement.h"
#include "compilers/radiance/probes.h"
#include "compilers/source/dialect.h"

/* Eight full atlases. */
enum { MOST_LUXELS = 1 << 25 };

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
    static const char *const PLACE_KEYS[] = {"classname", "origin", "targetname"};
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
        if (i == 0 || entity_is_light(entity))
            LIST_PUSH(arena, &selected, (Entity){entity->pairs});
        else if (is_target[i] || text_equal(entity_class(entity), "env_cubemap"))
            LIST_PUSH(arena, &selected, with_only(arena, entity, PLACE_KEYS, COUNT_OF(PLACE_KEYS)));
    }
    return selected;
}

static bool read_level(Arena *arena, const RadianceInput *input, Kbsp *kbsp, Level *level,
                       Visibility *visibility, Error *err)
{
    Kbsp of_umbra = {0};
    return kbsp_open(input->geometry, kbsp, err) && kbsp_read_level(arena, kbsp, level, err)
           && ksurf_apply(arena, input->surfaces, level, err)
           && (!input->visibility.size || kbsp_open(input->visibility, &of_umbra, err))
           && kbsp_read_visibility(arena, of_umbra.lumps[LUMP_VISIBILITY], level->cluster_count,
                                   visibility, err);
}

static void do_without_surfaces(Job *job, const Entity *world, Level *level)
{
    Dialect named = dialect_named_by(world);
    if (named == DIALECT_AUTO || named == DIALECT_KEROSENE)
        return;
    level->dialect = named;
    job_warn(job, "missing_surfaces", NULL, "Run Cleave again, which writes that file.",
             "there is no .ksurf file, so the keys of groups and models, smoothing and the holes "
             "of textures are lost");
}

static void add_tiles(Bake *bake, uint32_t face)
{
    uint32_t width = bake->lightmaps[face].grid.width, height = bake->lightmaps[face].grid.height;
    /* Tiles of even size, so that none is a thin strip of leftovers. */
    uint32_t columns = (width + TILE_SIDE - 1) / TILE_SIDE,
             rows = (height + TILE_SIDE - 1) / TILE_SIDE;
    for (uint64_t y = 0; y < rows; y++) {
        for (uint64_t x = 0; x < columns; x++) {
            Tile tile = {face, (uint32_t)(x * width / columns), (uint32_t)(y * height / rows)};
            tile.width = (uint32_t)((x + 1) * width / columns) - tile.column;
            tile.height = (uint32_t)((y + 1) * height / rows) - tile.row;
            LIST_PUSH(bake->job->arena, &bake->tiles, tile);
        }
    }
}

/* Gives each face its run of luxels, and writes where that starts into the level. */
static bool lay_out_lightmaps(Bake *bake, Level *level, const FaceRules *rules, Error *err)
{
    Arena *arena = bake->job->arena;
    bake->lightmaps = NEW(arena, Lightmap, level->faces.count);
    for (uint32_t i = 0; i < level->faces.count; i++) {
        Face *face = &level->faces.items[i];
        Lightmap *lightmap = &bake->lightmaps[i];
        *lightmap = (Lightmap){.first = bake->luxel_count, .rules = &rules[face->group]};
        uint32_t flags = level->mappings.items[face->mapping].flags;
        if (!(flags & (SURFACE_SKY | SURFACE_NOLIGHT | SURFACE_NODRAW)))
            lightmap->has_grid = luxel_grid_of(level, face, &lightmap->grid);
        if (lightmap_size(lightmap) > MOST_LUXELS - bake->luxel_count)
            return error_set(err, ERROR_LIMIT, "too_many_luxels",
                             "the first %u faces have over %d luxels, which is the limit", i + 1,
                             MOST_LUXELS);
        face->lightmap_offset = lightmap_size(lightmap) ? (int32_t)lightmap->first : NO_LIGHTMAP;
        bake->luxel_count += lightmap_size(lightmap);
        if (lightmap->has_grid)
            add_tiles(bake, i);
    }
    return true;
}

static bool needs_extra(const Bake *bake, const FaceRules *rules)
{
    bool any = false;
    for (size_t i = 0; i < bake->level->groups.count; i++)
        any |= vec3_length(rules[i].minlight) > 0;
    for (size_t i = 0; i < bake->lighting.lights.count; i++)
        any |= bake->lighting.lights.items[i].role != ROLE_STEADY;
    return any;
}

/* Placement clears these face by face, which shares the page faults among the threads. */
static void allocate_luxels(Bake *bake, const FaceRules *rules)
{
    Arena *arena = bake->job->arena;
    bake->luxels = arena_take(arena, bake->luxel_count, sizeof *bake->luxels);
    bake->light = arena_take(arena, bake->luxel_count, sizeof *bake->light);
    if (needs_extra(bake, rules))
        bake->extra = arena_take(arena, bake->luxel_count, sizeof *bake->extra);
}

static void announce(const Bake *bake, const FaceRules *rules)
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

static bool light_level(Bake *bake, const FaceRules *rules, const EntityList *entities, Kbsp *out,
                        Error *err)
{
    LightingInput input = {bake->job, entities, &bake->settings, rules, &bake->occluders};
    if (!lighting_read(&input, &bake->lighting, err))
        return false;
    announce(bake, rules);
    bake->step_count = 1 + indirect_step_count(bake);
    allocate_luxels(bake, rules);
    find_clusters_seeing_sky(bake);
    placement_run(bake);
    direct_run(bake);
    indirect_run(bake);
    out->lumps[LUMP_LIGHTING] = encode_lighting(bake);
    return probes_render(bake, entities, out->lumps[LUMP_LIGHTING], &out->lumps[LUMP_CUBEMAPS],
                         err);
}

bool radiance_run(Job *job, const RadianceInput *input, Bytes *out, Error *err)
{
    Kbsp geometry;
    Level level;
    Bake bake = {.job = job, .level = &level};
    if (!read_level(job->arena, input, &geometry, &level, &bake.visibility, err))
        return false;

    if (!input->surfaces.size && input->entities.count)
        do_without_surfaces(job, &input->entities.items[0], &level);

    PairList world = input->entities.count ? input->entities.items[0].pairs : (PairList){0};
    bake.settings = settings_of(job->options, level.dialect, &world);
    const FaceRules *rules = face_rules_of_groups(job->arena, &level, &bake.settings);
    Kbsp lit = {.revision = geometry.revision};
    bool ok = lay_out_lightmaps(&bake, &level, rules, err)
              && occluders_create(job, &level, rules, &bake.occluders, err)
              && light_level(&bake, rules, &input->entities, &lit, err);
    occluders_destroy(&bake.occluders);
    pool_release_results(job->pool);
    if (!ok)
        return false;
    lit.lumps[LUMP_FACES] =
        kbsp_faces_with_lightmaps(job->arena, geometry.lumps[LUMP_FACES], &level);
    *out = kbsp_write(job->arena, &lit);
    return true;
}
