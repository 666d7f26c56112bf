#include "compilers/task/task.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/graph.h"
#include "base/project.h"
#include "base/text.h"
#include "compilers/formats/level_file.h"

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

bool task_map_input(const Task *task, SourceInput *out, Error *err)
{
    Arena *arena = task->job.arena;
    const Places *places = task->places;
    const char *map = task_parameter(task, "map");
    const char *in_root = path_below(task_parameter(task, "root"), map);
    *out = (SourceInput){.name = places->shown_map ? places->shown_map : task_shown_path(task, map),
                         .folder = path_folder(arena, in_root ? in_root : map)};
    if (!file_read(arena, path_join(arena, places->source, map), &out->source, err))
        return false;
    out->content = task_open_content(task);
    return true;
}
