#include "contract/prefabs.h"

#include "base/folder.h"
#include "base/text.h"
#include "contract/file_names.h"
#include "contract/key_scan.h"
#include "contract/map_limits.h"

static bool is_listed(const LocatedList *maps, const char *path)
{
    for (size_t i = 0; i < maps->count; i++)
        if (text_equal_any_case(maps->items[i].path, path))
            return true;
    return false;
}

static void add_first_found(Arena *arena, FileSearch *search, const char *folder, TextList paths,
                            LocatedList *maps)
{
    Located found = {0};
    for (size_t i = 0; !found.local && i < paths.count; i++)
        found = search_source(search, path_join(arena, folder, paths.items[i]));
    if (found.local && !is_listed(maps, found.path))
        LIST_PUSH(arena, maps, found);
}

static void add_companions(Arena *arena, FileSearch *search, const char *recipe, bool stands_alone,
                           LocatedList *maps)
{
    const char *folder = path_folder(arena, recipe);
    if (recipe_name_is_log(recipe) || recipe_name_is_library(recipe))
        return;
    add_first_found(arena, search, folder, recipe_library_names(arena, recipe), maps);
    if (stands_alone)
        add_first_found(arena, search, folder, recipe_log_names(arena, recipe), maps);
}

static void add_included(Arena *arena, FileSearch *search, Located map, LocatedList *maps)
{
    const char *folder = path_folder(arena, map.path);
    KeySearch keys[] = {{.key = "_external_map"}, {.key = "file"}, {.key = "damage"}};
    key_scan(arena, map.local, keys, COUNT_OF(keys));
    for (const KeySearch *key = keys; key < keys + COUNT_OF(keys); key++)
        for (size_t i = 0; i < key->values.count; i++)
            add_first_found(arena, search, "",
                            search_source_paths(arena, folder, key->values.items[i]), maps);
}

void prefabs_follow(Arena *arena, FileSearch *search, LocatedList *maps)
{
    for (size_t i = 0, given = maps->count; i < maps->count && i < given + MAP_MOST_INCLUDES; i++) {
        if (recipe_name_fits(maps->items[i].path))
            add_companions(arena, search, maps->items[i].path, i < given, maps);
        else
            add_included(arena, search, maps->items[i], maps);
    }
}
