#include "compilers/tools/preview/preview_task.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/image/png.h"
#include "compilers/tools/preview/draft.h"
#include "contract/project.h"

static bool give_picture(Task *task, Preview *preview, const char *name, bool is_overview,
                         Error *err)
{
    PictureRequest shot = {{PREVIEW_WIDTH, PREVIEW_HEIGHT}, MODE_LIT, is_overview};
    Bytes png;
    if (!png_encode(task->job.arena, preview_draw(preview, shot), &png, err))
        return false;
    task_output(task, name, png);
    return true;
}

static bool give_previews(Task *task, Job *job, const PreviewInput *input, Error *err)
{
    Bytes glb;
    Preview *preview = preview_open(job, input, err);
    if (!preview || !preview_export(preview, &glb, err))
        return false;
    bool leaks = input->leak.size;
    task_output(task, leaks ? "leak_model" : "model", glb);
    return give_picture(task, preview, leaks ? "leak_view" : "view", false, err)
           && give_picture(task, preview, leaks ? "leak_overview" : "overview", true, err);
}

/* An uploaded level may have come with its colours. */
static bool read_colours(Task *task, Bytes *out, Error *err)
{
    Arena *arena = task->job.arena;
    const char *map = task_parameter(task, "map");
    const char *lit =
        project_is_compiled(map)
            ? search_file(task_search_source(task), text_with_extension(arena, map, ".lit")).local
            : NULL;
    *out = task_input(task, "colours");
    return !lit || file_read(arena, lit, out, err);
}

bool preview_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    PreviewInput input = {
        task_input(task, "level"), content_open_paths(arena, task_search_paths(task)),
        text_with_extension(arena, text_file_name(task_parameter(task, "map")), ""),
        task_input(task, "surfaces"),
        .beside = {task_input(task, "portals"), task_input(task, "walkmap")}};
    /* A project's textures are compiled only into its vault. */
    content_put_first(input.content, task_input(task, "vault"));
    bool ok = read_colours(task, &input.lit, err) && give_previews(task, &task->job, &input, err);
    content_close(input.content);
    return ok;
}

void preview_task_of_leak(Task *task, const CleaveInput *source)
{
    Job silent = task->job;
    silent.sink = NULL;
    PreviewInput input;
    Error problem = {0};
    if (!draft_of_source(&silent, source, &input, &problem)
        || !give_previews(task, &silent, &input, &problem))
        job_log(&task->job, "there is no picture of the leak: %s", problem.message);
}
