#include "compilers/pipeline/build/build.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/mapped.h"
#include "compilers/pipeline/build/attempt.h"
#include "compilers/pipeline/build/plan.h"
#include "compilers/pipeline/build/stopwatch.h"
#include "compilers/pipeline/stages/stages.h"
#include "contract/graph.h"
#include "contract/outputs.h"

/* Enough to keep many cores busy, and few enough that progress shows. */
enum { MOST_SIDE_BY_SIDE = 128 };

typedef struct {
    const Build *build;
    Arena *arena;
    Places places;
    Graph graph;
    TaskFiles files;    /* what tasks wrote, where a later one reads it */
    Cache cache;        /* without a folder if there is none */
    json_t *digests;    /* of `files`, for the cache */
    TextList published; /* the artifacts' names */
    json_t *diagnostics;
} Runner;

static void relay(void *context, const json_t *event)
{
    Runner *runner = context;
    if (json_object_get(event, "severity"))
        json_array_append_new(runner->diagnostics, json_deep_copy(event));
    runner->build->job.sink(runner->build->job.sink_context, event);
}

static void announce(Runner *runner, json_t *event)
{
    relay(runner, event);
    json_decref(event);
}

static bool report_failure(Runner *runner, const char *stage, Error *err)
{
    if (!err->reported)
        announce(runner, event_of_error(stage, err));
    err->reported = true;
    return false;
}

static Stopwatch announce_start(Runner *runner, const char *stage, const char *id)
{
    announce(runner, json_pack("{ss ss ss ss}", "type", "stage", "stage", stage, "task", id,
                               "status", "running"));
    return stopwatch_start();
}

static bool publish(Runner *runner, const char *name, const TaskFile *file, Error *err)
{
    const char *folder = runner->build->output;
    if (!folder)
        return true;
    const char *path = path_join(runner->arena, folder, name);
    size_t size = file->data.size;
    if (!(file->path ? mapped_copy_file(file->path, path, &size, err)
                     : file_write(path, file->data, err)))
        return false;
    LIST_PUSH(runner->arena, &runner->published, name);
    announce(runner,
             json_pack("{ss ss sI}", "type", "artifact", "name", name, "size", (json_int_t)size));
    return true;
}

static bool keep_output(Runner *runner, const GraphOutput *output, TaskFile file, Error *err)
{
    Arena *arena = runner->arena;
    if (output->artifact && !publish(runner, output->artifact, &file, err))
        return false;
    if (!output->optional)
        LIST_PUSH(arena, &runner->files,
                  (TaskFile){output->name,
                             {arena_copy(arena, file.data.data, file.data.size, 1), file.data.size},
                             file.path ? arena_printf(arena, "%s", file.path) : NULL});
    return true;
}

/* Of a task that failed, only the optional ones. */
static bool keep_outputs(Runner *runner, const Attempt *attempt, Error *err)
{
    const GraphTask *planned = attempt->planned;
    for (size_t i = 0; i < planned->outputs.count; i++)
        for (size_t j = 0;
             j < attempt->outputs.count && (attempt->ok || planned->outputs.items[i].optional); j++)
            if (text_equal(planned->outputs.items[i].name, attempt->outputs.items[j].name)
                && !keep_output(runner, &planned->outputs.items[i], attempt->outputs.items[j], err))
                return false;
    return true;
}

static Attempt prepare(Runner *runner, const GraphTask *planned)
{
    if (runner->cache.folder)
        cache_prepare(&runner->cache, planned);
    Job job = runner->build->job;
    job.sink = NULL;
    return (Attempt){planned,
                     job,
                     &runner->places,
                     &runner->files,
                     runner->cache.folder ? &runner->cache : NULL,
                     runner->digests};
}

