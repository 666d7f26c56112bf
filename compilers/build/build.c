#include "compilers/build/build.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/graph.h"
#include "base/text.h"
#include "compilers/build/attempt.h"
#include "compilers/build/plan.h"
#include "compilers/build/stages.h"
#include "compilers/build/stopwatch.h"
#include "compilers/formats/mapped.h"

/* Enough to keep many cores busy, and few enough that progress shows. */
enum { MOST_SIDE_BY_SIDE = 128 };

typedef struct {
    const Build *build;
    Arena *arena;
    Places places;
    Graph graph;
    TaskFiles files;   /* what tasks wrote, where a later one reads it */
    Cache cache;       /* without a folder if there is none */
    json_t *digests;   /* of `files`, for the cache */
    json_t *published; /* a set of artifacts' names */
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
    json_object_set_new(runner->published, name, json_true());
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
        ok = task_run(&task, err);
        announce(runner, stopwatch_event(watch, "unpack", "unpack", ok));
    }
    json_t *plan = ok ? plan_document(&task, err) : NULL;
    ok = plan && graph_from_json(runner->arena, plan, &runner->graph, err);
    json_decref(plan);
    json_decref(parameters);
    arena_destroy(&arena);
    return ok || report_failure(runner, "plan", err);
}

static void remove_outdated(Runner *runner)
{
    for (size_t i = 0; i < runner->graph.tasks.count; i++) {
        const GraphTask *planned = &runner->graph.tasks.items[i];
        for (size_t j = 0; j < planned->outputs.count; j++) {
            const char *name = planned->outputs.items[j].artifact;
            if (name && !json_object_get(runner->published, name))
                remove(path_join(runner->arena, runner->build->output, name));
        }
    }
}

static bool run_graph(Runner *runner, Error *err)
{
    const char *cache = runner->build->cache;
    bool ok = unpack_and_plan(runner, err)
              && (!cache || cache_open(runner->arena, cache, &runner->places, &runner->cache, err)
                  || report_failure(runner, "plan", err))
              && run_tasks(runner, err);
    if (runner->build->output && (ok || json_object_size(runner->published)))
        remove_outdated(runner);
    Bytes counts = task_input(&(Task){runner->build->job, .inputs = runner->files}, "report");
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
static bool open_output(Arena *arena, const char *folder, Error *err)
{
    return file_make_folders(folder, err)
           && file_write(path_join(arena, folder, "report.json"),
                         graph_report(arena, (Bytes){0}, NULL), err);
}

bool build_run(const Build *build, Error *err)
{
    Runner runner = {.build = build, .arena = build->job.arena, .places = build->places};
    if (build->output && !open_output(runner.arena, build->output, err))
        return false;
    runner.published = json_object();
    runner.diagnostics = json_array();
    runner.digests = json_object();

    bool ok = run_graph(&runner, err);

    graph_close(&runner.graph);
    json_decref(runner.published);
    json_decref(runner.diagnostics);
    json_decref(runner.digests);
    return ok;
}
