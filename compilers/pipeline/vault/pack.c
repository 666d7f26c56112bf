#include "compilers/pipeline/vault/pack.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/pipeline/vault/left_out.h"
#include "compilers/pipeline/vault/packing.h"

/* `owners` maps each key to the path that has it. */
static bool add_file(Arena *arena, Vault *vault, json_t *owners, const char *folder,
                     const char *path, Error *err)
{
    VaultEntry entry = {.key = vault_key_in_any_script(arena, path)};
    if (!entry.key)
        return error_set(err, ERROR_INPUT, "unpackable_name",
                         "a vault cannot hold \"%.200s\": its name has a colon or is not UTF-8",
                         path);
    const json_t *owner = json_object_get(owners, entry.key);
    if (owner)
        return error_set(err, ERROR_INPUT, "unpackable_name",
                         "\"%.200s\" and \"%.200s\" differ only in case, which a vault ignores",
                         json_string_value(owner), path);
    json_object_set_new(owners, entry.key, json_string(path));
    if (!file_read(arena, path_join(arena, folder, path), &entry.data, err))
        return false;
    LIST_PUSH(arena, vault, entry);
    return true;
}

bool vault_add_files(Arena *arena, Vault *vault, const char *folder, TextList paths, Error *err)
{
    json_t *owners = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_file(arena, vault, owners, folder, paths.items[i], err);
    json_decref(owners);
    return ok;
}

static void add_level_file(Packing *packing, PackedLevel level, const char *input,
                           const char *extension)
{
    Arena *arena = packing->task->job.arena;
    packing_add_input(packing, arena_printf(arena, "maps/%s%s", level.slug, extension),
                      arena_printf(arena, "%s%s", level.prefix, input));
    VaultEntry *added = &packing->files.items[packing->files.count - 1];
    added->crc = vault_crc(added->data);
}

static bool add_bundle(Packing *packing, const TaskFile *file, Error *err)
{
    Arena *arena = packing->task->job.arena;
    Vault bundle;
    if (!vault_open(arena, file->data, &bundle, err))
        return false;
    for (size_t i = 0; i < bundle.count; i++) {
        bundle.items[i].is_mapped = file->path != NULL;
        LIST_PUSH(arena, &packing->files, bundle.items[i]);
    }
    return true;
}

bool vault_task(Task *task, Error *err)
{
    Packing packing = packing_open(task);
    PackedLevels levels = packing_levels(task);
    for (size_t i = 0; i < levels.count; i++) {
        add_level_file(&packing, levels.items[i], "level", ".kbsp");
        add_level_file(&packing, levels.items[i], "walkmap", ".kwalk");
    }
    packing.built_files = packing.files.count;
    bool ok = true;
    for (size_t i = 0; ok && i < task->inputs.count; i++)
        if (text_ends_any_case(task->inputs.items[i].name, BUNDLE_ENDING))
            ok = add_bundle(&packing, &task->inputs.items[i], err);
    packing_log(&packing);
    ok = ok && left_out_tell(task, task_parameter_list(task, "unused"), err)
         && packing_pass_gates(&packing, err) && packing_write_vault(&packing, "vault", err);
    packing_close(&packing);
    return ok;
}
