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

/* The same, but one that climbs keeps its leading `..` parts. Leading slashes are dropped. */
const char *path_tidy_relative(Arena *arena, const char *path);

/* The absolute path without `.` and `..`, or NULL if nothing is there. */
const char *path_resolve(Arena *arena, const char *path);

/* `path` is from `top`. Returns it with its last part as the folder spells that, for a file that is
 * there only in another case; and otherwise as it is. */
const char *path_as_spelt(Arena *arena, const char *top, const char *path);

bool path_is_absolute(const char *path);
bool path_is_folder(const char *path);
bool path_is_file(const char *path);
bool path_is_link(const char *path);

typedef enum { IS_FILE, IS_FOLDER, IS_LINK, IS_SPECIAL } FileType;

typedef struct {
    const char *name;
    FileType type;
} FolderEntry;

typedef LIST(FolderEntry) FolderEntries;

/* What lies directly inside, in no order. Hidden names are left out, and so is __MACOSX. On failure
 * errno says why. */
bool folder_entries(Arena *arena, const char *folder, FolderEntries *out);

/* Their names, sorted. A folder that cannot be read holds nothing. */
TextList folder_names(Arena *arena, const char *folder);

/* Those that start with a dot, `.` and `..` among them. */
TextList folder_hidden_names(Arena *arena, const char *folder);

/* The files at any depth of a folder that is trusted, as sorted paths from it. Links to files are
 * followed wherever they lead, so a user's or a stranger's folder is listed by contract/search.h.
 */
TextList folder_files(Arena *arena, const char *folder);

/* By the bytes of each path. */
TextList paths_sorted(TextList paths);
