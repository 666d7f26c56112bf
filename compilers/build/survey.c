#include "compilers/build/survey.h"

#include "base/folder.h"
#include "base/graph.h"
#include "base/project.h"
#include "base/text.h"
#include "compilers/build/settings.h"

enum { MOST_LISTED_MAPS = 8 };

/* The deepest folder that holds all the files: "" unless an archive has a wrapping folder. */
static const char *wrapping_folder(Arena *arena, TextList files)
{
    const char *folder = files.count ? path_folder(arena, files.items[0]) : "";
    for (size_t i = 0; i < files.count; i++)
        while (!path_below(folder, files.items[i]))
            folder = path_folder(arena, folder);
    return folder;
}

static bool is_level(Arena *arena, const char *path)
{
    const char *lower = arena_printf(arena, "/%s", text_lower(arena, path));
    return !strstr(lower, "/autosave/") && !strstr(lower, "/prefabs/")
           && !strstr(lower, "/instances/");
}

static bool ends_with_path(const char *path, const char *ending)
{
    size_t length = strlen(path), wanted = strlen(ending);
    return text_ends_any_case(path, ending)
           && (length == wanted || path[length - wanted - 1] == '/');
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
    return levels.count ? levels : others;
}

static bool refuse_several(Arena *arena, TextList maps, Error *err)
{
    Buffer list = {.arena = arena};
    for (size_t i = 0; i < maps.count && i < MOST_LISTED_MAPS; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", maps.items[i]);
    return error_set(err, ERROR_INPUT, "several_maps",
                     "the input holds %zu maps; pick one with the option `entry`: %s%s", maps.count,
                     buffer_string(&list), maps.count > MOST_LISTED_MAPS ? ", ..." : "");
}

static bool choose_map(const Task *task, const char *entry, const char **map, Error *err)
{
    Arena *arena = task->job.arena;
    const char *source = task->places->source;
    const char *tidy = entry ? path_tidy(arena, entry) : NULL;
    *map = entry = tidy ? tidy : entry;
    /* Asked first, because a lone map's folder may be somebody's whole home. */
    if (entry && graph_is_safe_path(entry) && path_is_file(path_join(arena, source, entry)))
        return true;
    TextList files = folder_files(arena, source),
             maps = candidate_maps(arena, files, entry, project_is_map);
    TextList compiled = candidate_maps(arena, files, entry, project_is_compiled);
    /* A .pk3 is a released level, even where its source comes with it. */
    if (!maps.count || (compiled.count && text_ends_any_case(task_parameter(task, "name"), ".pk3")))
        maps = compiled;
    if (maps.count > 1)
        return refuse_several(arena, maps, err);
    if (!maps.count && entry)
        return error_set(err, ERROR_INPUT, "no_map", "the input holds no map \"%.200s\"", entry);
    if (!maps.count)
        return error_set(err, ERROR_INPUT, "no_map",
                         "the input holds no .kmap, .map, .vmf, .bsp or .kbsp file");
    *map = maps.items[0];
    return true;
}

static const char *content_root(const Task *task, const char *map, const char *wrapper)
{
    Arena *arena = task->job.arena;
    const char *folder = path_folder(arena, map);
    const char *root = project_root(arena, task->places->source, folder);
    if (root)
        return root;
    return text_equal_any_case(text_file_name(folder), "maps") ? path_folder(arena, folder)
                                                               : wrapper;
}

static bool choose_name(Arena *arena, Survey *survey, Error *err)
{
    const char *given = survey->options.map_name;
    const char *stem = given ? given : text_with_extension(arena, text_file_name(survey->map), "");
    char *name = arena_printf(arena, "%s", text_as_utf8(arena, stem));
    for (char *at = name; !given && *at; at++)
        if ((unsigned char)*at < ' ' || strchr("\x7f:*?\"<>|", *at) || (at == name && *at == '.'))
            *at = '_';
    survey->name = name;
    Error cause;
    return options_check_map_name("map_name", name, &cause)
           || error_set(err, ERROR_INPUT, "invalid_name", "%s", cause.message);
}

static bool inherit_settings(const Task *task, const char *folder, Options *options, Error *err)
{
    const Places *places = task->places;
    return settings_inherit(task->job.arena, places->source, places->shown_source, folder, options,
                            err);
}

static bool survey_project(const Task *task, Survey *out, Error *err)
{
    Arena *arena = task->job.arena;
    const char *wrapper = wrapping_folder(arena, project_files(arena, task->places->source));
    Options at_top = out->options;
    if (!inherit_settings(task, wrapper, &at_top, err)
        || !choose_map(task, at_top.entry, &out->map, err))
        return false;
    out->root = content_root(task, out->map, wrapper);
    return true;
}

bool survey_source(const Task *task, Survey *out, Error *err)
{
    Arena *arena = task->job.arena;
    const char *upload = task_parameter(task, "name"), *entry = task->job.options->entry;
    *out =
        (Survey){.root = "", .is_project = !project_is_lone(upload), .options = *task->job.options};
    bool found = out->is_project ? survey_project(task, out, err)
                                 : choose_map(task, entry ? entry : upload, &out->map, err);
    return found && inherit_settings(task, path_folder(arena, out->map), &out->options, err)
           && choose_name(arena, out, err);
}
