#include "compilers/pipeline/project/merge.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/pipeline/project/unpack.h"
#include "compilers/pipeline/vault/pack.h"
#include "compilers/pipeline/vault/packing.h"

enum { MOST_CONFLICTS = 200 };

typedef struct {
    const char *folder;
    TextList files;        /* the package alone, or the loose levels */
    const char *extension; /* of the pack that it can join; NULL if it holds nothing */
} Part;

typedef struct {
    Packing packing;
    TextList owners; /* of its files */
    IndexTable places;
    uint64_t inflated_bytes;
    size_t conflicts;
} Merger;

/* A vault comes first, since the .zip beside one is the shipped game. */
static Part part_in(Arena *arena, const char *source, const char *folder)
{
    static const char *const PACKAGES[] = {".vault", ".pk3", ".dpk", ".zip"};
    TextList names = folder_names(arena, path_join(arena, source, folder));
    Part part = {folder};
    for (size_t kind = 0; kind < COUNT_OF(PACKAGES) && !part.extension; kind++) {
        for (size_t i = 0; i < names.count; i++) {
            if (text_ends_any_case(names.items[i], PACKAGES[kind])) {
                LIST_PUSH(arena, &part.files, names.items[i]);
                part.extension = PACKAGES[kind];
            }
        }
    }
    if (part.extension)
        return part;
    for (size_t i = 0; i < names.count; i++)
        if (text_ends_any_case(names.items[i], ".bsp")
            || text_ends_any_case(names.items[i], ".lit"))
            LIST_PUSH(arena, &part.files, names.items[i]);
    part.extension = part.files.count ? ".zip" : NULL;
    return part;
}

static TextList folders_of(Arena *arena, const char *source)
{
    TextList names = folder_names(arena, source), folders = {0};
    for (size_t i = 0; i < names.count; i++)
        if (path_is_folder(path_join(arena, source, names.items[i])))
            LIST_PUSH(arena, &folders, names.items[i]);
    return folders;
}

/* A level that a gate has refused still lies in its folder. The service sends no reports, since it
 * merges only builds that have succeeded. */
static bool has_failed(Arena *arena, const char *folder)
{
    json_t *report = json_load_file(path_join(arena, folder, "report.json"), 0, NULL);
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    bool failed = false;
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        const char *severity =
            json_string_value(json_object_get(json_array_get(diagnostics, i), "severity"));
        failed |= severity && text_equal(severity, "error");
    }
    json_decref(report);
    return failed;
}

bool merge_choose_package(Arena *arena, const char *source, const char **extension, Error *err)
{
    TextList folders = folders_of(arena, source);
    *extension = NULL;
    for (size_t i = 0; i < folders.count; i++) {
        const char *own = part_in(arena, source, folders.items[i]).extension;
        if (has_failed(arena, path_join(arena, source, folders.items[i])))
            return error_set(err, ERROR_INPUT, "not_mergeable",
                             "the last build in %.200s has failed, and only one that has succeeded "
                             "can be merged",
                             folders.items[i]);
        if (!own)
            return error_set(err, ERROR_INPUT, "nothing_to_pack",
                             "%.200s holds no package and no level", folders.items[i]);
        if (*extension && !text_equal(*extension, own))
            return error_set(err, ERROR_INPUT, "merge_conflict",
                             "%.200s and %.200s are for different games", folders.items[0],
                             folders.items[i]);
        *extension = own;
    }
    return *extension
           || error_set(err, ERROR_INPUT, "nothing_to_pack",
                        "there is no folder with a build's artifacts to merge");
}

static void add(Merger *merger, const char *owner, VaultEntry file)
{
    Job *job = &merger->packing.task->job;
    const Vault *files = &merger->packing.files;
    IndexSearch search = index_table_search(&merger->places, text_hash_any_case(file.key));
    for (uint32_t known; index_search_next(&search, &known);) {
        if (!text_equal_any_case(files->items[known].key, file.key))
            continue;
        if (!bytes_equal(files->items[known].data, file.data)
            && merger->conflicts++ < MOST_CONFLICTS)
            job_diagnose(job,
                         &(Diagnostic){
                             .severity = SEVERITY_ERROR,
                             .code = "merge_conflict",
                             .file = file.key,
                             .message = arena_printf(job->arena, "%s and %s each have their own %s",
                                                     merger->owners.items[known], owner, file.key),
                             .hint = "Rename one of the two, or give both builds the same file."});
        return;
    }
    index_table_add(&merger->places, text_hash_any_case(file.key), (uint32_t)files->count);
    LIST_PUSH(job->arena, &merger->packing.files, file);
    LIST_PUSH(job->arena, &merger->owners, owner);
}

