#include "compilers/build/task.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/graph.h"
#include "base/project.h"
#include "base/text.h"
#include "compilers/build/map_tasks.h"
#include "compilers/build/plan.h"
#include "compilers/build/unpack.h"
#include "compilers/model/target.h"
#include "compilers/preview/preview_task.h"
#include "compilers/project/bundle.h"
#include "compilers/project/inventory.h"
#include "compilers/project/merge.h"
#include "compilers/project/release.h"
#include "compilers/project/scan.h"
#include "compilers/report/gate.h"
#include "compilers/report/level_tasks.h"
#include "compilers/report/report.h"
#include "compilers/vault/pack.h"
#include "compilers/vault/package.h"

static const Stage STAGES[] = {
    {"unpack", unpack_task, 0},
    {"plan", plan_task, READ_BY_ANY},
    {"cleave", cleave_task, READ_BY_CLEAVE},
    {"model", model_task, 0},
    {"umbra", umbra_task, READ_BY_UMBRA},
    {"resonance", resonance_task, READ_BY_RESONANCE, .rays = true},
    {"radiance", radiance_task, READ_BY_RADIANCE, .rays = true},
    {"link", link_task, 0},
    {"load", load_task, 0},
    {"audit", audit_task, 0},
    {"preview", preview_task, READ_BY_PREVIEW},
    {"report", report_task, READ_BY_REPORT},
    {"gate", gate_task, READ_BY_GATE},
    {"vault", vault_task, READ_BY_VAULT},
    {"package", package_task, 0},
    {"alchemy", bundle_task, 0, .side_by_side = true},
    {"timbre", bundle_task, 0, .side_by_side = true},
    {"forge", bundle_task, 0},
    {"copy", bundle_task, 0, .side_by_side = true},
    {"scan", scan_task, READ_BY_CONVERT},
    {"inventory", inventory_task, 0},
    {"summary", summary_task, 0},
    {"ship", ship_task, 0},
    {"merge", merge_task, 0},
};

const Stage *stage_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(STAGES); i++)
        if (text_equal(STAGES[i].name, name))
            return &STAGES[i];
    return NULL;
}

typedef struct {
    Job outer;
    json_t *findings;
} Listener;

static void note_finding(void *context, const json_t *event)
{
    Listener *listener = context;
    const char *code = json_string_value(json_object_get(event, "code"));
    const char *known = json_string_value(json_object_get(listener->findings, code));
    if (code && (!known || text_equal(known, "note")))
        json_object_set(listener->findings, code, json_object_get(event, "severity"));
    if (listener->outer.sink)
        listener->outer.sink(listener->outer.sink_context, event);
}

bool task_run(Task *task, Error *err)
{
    Job *job = &task->job;
    Listener listener = {*job, json_object()};
    job->sink = note_finding;
    job->sink_context = &listener;

    const Stage *stage = stage_named(job->stage);
    bool ok = stage ? stage->run(task, err)
                    : error_set(err, ERROR_SERVER, "invalid_task", "there is no stage \"%.60s\"",
                                job->stage);
    if (!ok && !err->reported) {
        json_t *event = event_of_error(job->stage, err);
        note_finding(&listener, event);
        json_decref(event);
        err->reported = true;
    }
    if (ok && json_is_true(json_object_get(task->parameters, "findings")))
        task_output_json(task, arena_printf(job->arena, "%s.findings", job->stage),
                         json_pack("{si sO}", "version", 1, "codes", listener.findings));
    json_decref(listener.findings);
    *job = listener.outer;
    return ok;
}

static const char *in_scope(const Task *task, const char *name)
{
    const char *scope = task_parameter(task, "scope");
    return *scope ? arena_printf(task->job.arena, "%s.%s", scope, name) : name;
}

static TaskFile find_input(const Task *task, const char *name)
{
    const char *scoped = in_scope(task, name);
    for (const TaskFile *file = task->inputs.items;
         file && file < task->inputs.items + task->inputs.count; file++)
        if (text_equal(file->name, scoped) || text_equal(file->name, name))
            return *file;
    return (TaskFile){0};
}

Bytes task_input(const Task *task, const char *name)
{
    TaskFile file = find_input(task, name);
    Error problem;
    if (file.path && !file_read(task->job.arena, file.path, &file.data, &problem))
        return (Bytes){0}; /* which its reader refuses */
    return file.data;
}

const char *task_input_path(const Task *task, const char *name)
{
    const char *path = find_input(task, name).path;
    return path ? path : "";
}

void task_output(Task *task, const char *name, Bytes data)
{
    LIST_PUSH(task->job.arena, &task->outputs, (TaskFile){in_scope(task, name), data});
}

const char *task_output_path(Task *task, const char *name)
{
    const char *scoped = in_scope(task, name),
               *path = path_join(task->job.arena, task->out, scoped);
    LIST_PUSH(task->job.arena, &task->outputs, (TaskFile){scoped, .path = path});
    return path;
}

bool task_write_outputs(Task *task, Error *err)
{
    for (size_t i = 0; i < task->outputs.count; i++) {
        const TaskFile *file = &task->outputs.items[i];
        if (!file->path
            && !file_write(path_join(task->job.arena, task->out, file->name), file->data, err))
            return false;
    }
    return true;
}

void task_output_json(Task *task, const char *name, json_t *document)
{
    task_output(task, name, graph_json_text(task->job.arena, document));
    json_decref(document);
}

json_t *task_input_json(const Task *task, const char *name)
{
    Bytes text = task_input(task, name);
    return json_loadb((const char *)text.data, text.size, 0, NULL);
}

void task_output_entities(Task *task, const char *name, const EntityList *entities)
{
    LevelFile file = {target_rules((Target)task->job.options->target)->format};
    level_file_store_entities(task->job.arena, &file, entities);
    task_output(task, name, level_file_write(task->job.arena, &file));
}

bool task_input_entities(const Task *task, const char *name, EntityList *out, Error *err)
{
    LevelFile file;
    return level_file_open(task_input(task, name), &file, err)
           && level_file_read_entities(task->job.arena, &file, out, err);
}

const char *task_parameter(const Task *task, const char *name)
{
    const char *value = json_string_value(json_object_get(task->parameters, name));
    return value ? value : "";
}

TextList task_content_folders(const Task *task)
{
    Arena *arena = task->job.arena;
    const Places *places = task->places;
    const char *root = task_parameter(task, "root");
    TextList folders = {0};
    if (*root)
        LIST_PUSH(arena, &folders, path_join(arena, places->source, root));
    LIST_PUSH(arena, &folders, places->source);
    LIST_PUSH(arena, &folders, path_join(arena, places->source, PROJECT_SENT_CONTENT));
    for (size_t i = 0; i < places->content.count; i++)
        LIST_PUSH(arena, &folders, places->content.items[i]);
    return folders;
}

Content *task_open_content(const Task *task)
{
    TextList folders = task_content_folders(task);
    Content *content = content_open(task->job.arena, folders.items, folders.count);
    Bytes own = task_input(task, "content");
    content_put_first(content, own.size ? own : task_input(task, "listing"));
    return content;
}

const char *task_shown_path(const Task *task, const char *path)
{
    return path_join(task->job.arena, task->places->shown_source, path);
}
