#include "contract/project.h"

#include "base/folder.h"
#include "base/text.h"
#include "contract/assets.h"
#include "contract/file_names.h"
#include "contract/games.h"
#include "contract/key_scan.h"
#include "contract/outputs.h"

#include <stdlib.h>

enum { MOST_LEVELS = 6 };

/* The root's path from `folder`, or NULL. */
typedef const char *RootTest(Arena *arena, const char *folder);

/* `name` as it is spelt in `folder`, or "": Windows and macOS open `Content` for `content`. */
static const char *subfolder_any_case(Arena *arena, const char *folder, const char *name)
{
    if (path_is_folder(path_join(arena, folder, name)))
        return name;
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++)
        if (text_equal_any_case(names.items[i], name)
            && path_is_folder(path_join(arena, folder, names.items[i])))
            return names.items[i];
    return "";
}

static const char *root_by_project_file(Arena *arena, const char *folder)
{
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_ends_any_case(names.items[i], ".kproj"))
            continue;
        KeySearch root = {.key = "content"};
        key_scan_opening(arena, path_join(arena, folder, names.items[i]), &root, 1);
        return subfolder_any_case(arena, folder,
                                  root.values.count ? root.values.items[0] : "content");
    }
    return NULL;
}

static bool looks_like_root(Arena *arena, const char *folder)
{
    return path_is_file(path_join(arena, folder, "kerosene.kdef"))
           || (path_is_folder(path_join(arena, folder, "maps"))
               && (path_is_folder(path_join(arena, folder, "materials"))
                   || path_is_folder(path_join(arena, folder, "scripts"))));
}

static const char *root_by_layout(Arena *arena, const char *folder)
{
    if (looks_like_root(arena, folder))
        return "";
    return looks_like_root(arena, path_join(arena, folder, "content")) ? "content" : NULL;
}

/* A stranger's project file, or a link called `content`, must not make a root of other folders than
 * its own. */
static bool stays_inside(Arena *arena, const char *named_in, const char *root)
{
    const char *inside = path_resolve(arena, named_in), *real = path_resolve(arena, root);
    const char *rest = inside && real ? path_below(inside, real) : NULL;
    return rest && *rest != '.' && !strstr(rest, "/.");
}

/* A home folder may well hold maps/ and scripts/, and all that is private too. */
static bool holds_users_home(Arena *arena, const char *folder)
{
    const char *home = getenv("HOME") ? getenv("HOME") : getenv("USERPROFILE");
    home = home && *home ? path_resolve(arena, home) : NULL;
    return home && path_below(folder, home);
}

static const char *climb(Arena *arena, const char *top, const char *folder, RootTest *test)
{
    for (int level = 0; level <= MOST_LEVELS; level++) {
        const char *found = test(arena, path_join(arena, top, folder));
        const char *root = found ? path_tidy(arena, path_join(arena, folder, found)) : NULL;
        /* Below a `top`, the root cannot leave it, and the project's links are checked anyway. */
        if (root && *found && !*top && !stays_inside(arena, folder, root))
            root = folder;
        if (root && !*top && holds_users_home(arena, root))
            return NULL;
        if (root || text_equal(folder, path_folder(arena, folder)))
            return root;
        folder = path_folder(arena, folder);
    }
    return NULL;
}

const char *project_root(Arena *arena, const char *top, const char *folder)
{
    const char *root = climb(arena, top, folder, root_by_project_file);
    return root ? root : climb(arena, top, folder, root_by_layout);
}

bool project_resolve_content(Arena *arena, TextList content, TextList *out, Error *err)
{
    *out = (TextList){0};
    for (size_t i = 0; i < content.count; i++) {
        const char *folder = path_resolve(arena, content.items[i]);
        if (!folder || !path_is_folder(folder))
            return error_set(err, ERROR_USAGE, "invalid_option", "--content %s is not a folder",
                             content.items[i]);
        LIST_PUSH(arena, out, folder);
    }
    return true;
}