static bool conclude(Runner *runner, Attempt *attempt, Error *err)
{
    const GraphTask *planned = attempt->planned;
    for (size_t i = 0; i < json_array_size(attempt->events); i++)
        relay(runner, json_array_get(attempt->events, i));
    announce(runner, stage_event(planned->stage, planned->id, attempt->ok, attempt->is_cached,
                                 attempt->wall_ms));
    bool ok = keep_outputs(runner, attempt, &attempt->err) && attempt->ok;
    if (attempt->cache) {
        json_object_update(runner->digests, attempt->entry.digests);
        cache_finish(&runner->cache, &attempt->entry);
    }
    json_decref(attempt->events);
    arena_destroy(&attempt->arena);
    if (!ok)
        *err = attempt->err;
    return ok || report_failure(runner, planned->stage, err);
}

static bool run_alone(Runner *runner, const GraphTask *planned, Error *err)
{
    announce_start(runner, planned->stage, planned->id);
    Attempt attempt = prepare(runner, planned);
    attempt.job.sink = relay;
    attempt.job.sink_context = runner;
    attempt_run(&attempt);
    bool ok = conclude(runner, &attempt, err);
    pool_release_results(attempt.job.pool);
    return ok;
}

static void run_one(void *attempts, size_t index, Worker *worker)
{
    (void)worker;
    attempt_run((Attempt *)attempts + index);
}

/* Their events come afterwards, in the plan's order. */
static bool run_side_by_side(Runner *runner, const GraphTask *planned, size_t count, Error *err)
{
    Attempt *attempts = NEW(runner->arena, Attempt, count);
    for (size_t i = 0; i < count; i++) {
        announce_start(runner, planned[i].stage, planned[i].id);
        attempts[i] = prepare(runner, &planned[i]);
    }
    parallel_for(runner->build->job.pool, count, run_one, attempts);
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok = conclude(runner, &attempts[i], err) && ok;
    pool_release_results(runner->build->job.pool);
    return ok;
}

static bool run_tasks(Runner *runner, Error *err)
{
    const GraphTask *next = runner->graph.tasks.items, *end = next + runner->graph.tasks.count;
    bool ok = true;
    for (size_t count; ok && next < end; next += count ? count : 1) {
        for (count = 0; next + count < end && count < MOST_SIDE_BY_SIDE; count++)
            if (next[count].needs.count || !stage_named(next[count].stage)->side_by_side)
                break;
        ok = count ? run_side_by_side(runner, next, count, err) : run_alone(runner, next, err);
    }
    return ok;
}

static bool unpack_and_plan(Runner *runner, Error *err)
{
    Arena arena = arena_like(runner->arena);
    json_t *parameters = json_pack("{so}", "name", event_string(runner->build->name));
    const Job *job = &runner->build->job;
    Task task = {
        {"unpack", job->options, &arena, job->pool, relay, runner}, parameters, &runner->places};
    bool ok = true;
    if (runner->places.upload) {
        Stopwatch watch = announce_start(runner, "unpack", "unpack");
        ok = stage_run(stage_named("unpack"), &task, err);
        announce(runner, stopwatch_event(watch, "unpack", "unpack", ok));
    }
    task.job.stage = "plan";
    json_t *plan = ok ? plan_document(&task, err) : NULL;
    ok = plan && graph_from_json(runner->arena, plan, &runner->graph, err);
    json_decref(plan);
    json_decref(parameters);
    arena_destroy(&arena);
    return ok || report_failure(runner, "plan", err);
}

/* Before any work, so that a refusal costs no time and changes nothing. */
static bool check_artifacts(Runner *runner, Error *err)
{
    const Build *build = runner->build;
    for (size_t i = 0; build->output && i < runner->graph.tasks.count; i++) {
        const GraphTask *planned = &runner->graph.tasks.items[i];
        for (size_t j = 0; j < planned->outputs.count; j++) {
            const char *name = planned->outputs.items[j].artifact;
            if (name && !outputs_check(runner->arena, build->output, name, build->input, err))
                return false;
        }
    }
    return true;
}

