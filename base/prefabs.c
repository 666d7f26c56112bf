#include "base/prefabs.h"

#include "base/folder.h"
#include "base/key_scan.h"
#include "base/map_limits.h"
#include "base/project.h"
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
        else if (!is_listed(maps, found.path))
            LIST_PUSH(arena, maps, found);
    }
    return climbs;
}

bool prefabs_follow(Arena *arena, TextList folders, LocatedList *maps)
{
    bool climbs = false;
    for (size_t i = 0, most = maps->count + MAP_MOST_INCLUDES; i < maps->count && i < most; i++) {
        KeySearch named[] = {{.key = "_external_map"}, {.key = "file"}};
        key_scan(arena, maps->items[i].local, named, COUNT_OF(named));
        for (size_t key = 0; key < COUNT_OF(named); key++)
            climbs |= follow(arena, folders, maps->items[i], named[key].values, maps);
    }
    return climbs;
}
