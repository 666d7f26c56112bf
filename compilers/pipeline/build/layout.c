#include "compilers/pipeline/build/layout.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/asset.h"
#include "compilers/core/model/target.h"
#include "compilers/formats/kerosene/kproj.h"
#include "compilers/input/dialects/tool_flags.h"
#include "compilers/pipeline/build/levels.h"
#include "compilers/pipeline/build/settings.h"
#include "compilers/pipeline/project/merge.h"
#include "compilers/pipeline/vault/pack.h"
#include "contract/games.h"
#include "contract/graph.h"
#include "contract/project.h"

#include <inttypes.h>

enum { MOST_SCOPE_BYTES = 40 };

/* The deepest folder that holds all the files: "" unless an archive has a wrapping folder. */
static const char *wrapping_folder(Arena *arena, TextList files)
{
    const char *folder = files.count ? path_folder(arena, files.items[0]) : "";
    for (size_t i = 0; i < files.count; i++)
        while (!path_below(folder, files.items[i]))
            folder = path_folder(arena, folder);
    return folder;
}

static bool is_maps_folder(const char *name)
{
    return text_equal_any_case(name, "maps");
}

/* What holds the nearest such folder at or above `folder`, or NULL. */
static const char *holder_of(Arena *arena, const char *folder, bool (*is_wanted)(const char *))
{
    for (; *folder; folder = path_folder(arena, folder))
        if (is_wanted(text_file_name(folder)))
            return path_folder(arena, folder);
    return NULL;
}

static const char *content_root(const Task *task, const char *folder, const char *wrapper)
{
    Arena *arena = task->job.arena;
    const char *root = project_root(arena, task->places->source, folder);
    root = root ? root : holder_of(arena, folder, is_maps_folder);
    root = root ? root : holder_of(arena, wrapper, asset_is_content_folder);
    return root ? root : wrapper;
}

const char *layout_safe_name(Arena *arena, const char *stem)
{
    char *name = arena_printf(arena, "%s", text_as_utf8(arena, stem));
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("\x7f/:*?\"<>|", *at) || (at == name && *at == '.'))
            *at = '_';
    return name;
}

static bool check_name(const char *name, Error *err)
{
    Error cause;
    return options_check_map_name("map_name", name, &cause)
           || error_set(err, ERROR_INPUT, "invalid_name", "%s", cause.message);
}

static bool inherit_settings(const Task *task, const SourceLayout *layout, const char *folder,
                             const char *map, Options *options, Error *err)
{
    const Places *places = task->places;
    return settings_inherit(task->job.arena, layout->search, places->source, places->shown_source,
                            folder, options, err)
           && (!map
               || settings_add_args(task->job.arena, layout->search, places->source,
                                    places->shown_source, map, options, err))
           && tool_flags_inherit(task->job.arena, options, err);
}

/* Folders below maps/ stay, since levels name each other by such paths. */
static const char *stem_of(Arena *arena, const SourceLayout *layout, const char *path)
{
    const char *in_root = layout->is_project ? path_below(layout->root, path) : NULL;
    bool is_in_maps = in_root && text_starts_any_case(in_root, "maps/");
    return text_with_extension(arena, is_in_maps ? in_root + strlen("maps/") : text_file_name(path),
                               "");
}

static const char *scope_of(Arena *arena, const char *slug)
{
    if (strlen(slug) <= MOST_SCOPE_BYTES && !strchr(slug, '/'))
        return slug;
    return arena_printf(arena, "%.20s-%016" PRIx64, text_file_name(slug),
                        bytes_hash(bytes_of_text(slug)));
}

/* A game's levels, menus and servers name a level as its author did, so a plain name stays. */
static const char *name_in_package(Arena *arena, GameName game, const char *stem)
{
    const char *slug = vault_level_slug(arena, stem), *lower = text_lower(arena, stem);
    if (game_rules(game)->has_dpk)
        return game_dpk_name(arena, slug);
    bool is_plain =
        *lower == *slug && !lower[strspn(lower, "abcdefghijklmnopqrstuvwxyz0123456789_-")];
    return game != GAME_NONE && is_plain ? lower : slug;
}

