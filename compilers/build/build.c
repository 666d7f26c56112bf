#include "compilers/build/build.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/graph.h"
#include "base/text.h"
#include "compilers/build/plan.h"
#include "compilers/build/stopwatch.h"

typedef struct {
    const Build *build;
    Arena *arena;
    Places places;
    Graph graph;
    TaskFiles files;   /* what tasks wrote, where a later one reads it */
    json_t *published; /* a set of artifacts' names */
    json_t *diagnostics;
    Bytes report;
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

static Task new_task(Runner *runner, const char *stage, Arena *arena, const Options *options,
                     const json_t *parameters)
{
    return (Task){.job = {stage, options, arena, runner->build->job.pool, relay, runner},
                  .parameters = parameters,
                  .places = &runner->places};
}

static bool publish(Runner *runner, const char *name, Bytes data, Error *err)
{
    const char *folder = runner->build->output;
    if (!folder)
        return true;
    if (!file_write(path_join(runner->arena, folder, name), data, err))
        return false;
    json_object_set_new(runner->published, name, json_true());
    announce(runner, json_pack("{ss ss sI}", "type", "artifact", "name", name, "size",
                               (json_int_t)data.size));
    return true;
}

static bool reads(const GraphTask *planned, const char *name)
{
    for (size_t i = 0; i < planned->inputs.count; i++) {
        const char *input = path_below("work", planned->inputs.items[i]);
        if (input && text_equal(input, name))
            return true;
    }
    return false;
}

static bool is_read(const Graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->tasks.count; i++)
        if (reads(&graph->tasks.items[i], name))
            return true;
    return false;
}

static bool keep_output(Runner *runner, const GraphOutput *output, Bytes data, Error *err)
{
    bool is_report = text_equal(output->name, "report");
    if (is_report || is_read(&runner->graph, output->name)) {
        Bytes copy = {arena_copy(runner->arena, data.data, data.size, 1), data.size};
        LIST_PUSH(runner->arena, &runner->files, (TaskFile){output->name, copy});
        runner->report = is_report ? copy : runner->report;
    }
    return !output->artifact || publish(runner, output->artifact, data, err);
}

static bool keep_outputs(Runner *runner, const GraphTask *planned, const TaskFiles *written,
                         Error *err)
{
    for (size_t i = 0; i < planned->outputs.count; i++)
        for (size_t j = 0; j < written->count; j++)
            if (text_equal(planned->outputs.items[i].name, written->items[j].name)
                && !keep_output(runner, &planned->outputs.items[i], written->items[j].data, err))
                return false;
    return true;
}

/* A task sees only the options and files that the plan gives it, as it does in the service. */
static bool run_planned(Runner *runner, const GraphTask *planned, Error *err)
{
    Stopwatch watch = announce_start(runner, planned->stage, planned->id);
    Arena arena = arena_like(runner->arena);
    Options options = options_defaults();
    options.threads = runner->build->job.options->threads;
    Task task = new_task(runner, planned->stage, &arena, &options, planned->parameters);
    for (size_t i = 0; i < runner->files.count; i++)
        if (reads(planned, runner->files.items[i].name))
            LIST_PUSH(&arena, &task.inputs, runner->files.items[i]);

    bool ok = options_from_json(&arena, &options, planned->options, err) && task_run(&task, err);
    announce(runner, stopwatch_event(watch, planned->stage, planned->id, ok));
    ok = keep_outputs(runner, planned, &task.outputs, err) && ok;
    pool_release_results(task.job.pool);
    arena_destroy(&arena);
    return ok || report_failure(runner, planned->stage, err);
}

static bool unpack_and_plan(Runner *runner, Error *err)
{
    Arena arena = arena_like(runner->arena);
    json_t *parameters = json_pack("{so}", "name", event_string(runner->build->name));
    Task task = new_task(runner, "unpack", &arena, runner->build->job.options, parameters);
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
    bool ok = unpack_and_plan(runner, err);
    for (size_t i = 0; ok && i < runner->graph.tasks.count; i++)
        ok = run_planned(runner, &runner->graph.tasks.items[i], err);
    if (runner->build->output && (ok || json_object_size(runner->published)))
        remove_outdated(runner);
    Bytes report = graph_report(runner->arena, runner->report, runner->diagnostics);
    if (!publish(runner, "report.json", report, err))
        ok = report_failure(runner, "report", err);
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

    bool ok = run_graph(&runner, err);

    graph_close(&runner.graph);
    json_decref(runner.published);
    json_decref(runner.diagnostics);
    return ok;
}
