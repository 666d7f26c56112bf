#include "compilers/vault/packing.h"

#include "compilers/formats/pk3.h"

Packing packing_open(Task *task)
{
    return (Packing){task, {task->job.arena}};
}

void packing_close(Packing *packing)
{
    mapped_close(&packing->mapped);
}

bool packing_add_file(Packing *packing, const char *key, const char *path, Error *err)
{
    VaultEntry entry = {key, .is_mapped = true};
    if (!mapped_open(&packing->mapped, path, &entry.data, err))
        return false;
    LIST_PUSH(packing->task->job.arena, &packing->files, entry);
    return true;
}

bool packing_add_input(Packing *packing, const char *key, const char *input, Error *err)
{
    const Task *task = packing->task;
    if (*task_input_path(task, input))
        return packing_add_file(packing, key, task_input_path(task, input), err);
    LIST_PUSH(task->job.arena, &packing->files, (VaultEntry){key, task_input(task, input)});
    return true;
}

bool packing_write_vault(Packing *packing, const char *output, Error *err)
{
    Task *task = packing->task;
    if (task->out)
        return vault_write_file(task->job.arena, &packing->files, task_output_path(task, output),
                                err);
    task_output(task, output, vault_write(task->job.arena, &packing->files));
    return true;
}

bool packing_write_zip(Packing *packing, const char *output, Error *err)
{
    Task *task = packing->task;
    if (task->out)
        return pk3_write_file(&packing->files, task_output_path(task, output), err);
    Bytes zip;
    if (!pk3_write(task->job.arena, &packing->files, &zip, err))
        return false;
    task_output(task, output, zip);
    return true;
}

PackedLevels packing_levels(const Task *task)
{
    const json_t *array = json_object_get(task->parameters, "levels");
    PackedLevels levels = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        PackedLevel level;
        if (json_unpack(json_array_get(array, i), "{ss ss}", "slug", &level.slug, "prefix",
                        &level.prefix)
            == 0)
            LIST_PUSH(task->job.arena, &levels, level);
    }
    return levels;
}

void packing_log(Packing *packing)
{
    PackedLevels levels = packing_levels(packing->task);
    Buffer names = {.arena = packing->task->job.arena};
    for (size_t i = 0; i < levels.count; i++)
        buffer_printf(&names, "%s%s",
                      i                  ? ", "
                      : levels.count > 1 ? "; the maps' names are "
                                         : "; the map's name is ",
                      levels.items[i].slug);
    job_log(&packing->task->job, "%zu files%s", packing->files.count, buffer_string(&names));
}