static bool add_map(const Task *task, SourceLayout *layout, const char *path, bool is_alone,
                    Error *err)
{
    Arena *arena = task->job.arena;
    PlannedMap map = {path, .options = *task->job.options};
    if (!inherit_settings(task, layout, path_folder(arena, path), path, &map.options, err))
        return false;
    const char *stem =
        is_alone && map.options.map_name ? map.options.map_name : stem_of(arena, layout, path);
    map.name = layout_safe_name(arena, stem);
    map.slug = name_in_package(arena, (GameName)map.options.game, stem);
    const char *reduced = vault_level_slug(arena, stem);
    if (layout->is_project) {
        map.scope = scope_of(arena, reduced);
        map.files = levels_files(task, layout->root, path);
    }
    for (const PlannedMap *other = layout->maps.items;
         other && other < layout->maps.items + layout->maps.count; other++) {
        if (text_equal(vault_level_slug(arena, other->slug), reduced)
            || text_equal_any_case(other->name, map.name))
            return error_set(err, ERROR_INPUT, "unpackable_name",
                             "%.200s and %.200s would both be the level %.60s", other->path, path,
                             map.slug);
        if (other->options.target != map.options.target)
            return error_set(
                err, ERROR_INPUT, "invalid_option",
                "%.200s and %.200s are for different targets; pick one with the option `entry`",
                other->path, path);
    }
    LIST_PUSH(arena, &layout->maps, map);
    return check_name(map.name, err);
}

static bool choose_maps(const Task *task, TextList files, const char *entry, TextList *maps,
                        Error *err)
{
    Arena *arena = task->job.arena;
    const char *tidy = entry ? path_tidy(arena, entry) : NULL, *source = task->places->source;
    entry = tidy ? tidy : entry;
    /* Asked first, because a lone map's folder may be somebody's whole home. */
    if (entry && name_is_safe_path(entry) && path_is_file(path_join(arena, source, entry))) {
        LIST_PUSH(arena, maps, entry);
        return true;
    }
    *maps = levels_find(task, files.count ? files : project_files(arena, task_search_source(task)),
                        entry);
    if (maps->count > 1 && (entry || project_is_compiled(maps->items[0])))
        return levels_refuse_several(arena, *maps, entry ? "maps of that name" : "compiled levels",
                                     err);
    if (maps->count > SURVEY_MOST_MAPS)
        return error_set(err, ERROR_LIMIT, "map_limit",
                         "the input holds %zu maps, and the limit is %d", maps->count,
                         SURVEY_MOST_MAPS);
    return maps->count || !entry
           || error_set(err, ERROR_INPUT, "no_map", "the input holds no map \"%.200s\"", entry);
}

static bool lay_out_lone(const Task *task, const char *entry, SourceLayout *out, Error *err)
{
    TextList maps = {0};
    if (!choose_maps(task, (TextList){0}, entry, &maps, err)
        || !add_map(task, out, maps.items[0], true, err))
        return false;
    out->options = out->maps.items[0].options;
    out->name = out->maps.items[0].name;
    return true;
}

/* The first by name in the root, or else in the nearest folder above it. */
static void find_project_file(Arena *arena, SourceLayout *layout)
{
    layout->home = layout->root;
    for (size_t i = 0; i < layout->files.count; i++) {
        const char *path = layout->files.items[i], *folder = path_folder(arena, path);
        if (text_ends_any_case(path, ".kproj") && path_below(folder, layout->root)
            && (!layout->project_file || strlen(folder) > strlen(layout->home))) {
            layout->project_file = path;
            layout->home = folder;
        }
    }
}

/* Where no map shows the way: from the topmost project file, or else the topmost assets. */
static const char *root_without_maps(const Task *task, TextList files, const char *wrapper)
{
    Arena *arena = task->job.arena;
    const char *home = NULL, *holder = NULL;
    for (size_t i = 0; i < files.count; i++) {
        const char *folder = path_folder(arena, files.items[i]),
                   *own = holder_of(arena, folder, asset_is_content_folder);
        if (text_ends_any_case(files.items[i], ".kproj")
            && (!home || strlen(folder) < strlen(home)))
            home = folder;
        if (own && (!holder || strlen(own) < strlen(holder)))
            holder = own;
    }
    return content_root(task, home ? home : wrapper, holder ? holder : wrapper);
}

static bool find_root(const Task *task, TextList maps, const char *wrapper, SourceLayout *out,
                      Error *err)
{
    Arena *arena = task->job.arena;
    out->root = maps.count ? content_root(task, path_folder(arena, maps.items[0]), wrapper)
                           : root_without_maps(task, out->files, wrapper);
    for (size_t i = 1; i < maps.count; i++)
        if (!text_equal(content_root(task, path_folder(arena, maps.items[i]), wrapper), out->root))
            return levels_refuse_several(arena, maps, "maps of different projects", err);
    find_project_file(arena, out);
    return true;
}

