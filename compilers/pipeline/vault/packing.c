#include "compilers/pipeline/vault/packing.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/pipeline/vault/names.h"
#include "compilers/tools/report/gate.h"
#include "contract/project.h"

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

void packing_add_input(Packing *packing, const char *key, const char *input)
{
    const Task *task = packing->task;
    LIST_PUSH(
        task->job.arena, &packing->files,
        (VaultEntry){key, task_input(task, input), .is_mapped = task_input_is_mapped(task, input)});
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
        PackedLevel level = {.further = json_object_get(json_array_get(array, i), "further")};
        if (json_unpack(json_array_get(array, i), "{ss ss ss}", "slug", &level.slug, "stem",
                        &level.stem, "prefix", &level.prefix)
            == 0)
            LIST_PUSH(task->job.arena, &levels, level);
    }
    return levels;
}

const PackedLevel *packing_new_level_of(Arena *arena, PackedLevels levels, const char *path,
                                        const char *extensions)
{
    const char *dot = strrchr(text_file_name(path), '.');
    if (!dot || !text_starts_any_case(path, "maps/")
        || !strcasestr(extensions, arena_printf(arena, " %s ", dot + 1)))
        return NULL;
    const char *slug =
        vault_level_slug(arena, text_with_extension(arena, path + strlen("maps/"), ""));
    for (size_t i = 0; i < levels.count; i++)
        if (text_equal(vault_level_slug(arena, levels.items[i].slug), slug))
            return &levels.items[i];
    return NULL;
}

/* This looks at what is packed, and not at the project, so that no way into a package is missed. */
bool packing_pass_gates(Packing *packing, Error *err)
{
    Arena *arena = packing->task->job.arena;
    if (!gate_is_wanted(packing->task->job.options))
        return true;
    Gate gate = gate_open(packing->task);
    size_t level_count = packing_levels(packing->task).count;
    for (size_t i = packing->built_files; i < packing->files.count; i++) {
        const VaultEntry *file = &packing->files.items[i];
        if (!project_is_compiled(file->key))
            continue;
        /* Elsewhere it is a model, such as an ammo box, of which no spawn can be asked. */
        bool is_level = text_starts_any_case(file->key, "maps/");
        Arena scratch = arena_like(arena);
        gate_check_compiled(&gate, &scratch, file->key, file->data, is_level);
        arena_destroy(&scratch);
        level_count += is_level;
    }
    if (!level_count)
        gate_check_no_level(&gate);
    return gate_passed(&gate, err);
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
