#include "compilers/cleave/targets/quake3.h"

#include "base/text.h"
#include "compilers/cleave/targets/assemble.h"
#include "compilers/cleave/targets/light_inputs.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/portal_file.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/quake3/light_grid.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/source/review.h"
#include "contract/games.h"

/* The world's bounds place the light grid, so they have no margin. */
static void gather_models(IbspBuilder *builder)
{
    const Scene *scene = builder->scene;
    Model *models = builder->level->models.items;
    builder->solids_of_model = NEW(scene->arena, IndexList, builder->level->models.count);
    for (size_t i = 0; i < builder->level->models.count; i++)
        models[i].bounds = box_empty();
    for (uint32_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        Box bounds = builder->patches[i].points ? patch_bounds(builder->patches[i]) : solid->bounds;
        models[solid->model].bounds = box_union(models[solid->model].bounds, bounds);
        LIST_PUSH(scene->arena, &builder->solids_of_model[solid->model], i);
    }
}

static Level build_level(Scene *scene, const Space *space, const Level *from, const Patch *patches,
                         const Portals *portals)
{
    Arena *arena = scene->arena;
    Level level = {.dialect = from->dialect, .cluster_count = from->cluster_count};
    for (size_t i = 0; i < scene->groups.count; i++)
        LIST_PUSH(arena, &level.groups, scene->groups.items[i]);
    IbspBuilder builder = {scene, from, patches, &level, {.index.arena = arena}, {arena}, {arena}};
    size_t reviewed = scene->source->textures.count;
    quake3_add_tree(&builder);
    gather_models(&builder);
    quake3_add_brushes(&builder);
    quake3_draft_solids(&builder);
    quake3_paint_terrain(&builder);
    quake3_draft_models(&builder, 0);
    quake3_draft_decals(&builder);
    quake3_add_fogs(&builder);
    quake3_apply_shaders(&builder, 0);
    quake3_scatter_models(&builder);
    source_review_textures(scene->source, scene->target, reviewed);
    quake3_join_drafts(&builder);
    quake3_add_whole_sides(&builder, space);
    quake3_add_skybox(&builder, portals);
    quake3_find_areas(&builder, portals);
    return level;
}

static bool is_only_for_compilers(const Scene *scene, const char *class_name)
{
    for (const char *const *name = scene->target->dropped_classes; *name; name++)
        if (text_equal_any_case(class_name, *name) && !text_equal(*name, "light"))
            return true;
    return false;
}

/* Qfusion's game switches a light that has a name. */
static bool is_baked_away(const Scene *scene, const Entity *entity)
{
    return text_starts_any_case(entity_class(entity), "light")
           && !key_is_on(keys_of(scene->entities.items), KEY_KEEP_LIGHTS)
           && !key_is_on(keys_in(scene->dialect, scene->entities.items), KEY_LIGHTS_STAY)
           && !(ibsp_layer_count(scene->target->format) > 1
                && key_value(keys_of(entity), KEY_TARGETNAME));
}

/* The game has no use for lights. They go into the .ksurf, with the places that they aim at. */
static EntityList take_out_lights(Scene *scene)
{
    EntityList kept = {0}, taken = {0};
    IndexTable aimed_at = {scene->arena};
    for (size_t i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.items[i];
        const char *target = key_value(keys_in(scene->dialect, entity), KEY_LIGHT_TARGET);
        uint64_t key = target ? bytes_hash(bytes_of_text(target)) : 0;
        uint32_t unused;
        if (!is_baked_away(scene, entity)) {
            if (!is_only_for_compilers(scene, entity_class(entity)))
                LIST_PUSH(scene->arena, &kept, *entity);
            continue;
        }
        LIST_PUSH(scene->arena, &taken,
                  (Entity){stage_pairs(&scene->for_radiance, &entity->pairs,
                                       key_holder_of(entity, false, false))});
        if (target && !index_table_get(&aimed_at, key, &unused))
            index_table_add(&aimed_at, key, 0);
    }
    for (size_t i = 0; i < kept.count; i++) {
        const char *name = key_value(keys_of(&kept.items[i]), KEY_TARGETNAME),
                   *origin = key_value(keys_of(&kept.items[i]), KEY_ORIGIN);
        uint32_t unused;
        if (!name || !origin
            || !index_table_get(&aimed_at, bytes_hash(bytes_of_text(name)), &unused))
            continue;
        Entity place = {0};
        pairs_set(scene->arena, &place.pairs, "classname", "info_null");
        pairs_set(scene->arena, &place.pairs, "targetname", name);
        pairs_set(scene->arena, &place.pairs, "origin", origin);
        LIST_PUSH(scene->arena, &taken, place);
    }
    scene->entities = kept;
    return taken;
}