static bool has_assets(const SourceLayout *layout)
{
    return target_rules((Target)layout->options.target)->package == PACKAGE_VAULT;
}

/* Links among a Kerosene project's assets are told with its other bad assets. Any other must stop
 * the build here, since a linked root would build as an empty project. */
static bool check_links(const Task *task, const SourceLayout *layout, Error *err)
{
    const char *root = path_join(task->job.arena, task->places->source, layout->root);
    for (const Refusal *refusal = layout->refusals.items;
         refusal && refusal < layout->refusals.items + layout->refusals.count; refusal++) {
        const char *path = path_below(root, refusal->local);
        if (!has_assets(layout) || !layout->maps.count || !layout->is_project || !path
            || !strchr(path, '/'))
            return error_set(err, ERROR_INPUT, refusal->code, "%s", refusal->message);
    }
    return true;
}

static bool name_project(const Task *task, SourceLayout *layout, Error *err)
{
    Arena *arena = task->job.arena;
    const char *path = layout->project_file;
    Bytes text;
    Kproj project;
    if (path
        && !(file_read(arena, path_join(arena, task->places->source, path), &text, err)
             && kproj_read(arena, task_shown_path(task, path), text, &project, err)))
        return false;
    layout->name = layout->options.map_name  ? layout->options.map_name
                   : path                    ? vault_slug(arena, project.name)
                   : layout->maps.count == 1 ? layout->maps.items[0].name
                                             : "content";
    return check_name(layout->name, err);
}

/* What lies beside the content root, such as a backup, is no level of it. But a project may keep
 * all its sources there. */
static TextList within_root(Arena *arena, const char *root, TextList maps)
{
    TextList kept = {0};
    for (size_t i = 0; i < maps.count; i++)
        if (path_below(root, maps.items[i]))
            LIST_PUSH(arena, &kept, maps.items[i]);
    return kept.count ? kept : maps;
}

static bool lay_out_project(const Task *task, SourceLayout *out, Error *err)
{
    Arena *arena = task->job.arena;
    out->files = project_files(arena, out->search);
    out->refusals = search_refusals(out->search);
    const char *wrapper = wrapping_folder(arena, out->files);
    Options at_top = out->options;
    TextList maps = {0};
    if (!inherit_settings(task, out, wrapper, NULL, &at_top, err)
        || !choose_maps(task, out->files, at_top.entry, &maps, err)
        || !find_root(task, maps, wrapper, out, err))
        return false;
    maps = within_root(arena, out->root, maps);
    if (maps.count && project_is_compiled(maps.items[0])) {
        out->is_project = out->project_file && !at_top.entry;
        maps.count = out->is_project ? 0 : 1; /* a project packs them as they are */
    }
    for (size_t i = 0; i < maps.count; i++)
        if (!add_map(task, out, maps.items[i], maps.count == 1, err))
            return false;
    if (!inherit_settings(task, out, maps.count ? wrapping_folder(arena, maps) : out->root, NULL,
                          &out->options, err))
        return false;
    out->options.target = maps.count ? out->maps.items[0].options.target : out->options.target;
    if (!check_links(task, out, err))
        return false;
    if (!maps.count && !has_assets(out))
        return error_set(err, ERROR_INPUT, "no_map",
                         "the input holds no .kmap, .map, .vmf or .bsp file, and no recipe");
    return name_project(task, out, err);
}

bool layout_of_source(const Task *task, SourceLayout *out, Error *err)
{
    Arena *arena = task->job.arena;
    const char *upload = task_parameter(task, "name"), *entry = task->job.options->entry;
    *out = (SourceLayout){
        .root = "", .home = "", .options = *task->job.options, .search = task_search_source(task)};
    if (out->options.merge) {
        project_files(arena, out->search);
        out->name = out->options.map_name ? out->options.map_name : vault_slug(arena, upload);
        return search_refused_none(out->search, err)
               && merge_choose_package(arena, task->places->source, &out->merged_extension, err)
               && check_name(out->name, err);
    }
    out->is_project = !project_is_lone(upload);
    return out->is_project ? lay_out_project(task, out, err)
                           : lay_out_lone(task, entry ? entry : upload, out, err);
}
