#include "compilers/cleave/targets/quake.h"

#include "compilers/cleave/collision/hulls.h"
#include "compilers/cleave/targets/compact.h"
#include "compilers/cleave/targets/extents.h"
#include "compilers/cleave/targets/light_inputs.h"
#include "compilers/cleave/targets/quake_textures.h"
#include "compilers/cleave/targets/quake_tree.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/portal_file.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/quake/quake_bsp_store.h"
#include "compilers/input/level/placed_level.h"

/* Half-Life stops if it cannot open every WAD that a level names, so it names only what it needs,
 * and without its author's folders. */
static void name_wads(Scene *scene, Entity *world)
{
    const WadSet *wads = materials_wads(scene->source->library);
    const bool *is_named = quake_textures_needed_wads(scene);
    Buffer list = {.arena = scene->arena};
    for (size_t i = 0; i < wads->names.count; i++)
        if (is_named[i])
            buffer_printf(&list, "%s;", wads->names.items[i]);
    for (size_t i = 0; i < wads->missing.count && is_named[wads->names.count]; i++)
        buffer_printf(&list, "%s;", wads->missing.items[i]);
    if (quake_textures_are_external(scene))
        pairs_set(scene->arena, &world->pairs, "wad", buffer_string(&list));
    else
        pairs_remove(&world->pairs, "wad");
}

/* Quake's engines have no use for the list, but a long one overflows their parsers. */
static void drop_long_wad_list(Entity *world)
{
    const char *list = key_value(keys_of(world), KEY_WADS);
    if (list && strlen(list) >= CLASSIC_WORD_BYTES)
        pairs_remove(&world->pairs, "wad");
}

static void adapt_world(Scene *scene, Entity *world)
{
    if (scene->target->may_leave_textures_out)
        name_wads(scene, world);
    else
        drop_long_wad_list(world);
}

/* Editors write 6.1e-17 for 0, which is enough to tip a corner over a luxel line. */
static double snapped(double value, double epsilon)
{
    double eighths = round(value * 8) / 8;
    return fabs(value - eighths) < epsilon ? eighths : value;
}

/* There the texture may have another size, and luxels follow its texels. */
static void fit_mapping(const Scene *scene, Mapping *mapping)
{
    const Material *material = &scene->source->textures.items[mapping->material].material;
    uint32_t size[2], own[2] = {material->width, material->height};
    quake_texture_size(scene, mapping->material, size);
    for (int row = 0; row < 2; row++) {
        double shrink = (double)size[row] / own[row], to_luxels = 1.0 / QUAKE_LUXEL_TEXELS;
        Projection *texture = &mapping->texture[row];
        for (int axis = 0; axis < 3; axis++)
            texture->axis.at[axis] = snapped(texture->axis.at[axis] * shrink, 2e-6);
        *texture = projection_in_floats(texture->axis, snapped(texture->offset * shrink, 2e-3));
        mapping->lightmap[row] =
            (Projection){vec3_scale(texture->axis, to_luxels), texture->offset * to_luxels};
    }
}

/* Of two steps that run side by side, only the first may take from the scene's arena. */
typedef struct {
    Scene *scene;
    const Space *space;
    CleaveOutput *out;
    Clusters clusters;
    const Layout *layouts;
    Level level;
    const Hulls *hulls;
    Bytes portals;
} QuakeBuild;

static void lay_out_faces(void *context, Worker *worker)
{
    QuakeBuild *build = context;
    (void)worker;
    build->layouts =
        layouts_build(build->scene, build->space, faces_build(build->scene, build->space).drawn);
}

static void join_clusters(void *context, Worker *worker)
{
    QuakeBuild *build = context;
    build->clusters = clusters_build(worker->results, build->space);
}

static void finish_surfaces(void *context, Worker *worker)
{
    QuakeBuild *build = context;
    (void)worker;
    compact_level(build->scene, &build->level);
    extents_settle(build->scene->job, &build->level);
    quake_textures_embed(build->scene, &build->level);
    light_inputs_add_undrawn_sides(build->scene, build->space);
    light_inputs_add(build->scene, &build->level);
    build->out->surfaces = ksurf_write(build->scene->arena, &build->level);
}

static void write_portals(void *context, Worker *worker)
{
    QuakeBuild *build = context;
    build->portals = portal_file_write(worker->results, build->scene->target->format,
                                       &build->clusters.portals, &build->level);
}

static void state_bounds(const Scene *scene, Level *level)
{
    for (size_t i = scene->entities.count; i--;) {
        const Entity *entity = &scene->entities.items[i];
        double at[6];
        if (!entity_model(entity) || entity_model(entity) >= level->models.count
            || key_numbers(keys_in(scene->dialect, entity), KEY_STATED_BOUNDS, at, 6) != 6)
            continue;
        Vec3 origin = key_vector(keys_of(entity), KEY_ORIGIN);
        Box bounds = box_with_point(box_empty(), vec3_sub(vec3(at[0], at[1], at[2]), origin));
        bounds = box_with_point(bounds, vec3_sub(vec3(at[3], at[4], at[5]), origin));
        if (vec3_length(bounds.mins) + vec3_length(bounds.maxs) < FURTHEST_PROP_CORNER)
            level->models.items[entity_model(entity)].bounds = bounds;
    }
}

static void make_what_is_seen(void *context, Worker *worker)
{
    QuakeBuild *build = context;
    Scene *scene = build->scene;
    (void)worker;
    parallel_pair(scene->job->pool, lay_out_faces, join_clusters, build);
    quake_tree_assemble(scene, build->layouts, &build->clusters, &build->level);
    state_bounds(scene, &build->level);
    parallel_pair(scene->job->pool, finish_surfaces, write_portals, build);
    build->out->portals = (Bytes){
        arena_copy(scene->arena, build->portals.data, build->portals.size, 1), build->portals.size};
}

/* The hulls fill the time that the rest spends on one thread. */
static void make_hulls(void *context, Worker *worker)
{
    QuakeBuild *build = context;
    build->hulls = hulls_build(build->scene, build->space, worker->results);
}

static bool finish(Scene *scene, const Space *space, CleaveOutput *out, Error *err)
{
    Job *job = scene->job;
    QuakeBuild build = {scene, space, out, .level.dialect = scene->dialect};
    Level *level = &build.level;
    parallel_pair(job->pool, make_what_is_seen, make_hulls, &build);
    hulls_add_to_level(build.hulls, scene, level);
    if (!findings_passed(&scene->source->findings, err))
        return false;
    LevelFile file = quake_store_level(job->arena, level, scene->target->format);
    if (!limits_check(scene, level_file_limits(job->arena, &file, level), err))
        return false;
    out->geometry = level_file_write(job->arena, &file);
    job_log(job, "%zu faces, %zu leaves, %u clusters, %zu clip nodes, %zu models, %zu textures",
            level->faces.count, level->leaves.count, level->cluster_count, level->clip_nodes.count,
            level->models.count, level->materials.count);
    return true;
}

const CleaveTarget QUAKE_CLEAVE_TARGET = {NULL, adapt_world, fit_mapping, finish};
