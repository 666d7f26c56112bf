#include "base/prefabs.h"

#include "base/folder.h"
#include "base/key_scan.h"
#include "base/map_limits.h"
#include "base/project.h"
#include "base/recipe_files.h"
#include "base/search.h"
#include "base/text.h"

/* Beside the file that names it, then in each folder above. */
static Located locate(Arena *arena, TextList folders, const char *namer, const char *name)
{
    Located found = {0};
    for (const char *at = namer; !found.local && *at;) {
        at = path_folder(arena, at);
        found.path = path_tidy(arena, path_join(arena, at, name));
        found.local = found.path ? search_folders(arena, folders, found.path) : NULL;
    }
    return found;
}

static bool is_listed(const LocatedList *maps, const char *path)
{
    for (size_t i = 0; i < maps->count; i++)
        if (text_equal_any_case(maps->items[i].path, path))
            return true;
    return false;
}

static bool may_be_named(Located file)
{
    return !recipe_name_fits(file.path) || recipe_name_is_log(file.path)
           || recipe_file_looks_right(file.local);
}

/* The first of the names that lies beside the recipe. */
static void add_companion(Arena *arena, TextList folders, const char *recipe, TextList names,
                          LocatedList *maps)
{
    for (size_t i = 0; i < names.count; i++) {
        Located found = {path_join(arena, path_folder(arena, recipe), names.items[i])};
        found.local = search_folders(arena, folders, found.path);
        if (found.local && !is_listed(maps, found.path))
            LIST_PUSH(arena, maps, found);
        if (found.local)
            return;
    }
}

static void add_companions(Arena *arena, TextList folders, const char *path, bool stands_alone,
                           LocatedList *maps)
{
    if (recipe_name_is_log(path) || recipe_name_is_library(path))
        return;
    add_companion(arena, folders, path, recipe_library_names(arena, path), maps);
    if (stands_alone)
        add_companion(arena, folders, path, recipe_log_names(arena, path), maps);
}

static bool follow(Arena *arena, TextList folders, Located namer, TextList names, LocatedList *maps)
{
    bool climbs = false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!project_is_map(name) || path_is_absolute(name))
            continue;
        Located found = locate(arena, folders, namer.path, name);
        if (!found.local)
            climbs |= search_path(arena, path_folder(arena, namer.local), name) != NULL;
        else if (!is_listed(maps, found.path) && may_be_named(found))
            LIST_PUSH(arena, maps, found);
    }
    return climbs;
}

bool prefabs_follow(Arena *arena, TextList folders, LocatedList *maps)
{
    bool climbs = false;
    for (size_t i = 0, given = maps->count; i < maps->count && i < given + MAP_MOST_INCLUDES; i++) {
        if (recipe_name_fits(maps->items[i].path)) {
            add_companions(arena, folders, maps->items[i].path, i < given, maps);
            continue;
        }
        KeySearch named[] = {{.key = "_external_map"}, {.key = "file"}, {.key = "damage"}};
        key_scan(arena, maps->items[i].local, named, COUNT_OF(named));
        for (size_t key = 0; key < COUNT_OF(named); key++)
            climbs |= follow(arena, folders, maps->items[i], named[key].values, maps);
    }
    return climbs;
}
