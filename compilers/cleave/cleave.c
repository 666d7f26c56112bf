#include "compilers/cleave/cleave.h"

#include "compilers/cleave/targets/assemble.h"
#include "compilers/cleave/targets/quake3.h"
#include "compilers/cleave/targets/quake_level.h"
#include "compilers/cleave/tree/structure.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/kprt.h"
#include "compilers/formats/ksurf.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/source/recipes.h"

enum { STEP_READ = 1, STEP_FLOODED, STEP_PARTITIONED, STEP_FACED, STEP_WRITTEN };

static bool write_kerosene_level(Scene *scene, const Space *space, CleaveOutput *out, Error *err)
{
    Job *job = scene->job;
    Clusters clusters = clusters_build(scene->arena, space);
    job_progress(job, STEP_PARTITIONED, STEP_WRITTEN);
    Faces faces = faces_build(scene, space);
    Level level = assemble_level(scene, space, &clusters, faces.drawn);
    job_progress(job, STEP_FACED, STEP_WRITTEN);
    LevelFile kbsp;
    if (!findings_passed(&scene->source->findings, err)
        || !kbsp_store_level(scene->arena, &level, &kbsp, err))
        return false;
    out->geometry = level_file_write(job->arena, &kbsp);
    out->portals = kprt_write(job->arena, &clusters.portals);
    out->surfaces = ksurf_write(job->arena, &level);
    out->walkmap = kwalk_write(job->arena, faces.walkable.items, faces.walkable.count);
    job_log(job, "%zu faces, %zu leaves, %u clusters, %zu portals, %zu models, %zu walkable faces",
            level.faces.count, level.leaves.count, level.cluster_count,
            clusters.portals.portals.count, level.models.count, faces.walkable.count);
    return true;
}

static bool compile(Scene *scene, CleaveOutput *out, Error *err)
{
    Job *job = scene->job;
    job_log(job, "%zu brushes and %zu entities, in the %s dialect", scene->solids.count,
            scene->entities.count, dialect_name(scene->dialect));
    job_progress(job, STEP_READ, STEP_WRITTEN);
    Structure structure;
    bool ok = structure_flood(scene, &structure, err);
    out->leak = structure.leak;
    if (!ok || job->options->quality == QUALITY_CHECK) {
        structure_destroy(&structure);
        return ok;
    }
    job_progress(job, STEP_FLOODED, STEP_WRITTEN);
    Space space = structure_refine(scene, &structure);
    structure_destroy(&structure);
    if (scene->target->family == FAMILY_QUAKE)
        return quake_level_make(scene, &space, out, err);
    if (scene->target->family == FAMILY_QUAKE3)
        return quake3_write(scene, &space, out, err);
    return write_kerosene_level(scene, &space, out, err);
}

bool cleave_run(Job *job, const CleaveInput *input, CleaveOutput *out, Error *err)
{
    Source source;
    Scene scene = {0};
    *out = (CleaveOutput){0};
    bool ok = source_load(job, input, &source, err);
    out->authored = source_entities(&source);
    if (ok && target_rules((Target)job->options->target)->family == FAMILY_QUAKE3)
        quake3_prepare_source(&source);
    ok = ok && scene_build(job, &source, input->content, &scene, err) && compile(&scene, out, err);
    if (ok)
        job_progress(job, STEP_WRITTEN, STEP_WRITTEN);
    else
        findings_send_error(&source.findings, err);
    findings_finish(&source.findings);
    out->entities = scene.entities;
    out->recipes = recipes_report(job->arena, &source);
    out->dialect = source.map.dialect;
    out->missing_materials = scene.missing_materials;
    if (source.library)
        out->missing_wads = materials_wads(source.library)->missing;
    pool_release_results(job->pool);
    return ok;
}
