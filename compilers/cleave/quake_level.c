#include "compilers/cleave/quake_level.h"

#include "compilers/cleave/compact.h"
#include "compilers/cleave/extents.h"
#include "compilers/cleave/hulls.h"
#include "compilers/cleave/limits.h"
#include "compilers/cleave/quake_textures.h"
#include "compilers/cleave/quake_tree.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/prt_write.h"
#include "compilers/formats/quake_bsp_store.h"
#include "compilers/formats/quake_limits.h"

/* The clip hulls share nothing with the rest but what both only read, so they are made beside it,
 * and fill the time that it spends on one thread. */
enum { WORK_ON_SIGHT, WORK_ON_HULLS, WORK_COUNT };

typedef struct {
    Scene *scene;
    const Space *space;
    CleaveOutput *out;
    Level level;
    const Hulls *hulls;
} Maker;

static void make_what_is_seen(Maker *maker)
{
    Scene *scene = maker->scene;
    Level *level = &maker->level;
    Clusters clusters = clusters_build(scene->arena, maker->space);
    const Layout *layouts =
        layouts_build(scene, maker->space, faces_build(scene, maker->space).drawn);
    quake_tree_assemble(scene, layouts, &clusters, level);
    compact_level(scene, level);
    extents_settle(scene->arena, level);
    quake_textures_embed(scene, level);
    maker->out->portals = prt_write(scene->job->arena, &clusters.portals, level);
    maker->out->surfaces = ksurf_write(scene->job->arena, level);
}

static void work(void *context, size_t index, Worker *worker)
{
    Maker *maker = context;
    if (index == WORK_ON_SIGHT)
        make_what_is_seen(maker);
    else
        maker->hulls = hulls_build(maker->scene, maker->space, worker->results);
}

bool quake_level_make(Scene *scene, const Space *space, CleaveOutput *out, Error *err)
{
    Job *job = scene->job;
    Maker maker = {scene, space, out, {.dialect = scene->dialect}};
    Level *level = &maker.level;
    parallel_for(job->pool, WORK_COUNT, work, &maker);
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
