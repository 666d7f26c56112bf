/* One task, in the folder that the service laid out for it: see docs/tasks.md. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/pipeline/build/plan.h"
#include "compilers/pipeline/stages/stages.h"
#include "contract/console.h"
#include "contract/further_stage.h"
#include "contract/graph.h"

static void list_inputs(Task *task)
{
    Arena *arena = task->job.arena;
    TextList names = folder_names(arena, "in/work");
    for (size_t i = 0; i < names.count; i++)
        LIST_PUSH(arena, &task->inputs,
                  (TaskFile){names.items[i], .path = path_join(arena, "in/work", names.items[i])});
}

/* Returns `out`, or NULL if the description has no such list. */
static const TextList *listed(Arena *arena, const json_t *description, const char *name,
                              TextList *out)
{
    const json_t *array = json_object_get(description, name);
    *out = (TextList){0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            LIST_PUSH(arena, out, json_string_value(json_array_get(array, i)));
    return array ? out : NULL;
}

static TextList further_stages(Arena *arena)
{
    TextList stages = {0};
    Bytes file;
    if (!file_exists(FURTHER_STAGE_FILE)
        || !file_read(arena, FURTHER_STAGE_FILE, &file, &(Error){0}))
        return stages;
    char *rest = arena_text(arena, (const char *)file.data, file.size);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        LIST_PUSH(arena, &stages, line);
    return stages;
}

static bool run_described(const Arguments *arguments, json_t *description, Console *console,
                          Error *err)
{
    Arena *arena = arguments->arena;
    const char *stage = arguments->operands.items[0];
    Options options = arguments->options;
    Places places = {.upload = "in/upload",
                     .source = text_equal(stage, "unpack") ? "out" : "in/source",
                     .shown_source = "",
                     .stages = further_stages(arena)};
    LIST_PUSH(arena, &places.content, "in/content");
    places.shared = "in/shared";
    LIST_PUSH(arena, &places.content, places.shared);
    Task task = {.job = {stage, &options, arena, NULL, console_event, console},
                 .parameters = json_object_get(description, "parameters"),
                 .places = &places,
                 .out = "out"};
    if (json_integer_value(json_object_get(description, "version")) != GRAPH_VERSION)
        return error_set(err, ERROR_SERVER, "invalid_task",
                         "there is no task.json of version %d in this folder", GRAPH_VERSION);
    if (!options_from_json(arena, &options, json_object_get(description, "options"), err))
        return false;

    const Stage *known = text_equal(stage, PLAN_STAGE.name) ? &PLAN_STAGE : stage_named(stage);
    if (!known)
        return error_set(err, ERROR_SERVER, "invalid_task", "there is no stage \"%.60s\"", stage);

    TextList reads, writes;
    task.reads = listed(arena, description, "inputs", &reads);
    task.writes = listed(arena, description, "outputs", &writes);
    list_inputs(&task);
    task.job.pool = pool_create(arena, (unsigned)options.threads);
    bool ok = stage_run(known, &task, err);
    pool_destroy(task.job.pool);
    return ok;
}

static bool run_task(const Arguments *arguments, Error *err)
{
    Console console = {.json = true};
    json_t *description = json_load_file("task.json", 0, NULL);
    bool ok = run_described(arguments, description, &console, err);
    json_decref(description);
    if (ok)
        return true;
    if (!err->reported) {
        json_t *event = event_of_error(arguments->operands.items[0], err);
        console_event(&console, event);
        json_decref(event);
    }
    err->reported = true;
    /* A wrong option is the fault of whoever sent the build. */
    err->kind = err->kind == ERROR_USAGE ? ERROR_INPUT : err->kind;
    return false;
}

const Command TASK_COMMAND = {
    .name = "task",
    .usage = "STAGE",
    .summary = "Run one task of a build's graph, as the service does.",
    .run = run_task,
    .least_operands = 1,
    .most_operands = 1,
    .read_by = READ_BY_TASK,
};
