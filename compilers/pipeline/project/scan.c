#include "compilers/pipeline/project/scan.h"

#include "base/folder.h"
#include "compilers/pipeline/project/references.h"

bool scan_task(Task *task, Error *err)
{
    SourceInput input;
    if (!task_map_input(task, &input, err))
        return false;
    Job quiet = task->job;
    quiet.sink = NULL;
    Source source;
    Error unused;
    Map nothing = map_empty(quiet.arena);
    const Map *map = source_load(&quiet, &input, &source, &unused) ? &source.map : &nothing;
    const char *path = task_parameter(task, "map"),
               *in_root = path_below(task_parameter(task, "root"), path);
    task_output_json(task, "wants", references_of_map(quiet.arena, in_root ? in_root : path, map));
    content_close(input.content);
    return true;
}