static bool add_vault(Merger *merger, const char *owner, Bytes file, Error *err)
{
    Vault vault;
    if (!vault_open(merger->places.arena, file, &vault, err))
        return false;
    for (size_t i = 0; i < vault.count; i++) {
        vault.items[i].is_mapped = true;
        add(merger, owner, vault.items[i]);
    }
    return true;
}

static bool add_zip(Merger *merger, const char *owner, Bytes file, Error *err)
{
    Pk3 zip;
    if (!pk3_open(merger->places.arena, file, &zip, err))
        return false;
    for (size_t i = 0; i < zip.entries.count; i++) {
        VaultEntry entry = {zip.entries.items[i].name};
        merger->inflated_bytes += zip.entries.items[i].size;
        if (zip.entries.items[i].size > UNPACK_MOST_BYTES
            || merger->inflated_bytes > UNPACK_MOST_BYTES)
            return error_set(err, ERROR_LIMIT, "map_limit",
                             "the builds hold over %d MiB, which is the limit",
                             UNPACK_MOST_BYTES >> 20);
        if (!pk3_read(merger->places.arena, &zip, &zip.entries.items[i], &entry.data, err))
            return false;
        add(merger, owner, entry);
    }
    return true;
}

static bool add_artifact(Merger *merger, const char *path, Error *err)
{
    Arena *arena = merger->places.arena;
    const Task *task = merger->packing.task;
    Bytes file;
    if (!mapped_open(&merger->packing.mapped, path_join(arena, task->places->source, path), &file,
                     err))
        return false;
    if (text_ends_any_case(path, ".bsp") || text_ends_any_case(path, ".lit")) {
        const char *slug =
            vault_level_slug(arena, text_with_extension(arena, text_file_name(path), ""));
        add(merger, path,
            (VaultEntry){
                text_lower(arena, arena_printf(arena, "maps/%s%s", slug, strrchr(path, '.'))), file,
                .is_mapped = true});
        return true;
    }
    return (text_ends_any_case(path, ".vault") ? add_vault : add_zip)(merger, path, file, err)
           || error_locate(err, task_shown_path(task, path), 0, 0);
}

/* A game loads these with the level of their name, so both must come from one build. */
static void check_companions(Merger *merger)
{
    Job *job = &merger->packing.task->job;
    const Vault *files = &merger->packing.files;
    for (size_t i = 0; i < files->count; i++) {
        const char *key = files->items[i].key, *owner = merger->owners.items[i];
        if (!text_ends_any_case(key, ".lit") && !text_ends_any_case(key, ".aas")
            && !text_ends_any_case(key, ".nav"))
            continue;
        const char *level = text_with_extension(job->arena, key, ".bsp");
        uint32_t index;
        if (!index_table_get(&merger->places, text_hash_any_case(level), &index)
            || text_equal(path_folder(job->arena, merger->owners.items[index]),
                          path_folder(job->arena, owner))
            || merger->conflicts++ >= MOST_CONFLICTS)
            continue;
        job_diagnose(job, &(Diagnostic){SEVERITY_ERROR, .code = "merge_conflict", .file = key,
                                        .message = arena_printf(
                                            job->arena, "%s has a %s, but that level comes from %s",
                                            owner, key, merger->owners.items[index]),
                                        .hint = "Take the file out of its build."});
    }
}

static bool add_parts(Merger *merger, json_t *merged, Error *err)
{
    Arena *arena = merger->places.arena;
    const char *source = merger->packing.task->places->source;
    TextList folders = folders_of(arena, source);
    for (size_t i = 0; i < folders.count; i++) {
        Part part = part_in(arena, source, folders.items[i]);
        for (size_t k = 0; k < part.files.count; k++) {
            const char *path = path_join(arena, part.folder, part.files.items[k]);
            json_array_append_new(merged, event_string(path));
            if (!add_artifact(merger, path, err))
                return false;
        }
    }
    check_companions(merger);
    if (!merger->conflicts)
        return true;
    error_set(err, ERROR_INPUT, "merge_conflict", "%zu files differ between the builds",
              merger->conflicts);
    err->reported = true;
    return false;
}

bool merge_task(Task *task, Error *err)
{
    Merger merger = {packing_open(task), .places.arena = task->job.arena};
    const char *extension;
    json_t *merged = json_array();
    bool ok = merge_choose_package(task->job.arena, task->places->source, &extension, err)
              && add_parts(&merger, merged, err) && packing_pass_gates(&merger.packing, err)
              && (text_equal(extension, ".vault") ? packing_write_vault : packing_write_zip)(
                  &merger.packing, "package", err);
    task_output_json(task, "report",
                     json_pack("{si so sI}", "version", 1, "merged", merged, "files",
                               (json_int_t)merger.packing.files.count));
    packing_close(&merger.packing);
    return ok;
}
