#include "base/folder.h"

#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#ifdef _WIN32
#define lstat stat
#define S_ISLNK(mode) false
#define realpath(path, out) _fullpath(out, path, 0)
#endif

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    bool needs_slash = *folder && *name && folder[strlen(folder) - 1] != '/';
    return arena_printf(arena, "%s%s%s", folder, needs_slash ? "/" : "", name);
}

const char *path_folder(Arena *arena, const char *path)
{
    size_t length = (size_t)(text_file_name(path) - path);
    return arena_text(arena, path, length > 1 ? length - 1 : length);
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0)
        return NULL;
    if (!length || folder[length - 1] == '/' || !path[length])
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

const char *path_tidy(Arena *arena, const char *path)
{
    const char *start = *path == '/' ? "/" : "", *tidy = start;
    for (const char *at = path; *at; at += strspn(at, "/\\")) {
        const char *part = arena_text(arena, at, strcspn(at, "/\\"));
        at += strlen(part);
        if (text_equal(part, "..") && text_equal(tidy, start))
            return NULL;
        if (!text_equal(part, "."))
            tidy = text_equal(part, "..") ? path_folder(arena, tidy) : path_join(arena, tidy, part);
    }
    return tidy;
}

bool path_is_absolute(const char *path)
{
    return *path == '/' || (*path && path[1] == ':');
}

static const char *or_here(const char *path)
{
    return *path ? path : ".";
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(or_here(path), &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *path_resolve(Arena *arena, const char *path)
{
    char *found = path_is_file(path) || path_is_folder(path) ? realpath(or_here(path), NULL) : NULL;
    char *resolved = found ? arena_text(arena, found, strlen(found)) : NULL;
    free(found);
#ifdef _WIN32
    for (char *at = resolved; at && (at = strchr(at, '\\'));)
        *at = '/';
#endif
    return resolved;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static TextList sorted(TextList list)
{
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_text);
    return list;
}

static TextList names_in(Arena *arena, const char *folder, bool hidden)
{
    TextList names = {0};
    DIR *listing = opendir(or_here(folder));
    if (!listing)
        return names;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if ((entry->d_name[0] == '.') == hidden && !text_equal(entry->d_name, "__MACOSX"))
            LIST_PUSH(arena, &names, arena_text(arena, entry->d_name, strlen(entry->d_name)));
    closedir(listing);
    return sorted(names);
}

TextList folder_names(Arena *arena, const char *folder)
{
    return names_in(arena, folder, false);
}

TextList folder_hidden_names(Arena *arena, const char *folder)
{
    return names_in(arena, folder, true);
}

static void add_files(Arena *arena, const char *top, const char *below, bool links, TextList *files)
{
    TextList names = folder_names(arena, path_join(arena, top, below));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, below, names.items[i]);
        const char *whole = path_join(arena, top, path);
        struct stat status;
        if (lstat(whole, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            add_files(arena, top, path, links, files);
        else if (links ? S_ISLNK(status.st_mode) : S_ISREG(status.st_mode) || path_is_file(whole))
            LIST_PUSH(arena, files, path);
    }
}

TextList folder_files(Arena *arena, const char *folder)
{
    TextList files = {0};
    add_files(arena, folder, "", false, &files);
    return sorted(files);
}

TextList folder_links(Arena *arena, const char *folder)
{
    TextList links = {0};
    add_files(arena, folder, "", true, &links);
    return sorted(links);
}