static const char *home_as_typed(Arena *arena, const Neighbourhood *near, const char *typed)
{
    for (const char *below = near->path; *below; below = path_folder(arena, below)) {
        if (!text_equal(text_file_name(typed), text_file_name(below)))
            return near->home;
        typed = path_folder(arena, typed);
    }
    return typed;
}

/* The engine loads levels from maps/, so there they are content, whoever made them. */
static bool is_level_in_maps(Arena *arena, const char *path)
{
    return text_equal_any_case(text_file_name(path_folder(arena, path)), "maps")
           && (project_is_compiled(path) || text_ends_any_case(path, ".kwalk")
               || text_ends_any_case(path, ".lit"));
}

bool project_is_notice(const char *folder, const char *path)
{
    static const char *const NAMES[] = {"readme",  "license", "licence",
                                        "copying", "credits", "notice"};
    const char *name = path_below(folder, path);
    for (size_t i = 0; name && !strchr(name, '/') && i < COUNT_OF(NAMES); i++)
        if (text_starts_any_case(name, NAMES[i]))
            return true;
    return false;
}

TextList project_files(Arena *arena, FileSearch *search)
{
    LocatedList all = search_list_deep(search, 0, "");
    TextList files = {0};
    json_t *outputs = json_object(); /* of each folder that has a report */
    for (const Located *file = all.items; file && file < all.items + all.count; file++) {
        const char *folder = path_folder(arena, file->local);
        if (text_equal(text_file_name(file->path), "report.json"))
            json_object_set_new_nocheck(outputs, folder, outputs_in(arena, folder));
    }
    for (const Located *file = all.items; file && file < all.items + all.count; file++)
        if (!json_object_get(json_object_get(outputs, path_folder(arena, file->local)),
                             text_file_name(file->path))
            || is_level_in_maps(arena, file->local))
            LIST_PUSH(arena, &files, file->path);
    json_decref(outputs);
    return files;
}

bool project_check_input(Arena *arena, const char *file, TextList content, Error *err)
{
    if (search_is_plain_link(arena, file))
        return true;
    SearchPaths paths = {0};
    LIST_PUSH(arena, &paths.folders, path_folder(arena, file));
    for (size_t i = 0; i < content.count; i++)
        LIST_PUSH(arena, &paths.folders, content.items[i]);
    return search_check_reach(search_open(arena, paths), file, err);
}

bool project_check_entry(Arena *arena, const char *entry, const char *map, Error *err)
{
    if (!entry)
        return true;
    const char *folder = path_resolve(arena, path_folder(arena, map));
    const char *whole = path_join(arena, folder ? folder : "", text_file_name(map));
    return text_ends_any_case(whole, path_join(arena, "/", path_tidy_relative(arena, entry)))
           || error_set(err, ERROR_USAGE, "invalid_option",
                        "`entry` picks one of a project's maps, but %.150s is a lone map, and not "
                        "\"%.150s\"",
                        map, entry);
}

/* What holds `folder`, if that is the maps/ of a .map; or NULL. */
static const char *above_maps(Arena *arena, const char *file, const char *folder)
{
    const char *above = path_folder(arena, folder);
    return text_ends_any_case(file, ".map") && text_equal_any_case(text_file_name(folder), "maps")
                   && !holds_users_home(arena, above)
               ? above
               : NULL;
}

/* A picture beside a map may be a mere screenshot, and so says nothing. */
static bool holds_a_companion(Arena *arena, FileSearch *search, const char *pattern,
                              const char *name)
{
    if (!strstr(pattern, "NAME"))
        return false;
    const char *top = arena_text(arena, pattern, strcspn(pattern, "/"));
    bool is_deep = strchr(pattern, '/') != strrchr(pattern, '/');
    LocatedList files = (is_deep ? search_list_deep : search_list)(search, 0, top);
    static const AssetKind PICTURES = {.extensions = {".tga", ".jpg", ".png"}};
    for (size_t i = 0; i < files.count; i++)
        if (game_file_fits(arena, pattern, name, files.items[i].path)
            && !(text_equal(top, "maps") && asset_has_extension(&PICTURES, files.items[i].path)))
            return true;
    return false;
}

