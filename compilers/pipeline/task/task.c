#include "compilers/pipeline/task/task.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/level_file.h"
#include "contract/graph.h"
#include "contract/project.h"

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
    return find_input(task, name).data;
}

const char *task_input_name(const Task *task, const char *name)
{
    const char *shown = find_input(task, name).shown;
    return shown ? shown : name;
}

bool task_wants(const Task *task, const char *output)
{
    const char *scoped = in_scope(task, output);
    for (size_t i = 0; task->writes && i < task->writes->count; i++)
        if (text_equal(task->writes->items[i], scoped))
            return true;
    return !task->writes;
}

const TaskFile *task_file_named(TaskFiles files, const char *name)
{
    for (size_t i = 0; i < files.count; i++) {
        const char *dot = strrchr(files.items[i].name, '.');
        if (text_equal(dot ? dot + 1 : files.items[i].name, name))
            return &files.items[i];
    }
    return NULL;
}

bool task_input_is_mapped(const Task *task, const char *name)
{
    return find_input(task, name).path != NULL;
}

bool task_map_inputs(Task *task, MappedFiles *mapped, Error *err)
{
    for (size_t i = 0; task->reads && i < task->reads->count; i++) {
        const char *name = path_below("work", task->reads->items[i]);
        if (name && !find_input(task, name).name)
            return error_set(err, ERROR_SERVER, "invalid_task", "the task lacks its input %s",
                             name);
    }
    for (size_t i = 0; i < task->inputs.count; i++) {
        TaskFile *file = &task->inputs.items[i];
        if (file->path && !mapped_open(mapped, file->path, &file->data, err)) {
            err->kind = err->kind == ERROR_INPUT ? ERROR_SERVER : err->kind; /* a task wrote it */
            return false;
        }
    }
    return true;
}

void task_output(Task *task, const char *name, Bytes data)
{
    if (task_wants(task, name))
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
        TaskFile *file = &task->outputs.items[i];
        const char *path = path_join(task->job.arena, task->out, file->name);
        if (!file->path && !file_write(path, file->data, err))
            return false;
        *file = (TaskFile){file->name, .path = path};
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
    if (!task_wants(task, name))
        return;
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

TextList task_parameter_list(const Task *task, const char *name)
{
    const json_t *array = json_object_get(task->parameters, name);
    TextList list = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            LIST_PUSH(task->job.arena, &list, json_string_value(json_array_get(array, i)));
    return list;
}

Places places_of_lone_map(const Neighbourhood *near, const char *shown)
{
    return (Places){.source = near->home,
                    .content = near->others,
                    .shown_source = near->shown_home,
                    .lone_map = near->path,
                    .shown_map = shown};
}

SearchPaths places_search_paths(Arena *arena, const Places *places, const char *root)
{
    const char *sent = path_join(arena, places->source, PROJECT_SENT_CONTENT);
    SearchPaths paths = {.lone_map = places->lone_map};
    if (*root)
        LIST_PUSH(arena, &paths.folders, path_join(arena, places->source, root));
    LIST_PUSH(arena, &paths.folders, places->source);
    /* On a user's disk it may be a stranger's link. No folder is called "/dev/null". */
    LIST_PUSH(arena, &paths.folders, path_is_link(sent) ? "/dev/null" : sent);
    for (size_t i = 0; i < places->content.count; i++)
        LIST_PUSH(arena, &paths.folders, places->content.items[i]);
    return paths;
}

static SearchPaths declared_paths(const Task *task, const char *root)
{
    Arena *arena = task->job.arena;
    const Places *places = task->places;
    SearchPaths paths = places_search_paths(arena, places, root);
    paths.is_bounded = task->reads != NULL;
    for (size_t i = 0; task->reads && i < task->reads->count; i++) {
        const char *input = task->reads->items[i], *own = path_below("source", input);
        if (own)
            LIST_PUSH(arena, &paths.bounds, path_join(arena, places->source, own));
        /* A plan gives a task both the content set and the operator's, or neither. */
        for (size_t k = 0; text_equal(input, "content/") && k < places->content.count; k++)
            LIST_PUSH(arena, &paths.bounds, places->content.items[k]);
    }
    return paths;
}

SearchPaths task_search_paths(const Task *task)
{
    return declared_paths(task, task_parameter(task, "root"));
}

FileSearch *task_search_source(const Task *task)
{
    return search_open(task->job.arena, declared_paths(task, ""));
}

Content *task_open_content(const Task *task)
{
    Content *content = content_open_paths(task->job.arena, task_search_paths(task));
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
