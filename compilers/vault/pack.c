#include "compilers/vault/pack.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/vault/packing.h"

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

const char *vault_key_in_any_script(Arena *arena, const char *path)
{
    const char *lower = lower_in_any_script(arena, path);
    return lower ? vault_key(arena, lower) : NULL;
}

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

static bool add_level_file(Packing *packing, PackedLevel level, const char *input,
                           const char *extension, Error *err)
{
    Arena *arena = packing->task->job.arena;
    if (!packing_add_input(packing, arena_printf(arena, "maps/%s%s", level.slug, extension),
                           arena_printf(arena, "%s%s", level.prefix, input), err))
        return false;
    VaultEntry *added = &packing->files.items[packing->files.count - 1];
    added->crc = vault_crc(added->data);
    return true;
}

static bool add_bundle(Packing *packing, const char *path, Error *err)
{
    Arena *arena = packing->task->job.arena;
    Bytes file;
    Vault bundle;
    if (!mapped_open(&packing->mapped, path, &file, err) || !vault_open(arena, file, &bundle, err))
        return false;
    for (size_t i = 0; i < bundle.count; i++) {
        bundle.items[i].is_mapped = true;
        LIST_PUSH(arena, &packing->files, bundle.items[i]);
    }
    return true;
}

bool vault_task(Task *task, Error *err)
{
    Packing packing = packing_open(task);
    PackedLevels levels = packing_levels(task);
    bool ok = true;
    for (size_t i = 0; ok && i < levels.count; i++)
        ok = add_level_file(&packing, levels.items[i], "level", ".kbsp", err)
             && add_level_file(&packing, levels.items[i], "walkmap", ".kwalk", err);
    for (size_t i = 0; ok && i < task->inputs.count; i++)
        if (text_ends_any_case(task->inputs.items[i].name, BUNDLE_ENDING))
            ok = add_bundle(&packing, task->inputs.items[i].path, err);
    packing_log(&packing);
    ok = ok && packing_write_vault(&packing, "vault", err);
    packing_close(&packing);
    return ok;
}