/* The maps that were only checked, by the leak files that their tasks could have left. */
static TextList checked_maps(Runner *runner)
{
    TextList names = {0};
    for (size_t i = 0; i < runner->graph.tasks.count; i++) {
        const GraphTask *planned = &runner->graph.tasks.items[i];
        const char *quality = json_string_value(json_object_get(planned->options, "quality"));
        for (size_t j = 0; quality && text_equal(quality, "check") && j < planned->outputs.count;
             j++)
            if (planned->outputs.items[j].artifact)
                LIST_PUSH(
                    runner->arena, &names,
                    text_with_extension(runner->arena, planned->outputs.items[j].artifact, ""));
    }
    return names;
}

static bool settle_outputs(Runner *runner, bool succeeded, Error *err)
{
    const char *target = json_string_value(json_object_get(runner->graph.options, "target"));
    OutputBuild done = {target, runner->published, checked_maps(runner), succeeded,
                        succeeded ? NULL : runner->graph.name};
    OutputNews news;
    bool ok = outputs_settle(runner->arena, runner->build->output, &done, &news, err);
    for (size_t i = 0; i < news.removed.count; i++)
        announce(runner, event_log("output", arena_printf(runner->arena, "removed the outdated %s",
                                                          news.removed.items[i])));
    for (size_t i = 0; i < news.warnings.count; i++)
        announce(runner, event_diagnostic("output", &news.warnings.items[i]));
    return ok || report_failure(runner, "output", err);
}

/* What the task `report` wrote, if the build got so far. */
static bool read_counts(Runner *runner, Bytes *out, Error *err)
{
    *out = (Bytes){0};
    for (size_t i = 0; i < runner->files.count; i++) {
        const TaskFile *file = &runner->files.items[i];
        if (!text_equal(file->name, "report"))
            continue;
        *out = file->data;
        return !file->path || file_read(runner->arena, file->path, out, err);
    }
    return true;
}

static bool run_graph(Runner *runner, Error *err)
{
    const char *cache = runner->build->cache;
    bool ok =
        unpack_and_plan(runner, err)
        && ((check_artifacts(runner, err)
             && (!cache || cache_open(runner->arena, cache, &runner->places, &runner->cache, err)))
            || report_failure(runner, "plan", err))
        && run_tasks(runner, err);
    if (runner->build->output && (ok || runner->published.count))
        ok = settle_outputs(runner, ok, err) && ok;
    Bytes counts;
    if (!read_counts(runner, &counts, err))
        ok = report_failure(runner, "report", err);
    TaskFile report = {.data = graph_report(runner->arena, counts, runner->diagnostics)};
    if (!publish(runner, "report.json", &report, err))
        ok = report_failure(runner, "report", err);
    /* A build of some parts, or one that stopped early, says nothing of what the next will need. */
    const Options *options = runner->build->job.options;
    if (runner->cache.folder)
        cache_close(&runner->cache,
                    ok && !options->only && !options->entry && options->quality != QUALITY_CHECK);
    announce(runner, json_pack("{ss ss}", "type", "state", "state", ok ? "succeeded" : "failed"));
    return ok;
}

/* An empty report replaces the last build's at once. It also marks the folder as one of outputs,
 * which keeps them out of the vault when it lies inside the project. */
static bool open_output(Arena *arena, const Build *build, Error *err)
{
    json_t *none = json_array();
    bool ok = outputs_check(arena, build->output, "report.json", build->input, err)
              && file_make_folders(build->output, err) && outputs_begin(arena, build->output, err)
              && file_write(path_join(arena, build->output, "report.json"),
                            graph_report(arena, (Bytes){0}, none), err);
    json_decref(none);
    return ok;
}

bool build_run(const Build *build, Error *err)
{
    Runner runner = {.build = build, .arena = build->job.arena, .places = build->places};
    if (build->output && !open_output(runner.arena, build, err))
        return false;
    runner.diagnostics = json_array();
    runner.digests = json_object();

    bool ok = run_graph(&runner, err);

    graph_close(&runner.graph);
    json_decref(runner.diagnostics);
    json_decref(runner.digests);
    return ok;
}