static void fit_light_grid(Scene *scene, const Level *level)
{
    Entity *world = scene->entities.items;
    Keys keys = keys_of(world);
    Vec3 asked = key_vector(keys, KEY_GRID_SIZE);
    LightGrid grid = light_grid_of(asked, level->models.items[0].bounds);
    bool is_readable =
        key_read_vector(keys, KEY_GRID_SIZE, &asked) || !key_value(keys, KEY_GRID_SIZE);
    if (is_readable && vec3_distance(asked, grid.cell) == 0)
        return;
    pairs_set_vector(scene->arena, &world->pairs, key_name(KEY_GRID_SIZE), grid.cell);
    job_log(scene->job, "gridsize becomes %s, so that the light grid has at most %d points",
            key_value(keys, KEY_GRID_SIZE), LIGHT_GRID_MOST_POINTS);
}

/* The game has no use for WADs, but the package takes its textures from them. Without their
 * author's folders, the list is short enough for the engine's parser. */
static void name_wads(Scene *scene, PairList *world)
{
    TextList names = materials_wads(scene->source->library)->names;
    Buffer list = {.arena = scene->arena};
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&list, "%s;", names.items[i]);
    pairs_remove(world, "_wad");
    pairs_remove(world, "wad");
    if (names.count)
        pairs_set(scene->arena, world, "wad", buffer_string(&list));
}

/* Dæmon reads this record to learn whether there are deluxemaps, and which colours are sRGB. */
static void record_light_flags(Scene *scene, Entity *world)
{
    static const struct {
        const char *flag;
        Key on, off;
        bool follows_srgb;
    } FLAGS[] = {{"-deluxe", KEY_DELUXE, KEY_NO_DELUXE},
                 {"-sRGBtex", KEY_SRGB_TEXTURES, KEY_NO_SRGB_TEXTURES, true},
                 {"-sRGBcolor", KEY_SRGB_COLOURS, KEY_NO_SRGB_COLOURS, true},
                 {"-sRGBlight", KEY_SRGB_LIGHT, KEY_NO_SRGB_LIGHT, true}};
    Keys keys = keys_in(scene->dialect, world);
    const char *line = "-light";
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        if ((key_is_on(keys, FLAGS[i].on) || (FLAGS[i].follows_srgb && key_is_on(keys, KEY_SRGB)))
            && !key_is_on(keys, FLAGS[i].off)
            && !(FLAGS[i].follows_srgb && key_is_on(keys, KEY_NO_SRGB)))
            line = arena_printf(scene->arena, "%s %s", line, FLAGS[i].flag);
    pairs_set(scene->arena, &world->pairs, "_q3map2_cmdline", line);
}

static bool finish(Scene *scene, const Space *space, CleaveOutput *out, Error *err)
{
    Arena *arena = scene->arena;
    quake3_prepare_solids(scene);
    Clusters clusters = clusters_build(arena, space);
    PieceList pieces = quake3_cut_pieces(scene, faces_build(scene, space).drawn);
    Level polygons = assemble_level(scene, space, &clusters, pieces);
    quake3_decimate(scene, &polygons);
    assemble_leaf_faces(scene, &polygons);
    quake3_clip_models(scene);
    Level level =
        build_level(scene, space, &polygons, quake3_find_patches(scene), &clusters.portals);
    quake3_close_antiportals(scene, &clusters.portals);
    level.drawings.lights = take_out_lights(scene);
    name_wads(scene, &scene->entities.items[0].pairs);
    fit_light_grid(scene, &level);
    if (game_rules((GameName)scene->job->options->game)->reads_light_flags)
        record_light_flags(scene, scene->entities.items);

    LevelFile file = {scene->target->format};
    ibsp_store_level(arena, &file, &level);
    LevelFile whole = file;
    level_file_store_entities(arena, &whole, &scene->entities);
    if (!limits_check(scene, level_file_limits(arena, &whole, &level), err))
        return false;
    out->geometry = level_file_write(arena, &file);
    out->portals = portal_file_write(arena, file.format, &clusters.portals, &level);
    for (size_t i = 0; i < scene->source->shadow_corners.count; i++)
        LIST_PUSH(arena, &scene->prop_corners, scene->source->shadow_corners.items[i]);
    light_inputs_add(scene, &level);
    out->surfaces = ksurf_write(arena, &level);
    job_log(scene->job,
            "%zu surfaces, %zu brushes, %zu leaves, %u clusters, %zu portals, %zu models",
            level.faces.count, level.brushes.count, level.leaves.count, level.cluster_count,
            clusters.portals.portals.count, level.models.count);
    return true;
}

const CleaveTarget QUAKE3_CLEAVE_TARGET = {quake3_prepare_source, .finish = finish};
