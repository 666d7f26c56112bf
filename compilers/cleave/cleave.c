#include "compilers/cleave/cleave.h"

#include "compilers/cleave/tree/structure.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/source/recipes.h"

enum { STEP_READ = 1, STEP_FLOODED, STEP_PARTITIONED, STEP_WRITTEN };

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
    job_progress(job, STEP_PARTITIONED, STEP_WRITTEN);
    return scene->target->cleave->finish(scene, &space, out, err);
}

/* Whoever brings a map of another game, and names no target, most likely wants it for that game. */
static void note_default_target(Job *job, Dialect dialect)
{
    const TargetRules *chosen = target_rules((Target)job->options->target);
    if (options_given(job->options, "target") || chosen->dialect == dialect)
        return;
    for (Target target = 0; target < TARGET_COUNT; target++) {
        const TargetRules *own = target_rules(target);
        if (own->dialect != dialect)
            continue;
        job_diagnose(
            job, &(Diagnostic){SEVERITY_NOTE, .code = "default_target",
                               .message = arena_printf(job->arena,
                                                       "this map is built for %s, the default; to "
                                                       "play it in its own game, give --target %s",
                                                       chosen->name, own->name),
                               .hint = arena_printf(job->arena, "To keep it so, give --target %s.",
                                                    chosen->name)});
        return;
    }
}

bool cleave_run(Job *job, const CleaveInput *input, CleaveOutput *out, Error *err)
{
    Source source;
    Scene scene = {0};
    *out = (CleaveOutput){0};
    bool ok = source_load(job, input, &source, err);
    if (ok)
        note_default_target(job, source.map.dialect);
    out->authored = source_entities(&source);
    const CleaveTarget *target = target_rules((Target)job->options->target)->cleave;
    if (ok && target->prepare_source)
        target->prepare_source(&source);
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
