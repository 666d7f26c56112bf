#include "compilers/pipeline/project/release.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/kerosene/kproj.h"
#include "compilers/pipeline/vault/pack.h"
#include "compilers/pipeline/vault/packing.h"
#include "contract/project.h"

static bool read_project(const Task *task, Kproj *out, Error *err)
{
    Arena *arena = task->job.arena;
    const char *path = task_parameter(task, "project");
    Bytes text = bytes_of_text("");
    if (*path && !file_read(arena, path_join(arena, task->places->source, path), &text, err))
        return false;
    if (!kproj_read(arena,
                    *path ? path : arena_printf(arena, "%s.kproj", task_parameter(task, "name")),
                    text, out, err))
        return false;
    if (!pairs_get(&out->block.pairs, "startmap") && *task_parameter(task, "start"))
        pairs_set(arena, &out->block.pairs, "startmap", task_parameter(task, "start"));
    return true;
}

static bool add_notices(Packing *packing, const char *slug, Error *err)
{
    const Task *task = packing->task;
    Arena *arena = task->job.arena;
    const char *folder = path_join(arena, task->places->source, task_parameter(task, "folder"));
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        if (project_is_notice("", names.items[i]) && path_is_file(path)
            && !packing_add_file(packing, path_join(arena, slug, names.items[i]), path, err))
            return false;
    }
    return true;
}

bool ship_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    const char *slug = vault_slug(arena, task_parameter(task, "name"));
    Kproj project;
    if (!read_project(task, &project, err))
        return false;
    Packing packing = packing_open(task);
    LIST_PUSH(arena, &packing.files,
              (VaultEntry){arena_printf(arena, "%s/%s.kproj", slug, slug),
                           kproj_write_shipped(arena, &project)});
    packing_add_input(&packing, arena_printf(arena, "%s/content/%s.vault", slug, slug), "vault");
    bool ok = add_notices(&packing, slug, err) && packing_write_zip(&packing, "game", err);
    packing_close(&packing);
    return ok;
}
