#include "compilers/pipeline/vault/own_packages.h"

#include "base/folder.h"
#include "base/text.h"
#include "contract/assets.h"
#include "contract/games.h"

static bool names_a_zip(const char *name)
{
    return !strchr(name, '/')
           && (text_ends_any_case(name, ".pk3") || text_ends_any_case(name, ".dpk"));
}

const char *own_packages_inner_path(Arena *arena, const char *path)
{
    size_t top = strcspn(path, "/");
    return path[top] && names_a_zip(arena_text(arena, path, top)) ? path + top + 1
                                                                  : search_path_in_package(path);
}

bool own_packages_is_outdated(const char *path)
{
    static const AssetKind OF_LEVELS = {.extensions = {".bsp", ".lit", ".aas"}};
    return text_starts_any_case(path, "maps/") && asset_has_extension(&OF_LEVELS, path);
}

const OwnFile *own_packages_find(const OwnPackages *own, const char *path)
{
    const char *key = path ? vault_key(own->index.arena, path) : NULL;
    uint32_t index;
    return key && index_table_get(&own->index, text_hash_any_case(key), &index)
               ? &own->files.items[index]
               : NULL;
}

/* Hidden files, such as those that macOS adds to a zip, do not exist among loose ones either. */
static void add_file(OwnPackages *own, OwnFile file)
{
    Arena *arena = own->index.arena;
    const char *key = vault_key(arena, file.path);
    if (!key || *key == '.' || strstr(key, "/.") || own_packages_find(own, key))
        return;
    index_table_add(&own->index, text_hash_any_case(key), (uint32_t)own->files.count);
    LIST_PUSH(arena, &own->files, file);
}

static void add_zip(OwnPackages *own, const char *whole)
{
    Task *task = own->packing->task;
    Arena *arena = task->job.arena;
    Pk3 *zip = NEW(arena, Pk3, 1);
    Bytes data;
    Error cause;
    if (!mapped_open(&own->packing->mapped, path_join(arena, task->places->source, whole), &data,
                     &cause)
        || !pk3_open(arena, data, zip, &cause)) {
        job_warn(&task->job, "bad_archive", NULL, "Copy it again, or move it away.",
                 "%.200s does not open, so its files are left out: %s", whole, cause.message);
        LIST_PUSH(arena, &own->others, whole);
        return;
    }
    for (size_t i = 0; i < zip->entries.count; i++) {
        const Pk3Entry *entry = &zip->entries.items[i];
        const char *path = path_tidy_relative(arena, entry->name);
        add_file(own, (OwnFile){path, path_join(arena, whole, path), zip, entry});
    }
}

/* The plan's list is sorted, and lacks both the content and the outputs of earlier builds. */
OwnPackages own_packages_open(Packing *packing, bool has_any)
{
    Arena *arena = packing->task->job.arena;
    const char *root = task_parameter(packing->task, "root");
    OwnPackages own = {packing, .index.arena = arena};
    TextList files = task_parameter_list(packing->task, "unused");
    /* In the order in which the content is searched. */
    enum { FOLDERS_IN_ROOT, FOLDERS_ABOVE, ZIPS_IN_ROOT, ZIPS_ABOVE, RANK_COUNT };
    TextList ranks[RANK_COUNT] = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *in_root = path_below(root, files.items[i]),
                   *path = in_root ? in_root : files.items[i];
        TextList *list = &own.others;
        bool may_be_own = has_any && !game_ships_package(path);
        if (may_be_own && names_a_zip(path))
            list = &ranks[in_root ? ZIPS_IN_ROOT : ZIPS_ABOVE];
        else if (may_be_own && search_path_in_package(path))
            list = &ranks[in_root ? FOLDERS_IN_ROOT : FOLDERS_ABOVE];
        LIST_PUSH(arena, list, files.items[i]);
    }
    for (int rank = 0; rank < RANK_COUNT; rank++) {
        for (size_t i = ranks[rank].count; i--;) {
            const char *whole = ranks[rank].items[i],
                       *path = rank == FOLDERS_IN_ROOT ? path_below(root, whole) : whole;
            if (rank >= ZIPS_IN_ROOT)
                add_zip(&own, whole);
            else
                add_file(&own, (OwnFile){search_path_in_package(path), whole});
        }
    }
    return own;
}

bool own_packages_read(OwnPackages *own, const OwnFile *file, Bytes *out)
{
    const Task *task = own->packing->task;
    Arena *arena = task->job.arena;
    Error cause;
    if (file->zip ? pk3_read(arena, file->zip, file->entry, out, &cause)
                  : mapped_open(&own->packing->mapped,
                                path_join(arena, task->places->source, file->whole), out, &cause))
        return true;
    if (!own->fault.kind)
        error_set(&own->fault, cause.kind, cause.code, "cannot pack %.200s: %.200s", file->whole,
                  cause.message);
    return false;
}
