/* Folders and paths. A path has `/` between its parts, and "" is the folder that it starts from.
 * The client uses this on Windows too. */
#pragma once
#include "base/arena.h"

/* Either side may be "". */
const char *path_join(Arena *arena, const char *folder, const char *name);

/* What comes before the last part: "a/b" of "a/b/c", "" of "c", and "/" of "/c". */
const char *path_folder(Arena *arena, const char *path);

/* The rest of `path` if it lies in `folder`, "" if they are one, else NULL. Compares only text. */
const char *path_below(const char *folder, const char *path);

/* With plain slashes and no `.` or `..`, by its text alone. NULL if it climbs out of its start. */
const char *path_tidy(Arena *arena, const char *path);

/* The absolute path without `.` and `..`, or NULL if nothing is there. */
const char *path_resolve(Arena *arena, const char *path);

bool path_is_absolute(const char *path);
bool path_is_folder(const char *path);
bool path_is_file(const char *path);

/* The names directly inside, sorted. Hidden ones are left out, and so is __MACOSX. A folder that
 * cannot be read holds nothing. */
TextList folder_names(Arena *arena, const char *folder);

/* Those that start with a dot, `.` and `..` among them. */
TextList folder_hidden_names(Arena *arena, const char *folder);

/* The files at any depth, as sorted paths from `folder`. Links to folders are not followed. */
TextList folder_files(Arena *arena, const char *folder);

/* Likewise the symbolic links, whatever they lead to. */
TextList folder_links(Arena *arena, const char *folder);