/* A map that needs no shader of its own has no scripts/ to mark its game folder. Its images mark
 * it then, unless they come from WADs, or else a file that some game seeks by the level's name. */
static bool is_game_folder_of(Arena *arena, const char *above, const char *file)
{
    KeySearch wads = {.key = "wad"};
    key_scan_opening(arena, file, &wads, 1);
    bool has_wads = wads.values.count && *wads.values.items[0];
    if (*subfolder_any_case(arena, above, "levelshots")
        || (!has_wads && *subfolder_any_case(arena, above, "textures")
            && !*subfolder_any_case(arena, path_folder(arena, file), "textures")))
        return true;
    SearchPaths paths = {0};
    LIST_PUSH(arena, &paths.folders, above);
    FileSearch *search = search_open(arena, paths);
    const char *name = text_with_extension(arena, text_file_name(file), "");
    for (GameName game = GAME_NONE; game < GAME_COUNT; game++)
        for (const char *const *pattern = game_rules(game)->files; *pattern; pattern++)
            if (holds_a_companion(arena, search, *pattern, name))
                return true;
    return false;
}

/* The game folder or unpacked package of which `folder` is the maps/, if the map is a .map. Its
 * author names the game's files with --content, and still means the shaders beside the map. */
static const char *mappers_folder(Arena *arena, const char *file, const char *folder,
                                  TextList given)
{
    const char *above = above_maps(arena, file, folder);
    if (!above)
        return NULL;
    if (search_path_in_package(arena_printf(arena, "%s/maps", text_file_name(above))))
        return above;
    for (size_t i = 0; i < given.count; i++)
        if (path_below(given.items[i], folder))
            return NULL;
    return given.count && path_is_folder(path_join(arena, above, "scripts")) ? above : NULL;
}

bool project_neighbourhood(Arena *arena, const char *file, TextList content, Neighbourhood *out,
                           Error *err)
{
    const char *folder = path_resolve(arena, path_folder(arena, file));
    if (!folder || !path_is_file(file))
        return error_set(err, ERROR_INPUT, "unreadable_file", "there is no file %s", file);
    TextList roots;
    if (!project_resolve_content(arena, content, &roots, err))
        return false;
    const char *own = mappers_folder(arena, file, folder, roots);
    if (!roots.count && !own) {
        const char *root = project_root(arena, "", folder), *here = path_resolve(arena, "");
        root = root || !here ? root : project_root(arena, "", here);
        if (root)
            LIST_PUSH(arena, &roots, root);
    }

    *out = (Neighbourhood){.home = own};
    for (size_t i = 0; i < roots.count; i++) {
        if (!out->home && path_below(roots.items[i], folder))
            out->home = roots.items[i];
        else if (!own || !text_equal(own, roots.items[i]))
            LIST_PUSH(arena, &out->others, roots.items[i]);
    }
    if (!out->home) {
        const char *above = above_maps(arena, file, folder);
        out->home = above && is_game_folder_of(arena, above, file) ? above : folder;
    }
    out->path = path_join(arena, path_below(out->home, folder), text_file_name(file));
    out->shown_home = home_as_typed(arena, out, file);
    return project_check_input(arena, file, project_search_paths(arena, out).folders, err);
}

SearchPaths project_search_paths(Arena *arena, const Neighbourhood *neighbourhood)
{
    SearchPaths paths = {.lone_map = neighbourhood->path};
    LIST_PUSH(arena, &paths.folders, neighbourhood->home);
    for (size_t i = 0; i < neighbourhood->others.count; i++)
        LIST_PUSH(arena, &paths.folders, neighbourhood->others.items[i]);
    return paths;
}
