#include "base/project.h"

#include "base/folder.h"
#include "base/key_scan.h"
#include "base/prefabs.h"
#include "base/recipe_files.h"
#include "base/text.h"

enum { MOST_LEVELS = 6 };

/* The root's path from `folder`, or NULL. */
typedef const char *RootTest(Arena *arena, const char *folder);

bool project_is_map(const char *name)
{
    return text_ends_any_case(name, ".kmap") || text_ends_any_case(name, ".map")
           || text_ends_any_case(name, ".vmf") || recipe_name_fits(name);
}

bool project_is_compiled(const char *name)
{
    return text_ends_any_case(name, ".bsp") || text_ends_any_case(name, ".kbsp");
}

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
        const char *root =
            key_scan_opening(arena, path_join(arena, folder, names.items[i]), "content");
        return subfolder_any_case(arena, folder, root ? root : "content");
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

static const char *climb(Arena *arena, const char *top, const char *folder, RootTest *test)
{
    for (int level = 0; level <= MOST_LEVELS; level++) {
        const char *found = test(arena, path_join(arena, top, folder));
        const char *root = found ? path_tidy(arena, path_join(arena, folder, found)) : NULL;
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

static bool is_output(Arena *arena, const char *path)
{
    enum { OF_LEVELS = 4 };
    static const char *const EXTENSIONS[] = {".kbsp",  ".kwalk", ".bsp", ".lit",
                                             ".vault", ".pk3",   ".zip", ".prt",
                                             ".kleak", ".pts",   ".lin", ".minisig"};
    const char *name = text_file_name(path), *folder = path_folder(arena, path);
    bool is_in_maps = text_equal_any_case(text_file_name(folder), "maps");
    bool may_be = text_equal(name, "report.json") || text_equal(name, "manifest.json")
                  || text_equal(name, "audit.json");
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        may_be |= text_ends_any_case(name, EXTENSIONS[i]) && !(is_in_maps && i < OF_LEVELS);
    return may_be && path_is_file(path_join(arena, folder, "report.json"));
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

TextList project_files(Arena *arena, const char *folder)
{
    TextList all = folder_files(arena, folder), files = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!is_output(arena, path_join(arena, folder, all.items[i])))
            LIST_PUSH(arena, &files, all.items[i]);
    return files;
}

TextList project_wads(Arena *arena, const char *list)
{
    TextList wads = {0};
    for (const char *at = list; at && *at; at += *at == ';') {
        size_t length = strcspn(at, ";");
        const char *path = text_trimmed(arena, arena_text(arena, at, length));
        if (text_ends_any_case(path, ".wad"))
            LIST_PUSH(arena, &wads, path);
        at += length;
    }
    return wads;
}

/* Editors write a WAD's path whole, or from the map's folder. */
static void add_wad_folders(Arena *arena, const char *map, const char *folder, Neighbourhood *out)
{
    TextList wads = project_wads(arena, key_scan_opening(arena, map, "wad"));
    for (size_t i = 0; i < wads.count; i++) {
        const char *named = wads.items[i];
        const char *path =
            path_tidy(arena, path_is_absolute(named) ? named : path_join(arena, folder, named));
        TextList known = project_folders(arena, out);
        bool is_new = path && path_is_file(path);
        for (size_t j = 0; is_new && j < known.count; j++)
            is_new = !path_below(known.items[j], path);
        if (is_new)
            LIST_PUSH(arena, &out->others, path_folder(arena, path));
    }
}

static bool has_prefab_above(Arena *arena, const Neighbourhood *near)
{
    LocatedList maps = {0};
    LIST_PUSH(arena, &maps, (Located){near->path, path_join(arena, near->home, near->path)});
    return prefabs_follow(arena, project_folders(arena, near), &maps);
}

/* The compiler opens nothing above its folders, so the home climbs until it holds the prefabs. The
 * first home is still searched, next. */
static void reach_prefabs(Arena *arena, Neighbourhood *near)
{
    TextList before = project_folders(arena, near);
    for (int level = 0; level < MOST_LEVELS && has_prefab_above(arena, near); level++) {
        near->path = path_join(arena, text_file_name(near->home), near->path);
        near->home = path_folder(arena, near->home);
        near->others = before;
    }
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
    if (!roots.count) {
        const char *root = project_root(arena, "", folder), *here = path_resolve(arena, "");
        root = root || !here ? root : project_root(arena, "", here);
        if (root)
            LIST_PUSH(arena, &roots, root);
    }

    *out = (Neighbourhood){0};
    for (size_t i = 0; i < roots.count; i++) {
        if (!out->home && path_below(roots.items[i], folder))
            out->home = roots.items[i];
        else
            LIST_PUSH(arena, &out->others, roots.items[i]);
    }
    out->home = out->home ? out->home : folder;
    out->path = path_join(arena, path_below(out->home, folder), text_file_name(file));
    if (project_is_map(file))
        reach_prefabs(arena, out);
    out->shown_home = home_as_typed(arena, out, file);
    if (text_ends_any_case(file, ".map"))
        add_wad_folders(arena, file, folder, out);
    return true;
}

TextList project_folders(Arena *arena, const Neighbourhood *neighbourhood)
{
    TextList folders = {0};
    LIST_PUSH(arena, &folders, neighbourhood->home);
    for (size_t i = 0; i < neighbourhood->others.count; i++)
        LIST_PUSH(arena, &folders, neighbourhood->others.items[i]);
    return folders;
}
