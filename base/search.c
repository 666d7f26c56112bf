#include "base/search.h"

#include "base/folder.h"
#include "base/text.h"

#include <stdio.h>

/* A map may lie in a home folder, whose whole tree would take minutes. */
enum { MOST_SEARCHED_FOLDERS = 2000 };

static const char *child_in_any_case(Arena *arena, const char *folder, const char *name)
{
    const char *exact = path_join(arena, folder, name);
    if (path_is_file(exact) || path_is_folder(exact))
        return exact;
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++)
        if (text_equal_any_case(names.items[i], name))
            return path_join(arena, folder, names.items[i]);
    return NULL;
}

const char *search_path(Arena *arena, const char *folder, const char *path)
{
    bool absolute = path_is_absolute(path);
    const char *found = absolute ? path : folder;
    for (const char *at = path; !absolute && found && *at; at += strspn(at, "/\\")) {
        size_t length = strcspn(at, "/\\");
        found = child_in_any_case(arena, found, arena_text(arena, at, length));
        at += length;
    }
    return found && path_is_file(found) ? path_tidy(arena, found) : NULL;
}

const char *search_folders(Arena *arena, TextList folders, const char *path)
{
    const char *found = NULL;
    for (size_t i = 0; !found && i < folders.count; i++)
        found = search_path(arena, folders.items[i], path);
    return found;
}

static const char *search_tree(Arena *arena, const char *top, const char *name)
{
    TextList queue = {0};
    LIST_PUSH(arena, &queue, top);
    for (size_t next = 0; next < queue.count && next < MOST_SEARCHED_FOLDERS; next++) {
        TextList names = folder_names(arena, queue.items[next]);
        for (size_t i = 0; i < names.count; i++) {
            const char *path = path_join(arena, queue.items[next], names.items[i]);
            if (path_is_folder(path))
                LIST_PUSH(arena, &queue, path);
            else if (text_equal_any_case(names.items[i], name))
                return path;
        }
    }
    return NULL;
}

const char *search_by_name(Arena *arena, TextList folders, const char *name)
{
    char found[4096] = "";
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0; !*found && i < folders.count; i++) {
        const char *path = search_tree(arena, folders.items[i], name);
        snprintf(found, sizeof found, "%s", path ? path : "");
        arena_rewind(arena, mark);
    }
    return *found ? arena_printf(arena, "%s", found) : NULL;
}
