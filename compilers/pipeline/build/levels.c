#include "compilers/pipeline/build/levels.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "contract/file_names.h"
#include "contract/key_scan.h"
#include "contract/prefabs.h"
#include "contract/project.h"

enum { MOST_LISTED_MAPS = 8 };

static bool is_level(Arena *arena, const char *path)
{
    const char *lower = arena_printf(arena, "/%s", text_lower(arena, path));
    return !strstr(lower, "/autosave/") && !strstr(lower, "/prefabs/")
           && !strstr(lower, "/instances/") && !text_ends_any_case(lower, ".autosave.map")
           && !text_ends_any_case(lower, "/autosave.map");
}

static bool ends_with_path(const char *path, const char *ending)
{
    size_t length = strlen(path), wanted = strlen(ending);
    return text_ends_any_case(path, ending)
           && (length == wanted || path[length - wanted - 1] == '/');
}

static bool has_project_file(TextList files)
{
    for (size_t i = 0; i < files.count; i++)
        if (text_ends_any_case(files.items[i], ".kproj"))
            return true;
    return false;
}

/* An entry may leave out leading folders, so that it need not know of a wrapping one. */
static TextList candidate_maps(Arena *arena, TextList files, const char *entry,
                               bool (*is_kind)(const char *))
{
    TextList levels = {0}, others = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        if (is_kind(path) && (!entry || ends_with_path(path, entry)))
            LIST_PUSH(arena, is_level(arena, path) ? &levels : &others, path);
    }
    /* Prefabs alone were sent to be built, unless they are part of a project that has no level. */
    return levels.count || (!entry && has_project_file(files)) ? levels : others;
}

bool levels_refuse_several(Arena *arena, TextList maps, const char *reason, Error *err)
{
    Buffer list = {.arena = arena};
    for (size_t i = 0; i < maps.count && i < MOST_LISTED_MAPS; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", maps.items[i]);
    return error_set(err, ERROR_INPUT, "several_maps",
                     "the input holds %zu %s; pick one with the option `entry`: %s%s", maps.count,
                     reason, buffer_string(&list), maps.count > MOST_LISTED_MAPS ? ", ..." : "");
}

TextList levels_files(const Task *task, const char *root, const char *map)
{
    Arena *arena = task->job.arena;
    const char *source = task->places->source, *in_root = path_below(root, map);
    TextList files = {0};
    LocatedList maps = {0};
    LIST_PUSH(arena, &maps, (Located){in_root ? in_root : map, path_join(arena, source, map)});
    prefabs_follow(arena, search_open(arena, places_search_paths(arena, task->places, root)),
                   &maps);
    for (size_t i = 0; i < maps.count; i++)
        if (path_below(source, maps.items[i].local)
            && *path_below(source, maps.items[i].local) != '.')
            LIST_PUSH(arena, &files, path_below(source, maps.items[i].local));
    return files;
}

/* Wherever it lies, a map that another includes is a prefab. */
static TextList without_included(const Task *task, TextList maps)
{
    Arena *arena = task->job.arena;
    IndexTable included = {.arena = arena};
    for (size_t i = 0; i < maps.count; i++) {
        TextList files = levels_files(task, "", maps.items[i]);
        for (size_t k = 1; k < files.count; k++)
            index_table_add(&included, bytes_hash(bytes_of_text(files.items[k])), 0);
    }
    TextList kept = {0};
    uint32_t unused;
    for (size_t i = 0; i < maps.count; i++)
        if (!index_table_get(&included, bytes_hash(bytes_of_text(maps.items[i])), &unused))
            LIST_PUSH(arena, &kept, maps.items[i]);
    return kept.count ? kept : maps;
}

/* Most .json and .ron files are something else. */
static TextList without_other_data(const Task *task, TextList files)
{
    Arena *arena = task->job.arena;
    TextList kept = {0};
    for (size_t i = 0; i < files.count; i++)
        if (!recipe_name_fits(files.items[i])
            || recipe_file_looks_right(path_join(arena, task->places->source, files.items[i])))
            LIST_PUSH(arena, &kept, files.items[i]);
    return kept;
}

/* A .map in which nothing has a place cannot tell its inside from its outside. Beside a real level
 * it is a piece that its author has copied out, or the source of a model. */
static TextList without_fragments(const Task *task, TextList maps)
{
    Arena *arena = task->job.arena;
    TextList kept = {0}, fragments = {0};
    for (size_t i = 0; i < maps.count; i++) {
        KeySearch origins = {.key = "origin"};
        bool may_be_one = text_ends_any_case(maps.items[i], ".map");
        if (may_be_one)
            key_scan(arena, path_join(arena, task->places->source, maps.items[i]), &origins, 1);
        bool is_fragment = may_be_one
                           && (!origins.values.count
                               || strcasestr(path_join(arena, "/", maps.items[i]), "/models/"));
        LIST_PUSH(arena, is_fragment ? &fragments : &kept, maps.items[i]);
    }
    Job job = task->job;
    for (size_t i = 0; kept.count && i < fragments.count && i < MOST_LISTED_MAPS; i++)
        job_diagnose(
            &job,
            &(Diagnostic){
                SEVERITY_NOTE, .code = "left_out",
                .message = "this is a fragment of a map, and no level, so it is not built",
                .hint = "To build it even so, name it with the option `entry`.",
                .file = task_shown_path(task, fragments.items[i]),
                .repeats = i + 1 == MOST_LISTED_MAPS ? (uint32_t)(fragments.count - i - 1) : 0});
    return kept.count ? kept : maps;
}

TextList levels_find(const Task *task, TextList files, const char *entry)
{
    Arena *arena = task->job.arena;
    TextList maps = candidate_maps(arena, without_other_data(task, files), entry, project_is_map);
    if (!maps.count)
        return candidate_maps(arena, files, entry, project_is_compiled);
    return maps.count > 1 ? without_fragments(task, without_included(task, maps)) : maps;
}
