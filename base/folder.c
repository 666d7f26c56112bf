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

const char *path_tidy_relative(Arena *arena, const char *path)
{
    const char *tidy = "";
    for (const char *at = path + strspn(path, "/\\"); *at; at += strspn(at, "/\\")) {
        const char *part = arena_text(arena, at, strcspn(at, "/\\"));
        at += strlen(part);
        if (text_equal(part, "..") && *tidy && !text_equal(text_file_name(tidy), ".."))
            tidy = path_folder(arena, tidy);
        else if (!text_equal(part, "."))
            tidy = path_join(arena, tidy, part);
    }
    return tidy;
}

const char *path_tidy(Arena *arena, const char *path)
{
    const char *tidy = path_tidy_relative(arena, path);
    return path_below("..", tidy) ? NULL : path_join(arena, *path == '/' ? "/" : "", tidy);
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

static FileType type_of_path(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return IS_SPECIAL;
    return S_ISREG(status.st_mode)   ? IS_FILE
           : S_ISDIR(status.st_mode) ? IS_FOLDER
           : S_ISLNK(status.st_mode) ? IS_LINK
                                     : IS_SPECIAL;
}

bool path_is_link(const char *path)
{
    return type_of_path(path) == IS_LINK;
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

TextList paths_sorted(TextList paths)
{
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, by_text);
    return paths;
}

/* Most file systems tell the type with the name, which saves a call for each file. */
static FileType type_of_entry(Arena *arena, const char *folder, const struct dirent *entry)
{
#ifdef DT_REG
    if (entry->d_type == DT_REG || entry->d_type == DT_DIR)
        return entry->d_type == DT_REG ? IS_FILE : IS_FOLDER;
#endif
    return type_of_path(path_join(arena, folder, entry->d_name));
}

static bool entries_in(Arena *arena, const char *folder, bool hidden, FolderEntries *out)
{
    *out = (FolderEntries){0};
    DIR *listing = opendir(or_here(folder));
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if ((entry->d_name[0] == '.') == hidden && !text_equal(entry->d_name, "__MACOSX"))
            LIST_PUSH(arena, out,
                      (FolderEntry){arena_text(arena, entry->d_name, strlen(entry->d_name)),
                                    type_of_entry(arena, folder, entry)});
    closedir(listing);
    return true;
}

bool folder_entries(Arena *arena, const char *folder, FolderEntries *out)
{
    return entries_in(arena, folder, false, out);
}

static TextList names_in(Arena *arena, const char *folder, bool hidden)
{
    FolderEntries entries;
    TextList names = {0};
    entries_in(arena, folder, hidden, &entries);
    for (size_t i = 0; i < entries.count; i++)
        LIST_PUSH(arena, &names, entries.items[i].name);
    return paths_sorted(names);
}

TextList folder_names(Arena *arena, const char *folder)
{
    return names_in(arena, folder, false);
}

TextList folder_hidden_names(Arena *arena, const char *folder)
{
    return names_in(arena, folder, true);
}

static void add_files(Arena *arena, const char *top, const char *below, TextList *files)
{
    FolderEntries entries;
    folder_entries(arena, path_join(arena, top, below), &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = path_join(arena, below, entries.items[i].name);
        if (entries.items[i].type == IS_FOLDER)
            add_files(arena, top, path, files);
        else if (path_is_file(path_join(arena, top, path)))
            LIST_PUSH(arena, files, path);
    }
}

TextList folder_files(Arena *arena, const char *folder)
{
    TextList files = {0};
    add_files(arena, folder, "", &files);
    return paths_sorted(files);
}

const char *path_as_spelt(Arena *arena, const char *top, const char *path)
{
    if (path_is_file(path_join(arena, top, path)))
        return path;
    const char *folder = path_folder(arena, path), *local = path_join(arena, top, folder);
    TextList names = folder_names(arena, *local ? local : ".");
    for (size_t i = 0; i < names.count; i++)
        if (text_equal_any_case(names.items[i], text_file_name(path)))
            return path_join(arena, folder, names.items[i]);
    return path;
}
