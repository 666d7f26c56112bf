#include "compilers/vault/pack.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/project.h"
#include "base/text.h"

#include <stdlib.h>
#include <wctype.h>

const char *vault_slug(Arena *arena, const char *name)
{
    Buffer slug = {.arena = arena};
    for (const char *at = text_lower(arena, name); *at;) {
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789");
        if (length && slug.size)
            buffer_text(&slug, "_");
        buffer_append(&slug, at, length);
        at += length ? length : 1;
    }
    return slug.size ? buffer_string(&slug) : "content";
}

bool vault_is_packable(const char *path)
{
    static const char *const EXTENSIONS[] = {".ktex", ".kmat_c", ".kmdl", ".kbsp", ".kwalk",
                                             ".kscr", ".ksnd",   ".kaud", ".kdef", ".kui",
                                             ".kcss", ".ttf",    ".otf"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (text_ends_any_case(path, EXTENSIONS[i]))
            return true;
    return false;
}

/* The engine refuses a whole vault over one capital, in any script. NULL if `path` is not UTF-8. */
static const char *lower_in_any_script(Arena *arena, const char *path)
{
    size_t room = strlen(path) + 1;
    wchar_t *letters = NEW(arena, wchar_t, room);
    if (mbstowcs(letters, path, room) == (size_t)-1)
        return NULL;
    for (wchar_t *at = letters; *at; at++)
        *at = (wchar_t)towlower((wint_t)*at);
    char *lower = NEW(arena, char, 2 * room);
    return wcstombs(lower, letters, 2 * room) < 2 * room ? lower : NULL;
}

/* `owners` maps each key to the path that has it, or to null if the vault held it before. */
static bool add_file(Arena *arena, Vault *vault, json_t *owners, const char *folder,
                     const char *path, Error *err)
{
    const char *lower = lower_in_any_script(arena, path);
    VaultEntry entry = {.key = lower ? vault_key(arena, lower) : NULL};
    if (!entry.key)
        return error_set(err, ERROR_INPUT, "unpackable_name",
                         "a vault cannot hold \"%.200s\": its name has a colon or is not UTF-8",
                         path);
    const json_t *owner = json_object_get(owners, entry.key);
    if (json_is_null(owner))
        return true;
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
    for (size_t i = 0; i < vault->count; i++)
        json_object_set_new(owners, vault->items[i].key, json_null());
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_file(arena, vault, owners, folder, paths.items[i], err);
    json_decref(owners);
    return ok;
}

static bool add_project(Task *task, Vault *vault, Error *err)
{
    Arena *arena = task->job.arena;
    const char *root = path_join(arena, task->places->source, task_parameter(task, "root"));
    TextList files = project_files(arena, root), packable = {0};
    for (size_t i = 0; i < files.count; i++)
        if (vault_is_packable(files.items[i]))
            LIST_PUSH(arena, &packable, files.items[i]);
    return vault_add_files(arena, vault, root, packable, err);
}

bool vault_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    const char *slug = task_parameter(task, "slug");
    Vault vault = {0};
    LIST_PUSH(arena, &vault,
              (VaultEntry){arena_printf(arena, "maps/%s.kbsp", slug), task_input(task, "level")});
    LIST_PUSH(
        arena, &vault,
        (VaultEntry){arena_printf(arena, "maps/%s.kwalk", slug), task_input(task, "walkmap")});
    if (json_object_get(task->parameters, "root") && !add_project(task, &vault, err))
        return false;
    job_log(&task->job, "%zu files; the map's name is %s", vault.count, slug);
    task_output(task, "vault", vault_write(arena, &vault));
    return true;
}
