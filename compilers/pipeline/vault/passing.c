#include "compilers/pipeline/vault/passing.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/pipeline/vault/left_out.h"
#include "compilers/pipeline/vault/names.h"
#include "contract/project.h"

/* A list of what is wanted, so that sources, and scripts or programs that a game would run, stay
 * out of a stranger's package. Each extension stands between spaces. */
typedef struct {
    const char *folder, *extensions;
} Passage;

#define PICTURES " tga png jpg jpeg pcx bmp dds webp lmp "
#define SOUNDS " wav ogg mp3 flac opus "
#define MODELS " mdl md3 iqm dpm zym spr spr32 skin framegroups bsp lit txt" PICTURES

static const Passage PASSAGES[] = {
    {"gfx/", PICTURES},
    {"env/", PICTURES},
    {"dds/", " dds "},
    {"levelshots/", PICTURES},
    {"overviews/", " txt" PICTURES},
    {"sound/", " txt" SOUNDS},
    {"sounds/", SOUNDS},
    {"music/", SOUNDS},
    {"media/", SOUNDS},
    {"progs/", MODELS},
    {"models/", MODELS},
    {"sprites/", MODELS},
    {"maps/", " bsp lit res txt aas nav "},
    {"scripts/", " shader arena bot "},
    {"video/", " roq "},
};

static bool is_passed(Arena *arena, const char *path, LevelFormat format, bool with_wads)
{
    const char *dot = strrchr(text_file_name(path), '.');
    const char *extension = text_lower(arena, arena_printf(arena, " %s ", dot ? dot + 1 : "-"));
    if (!strchr(path, '/'))
        return project_is_notice("", path) || strstr(" txt md ", extension)
               || (with_wads && text_equal(extension, " wad "));
    /* In the other formats a level holds its textures itself. */
    if (text_starts_any_case(path, "textures/"))
        return !format->embeds_textures && strstr(PICTURES, extension);
    for (size_t i = 0; i < COUNT_OF(PASSAGES); i++)
        if (text_starts_any_case(path, PASSAGES[i].folder))
            return strstr(PASSAGES[i].extensions, extension) && !strcasestr(path, "/autosave/");
    return false;
}

/* `owners` maps each key to the path that has it, or to null if it was packed before. `name`
 * stays as it is if another file has the key. */
static bool name_file(Packing *packing, json_t *owners, const char *path, bool gives_way,
                      const char **name, Error *err)
{
    Arena *arena = packing->task->job.arena;
    /* The game finds these by the level's name, which has become a slug. */
    const PackedLevel *level =
        packing_new_level_of(arena, packing_levels(packing->task), path, " res txt nav ");
    if (level)
        path = arena_printf(arena, "maps/%s%s", level->slug, text_lower(arena, strrchr(path, '.')));
    const char *key = vault_key_in_any_script(arena, path);
    const json_t *owner = json_object_get(owners, key);
    if (!key)
        return error_set(err, ERROR_INPUT, "unpackable_name",
                         "a package cannot hold \"%.200s\": its name has a colon or is not UTF-8",
                         path);
    if (owner && gives_way)
        return true;
    if (json_is_string(owner))
        return error_set(
            err, ERROR_INPUT, "unpackable_name",
            "\"%.200s\" and \"%.200s\" differ only in case, which many players' systems ignore",
            json_string_value(owner), path);
    json_object_set_new(owners, key, json_string(path));
    /* The game spells its own folders in small letters, and a level the rest as its author did. */
    size_t top = strchr(path, '/') ? strcspn(path, "/") : 0;
    if (!owner)
        *name = arena_printf(arena, "%.*s%s", (int)top, key, path + top);
    return true;
}

static bool add_file(Packing *packing, json_t *owners, const char *root, const char *path,
                     Error *err)
{
    const char *name = NULL, *whole = path_join(packing->task->job.arena, root, path);
    return name_file(packing, owners, path, false, &name, err)
           && (!name || packing_add_file(packing, name, whole, err));
}

static bool add_packaged_files(OwnPackages *own, json_t *owners, LevelFormat format, TextList *left,
                               Error *err)
{
    Packing *packing = own->packing;
    Arena *arena = packing->task->job.arena;
    for (size_t i = 0; i < own->files.count; i++) {
        const OwnFile *file = &own->files.items[i];
        if (json_object_get(owners, vault_key_in_any_script(arena, file->path)))
            continue;
        VaultEntry entry = {0};
        if (!is_passed(arena, file->path, format, false) || own_packages_is_outdated(file->path))
            LIST_PUSH(arena, left, file->whole);
        else if (!name_file(packing, owners, file->path, true, &entry.key, err))
            return false;
        if (entry.key && own_packages_read(own, file, &entry.data))
            LIST_PUSH(arena, &packing->files, entry);
    }
    return true;
}

bool passing_add_files(Packing *packing, OwnPackages *own, LevelFormat format, TextList renamed,
                       Error *err)
{
    Task *task = packing->task;
    Arena *arena = task->job.arena;
    const char *root = path_join(arena, task->places->source, task_parameter(task, "root"));
    bool with_wads = target_of_format(format)->may_leave_textures_out
                     && json_is_true(json_object_get(task->parameters, "with_wads")),
         ok = true;
    json_t *owners = json_object();
    for (size_t i = 0; i < packing->files.count; i++)
        json_object_set_new(owners, text_lower(arena, packing->files.items[i].key), json_null());
    for (size_t i = 0; i < renamed.count; i++)
        json_object_set_new(owners, vault_key_in_any_script(arena, renamed.items[i]), json_null());
    PackedLevels levels = packing_levels(task);
    TextList files = own->others, left = {0};
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *path = path_below(task_parameter(task, "root"), files.items[i]);
        bool is_outdated = path && packing_new_level_of(arena, levels, path, " bsp lit aas ");
        if (path && !is_outdated && is_passed(arena, path, format, with_wads))
            ok = add_file(packing, owners, root, path, err);
        else if (is_outdated || !path
                 || !json_object_get(owners, vault_key_in_any_script(arena, path)))
            LIST_PUSH(arena, &left, files.items[i]);
    }
    ok =
        ok && add_packaged_files(own, owners, format, &left, err) && left_out_tell(task, left, err);
    json_decref(owners);
    return ok;
}
