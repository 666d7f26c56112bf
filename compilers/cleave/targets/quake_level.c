#include "compilers/cleave/targets/quake_level.h"

#include "compilers/cleave/collision/hulls.h"
#include "compilers/cleave/targets/compact.h"
#include "compilers/cleave/targets/extents.h"
#include "compilers/cleave/targets/limits.h"
#include "compilers/cleave/targets/quake_textures.h"
#include "compilers/cleave/targets/quake_tree.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/prt_write.h"
#include "compilers/formats/quake/quake_bsp_store.h"
#include "compilers/formats/quake/quake_limits.h"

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
} Maker;

static void lay_out_faces(void *context, Worker *worker)
{
    Maker *maker = context;
    (void)worker;
    maker->layouts =
        layouts_build(maker->scene, maker->space, faces_build(maker->scene, maker->space).drawn);
}

static void join_clusters(void *context, Worker *worker)
{
    Maker *maker = context;
    maker->clusters = clusters_build(worker->results, maker->space);
}

static void finish_surfaces(void *context, Worker *worker)
{
    Maker *maker = context;
    (void)worker;
    compact_level(maker->scene, &maker->level);
    extents_settle(maker->scene->job, &maker->level);
    quake_textures_embed(maker->scene, &maker->level);
    maker->out->surfaces = ksurf_write(maker->scene->arena, &maker->level);
}

static void write_portals(void *context, Worker *worker)
{
    Maker *maker = context;
    maker->portals = prt_write(worker->results, &maker->clusters.portals, &maker->level);
}

static void make_what_is_seen(void *context, Worker *worker)
{
    Maker *maker = context;
    Scene *scene = maker->scene;
    (void)worker;
    parallel_pair(scene->job->pool, lay_out_faces, join_clusters, maker);
    quake_tree_assemble(scene, maker->layouts, &maker->clusters, &maker->level);
    parallel_pair(scene->job->pool, finish_surfaces, write_portals, maker);
    maker->out->portals = (Bytes){
        arena_copy(scene->arena, maker->portals.data, maker->portals.size, 1), maker->portals.size};
}

/* The hulls fill the time that the rest spends on one thread. */
static void make_hulls(void *context, Worker *worker)
{
    Maker *maker = context;
    maker->hulls = hulls_build(maker->scene, maker->space, worker->results);
}

bool quake_level_make(Scene *scene, const Space *space, CleaveOutput *out, Error *err)
{
    Job *job = scene->job;
    Maker maker = {scene, space, out, .level.dialect = scene->dialect};
    Level *level = &maker.level;
    parallel_pair(job->pool, make_what_is_seen, make_hulls, &maker);
    hulls_add_to_level(maker.hulls, scene, level);
    if (!findings_passed(&scene->source->findings, err))
        return false;
    LevelFile file = quake_store_level(job->arena, level, scene->target->format);
    if (!limits_check(scene, quake_limits(job->arena, &file, level), err))
        return false;
    out->geometry = level_file_write(job->arena, &file);
    job_log(job, "%zu faces, %zu leaves, %u clusters, %zu clip nodes, %zu models, %zu textures",
            level->faces.count, level->leaves.count, level->cluster_count, level->clip_nodes.count,
            level->models.count, level->materials.count);
    return true;
}
