#include "compilers/tools/report/level_tasks.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/tools/inspect/audit.h"
#include "compilers/tools/inspect/needs.h"

static json_t *missing_of(Task *task, const Compiled *compiled)
{
    Content *content = task_open_content(task);
    NeedList needs = needs_of_level(task->job.arena, content, compiled);
    json_t *materials = json_array(), *wads = json_array();
    for (size_t i = 0; i < needs.count; i++) {
        const Need *need = &needs.items[i];
        /* The report looks for models and sounds itself. */
        if (!need->path && !text_equal(need->kind, "model") && !text_equal(need->kind, "sound"))
            json_array_append_new(text_equal(need->kind, "wad") ? wads : materials,
                                  event_string(need->name));
    }
    content_close(content);
    return json_pack("{si so so}", "version", 1, "materials", materials, "wads", wads);
}

static void warn_of_limits(Job *job, const Compiled *compiled)
{
    LimitList limits = level_file_limits(job->arena, &compiled->file, &compiled->level);
    for (const Limit *limit = limits.items; limit < limits.items + limits.count; limit++) {
        size_t most = limit->original ? limit->original : limit->most;
        if (limit->used > most)
            job_warn(job, "engine_limit", NULL,
                     "Simplify the map, or ask its players for a newer engine.",
                     "the level has %zu %s, and its game's original engine holds %zu", limit->used,
                     limit->name, most);
    }
}

bool load_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    const Places *places = task->places;
    const char *map = task_parameter(task, "map");
    Bytes bytes;
    Compiled compiled;
    if (!file_read(arena, path_join(arena, places->source, map), &bytes, err))
        return false;
    if (!compiled_read(arena, bytes, &compiled, err))
        return error_locate(err, places->shown_map ? places->shown_map : task_shown_path(task, map),
                            0, 0);
    compiled.name = text_with_extension(arena, text_file_name(map), "");
    warn_of_limits(&task->job, &compiled);
    task_output(task, "level", bytes);
    task_output(task, "entities", level_file_write_part(arena, &compiled.file, PART_ENTITIES));
    task_output_json(task, "missing", missing_of(task, &compiled));
    return true;
}

bool audit_task(Task *task, Error *err)
{
    Compiled compiled;
    if (!compiled_read(task->job.arena, task_input(task, "level"), &compiled, err))
        return false;
    task_output_json(task, "audit", audit_document(task->job.arena, &compiled));
    return true;
}
