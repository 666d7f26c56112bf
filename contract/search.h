/* Finds the files that a map names. The compiler reads what this finds and the client sends it, so
 * a local and a remote build see the same files.
 *
 * A map may be a stranger's, and may lie beside the user's private files. So a name is matched
 * against the folders' listings, and never handed to the system as the map spells it:
 *
 * - Hidden files and folders do not exist.
 * - A symbolic link is followed only if its resolved target lies in one of the folders, with no
 *   hidden part in its path from there.
 * - A lone map may name a WAD or a prefab outside the folders, as editors write such paths. It gets
 *   one only by a path with no hidden part, and only if the file's own bytes show that it is a WAD
 *   or a map. Nothing else near that file can be had, but a WAD's palette and texture lights.
 *
 * Names match in any case and with either slash. Folders are listed on first use, and one that is
 * missing holds nothing. A search serves one thread. */
#pragma once
#include "base/arena.h"

enum { SEARCH_MOST_LEVELS_UP = 6 };

typedef struct {
    TextList folders; /* in the order in which they are searched */
    /* A lone map on the user's own disk, as its path from the first folder, which is then absolute.
     * NULL for a project or an upload, from which no path leads out. */
    const char *lone_map;
    /* If it is bounded, the folders hold only these local paths and what lies below them. */
    bool is_bounded;
    TextList bounds;
} SearchPaths;

typedef struct {
    const char *path;  /* from the folder that has it, as it is spelt on disk */
    const char *local; /* on this machine; NULL if nothing was found */
} Located;

typedef LIST(Located) LocatedList;

/* A file that is there, and that the rules above keep from a build. */
typedef struct {
    const char *code; /* of the diagnostic */
    const char *local;
    const char *message;
} Refusal;

typedef LIST(Refusal) RefusalList;

#define REFUSAL_HINT "If the build may read it, name its folder with --content, or copy it here."

typedef struct FileSearch FileSearch;

/* The search and all its answers live in the arena. */
FileSearch *search_open(Arena *arena, SearchPaths paths);

/* The file at `path` in the first folder that has it; or else in an unpacked package, which is a
 * `.pk3dir` or `.dpkdir` directly in a folder. */
Located search_file(FileSearch *search, const char *path);

/* For the path of a file that was found in such a package: the rest of it. Otherwise NULL. */
const char *search_path_in_package(const char *path);

/* The shallowest file called `name`, in the first folder that has one. After the folders come those
 * of a lone map's WADs. */
Located search_by_name(FileSearch *search, const char *name);

/* A WAD as a `wad` key names it: by its path, or else by its name alone. */
Located search_wad(FileSearch *search, const char *named);

/* The picture that stands in for a WAD's texture: at any depth below textures/, or else directly in
 * a folder. No file's name holds a `*`, so editors write `#`. */
Located search_picture(FileSearch *search, const char *texture, const char *extension);

/* A prefab, a recipe or a recipe's companion. `path` may start with `..`, and so may the answer's.
 * Only a source counts, so that a map cannot pass off any other file as its prefab. */
Located search_source(FileSearch *search, const char *path);

/* Where to seek what a file in `folder` includes: beside it, then in each folder above, as Hammer
 * does. */
TextList search_source_paths(Arena *arena, const char *folder, const char *name);

/* All files of a folder that the user named, as sorted paths from it. Fails if it holds a link that
 * may not be followed, or a folder that cannot be read. */
bool search_whole_folder(Arena *arena, const char *folder, TextList *out, Error *err);

/* The files directly inside `subfolder`, which may be "", of the folder with that index, and
 * then inside that of its unpacked packages. */
LocatedList search_list(FileSearch *search, size_t folder, const char *subfolder);

/* The same at any depth, sorted by path. It adds a refusal for each link that it cannot follow, and
 * each folder that it cannot read. */
LocatedList search_list_deep(FileSearch *search, size_t folder, const char *subfolder);

/* For a path that the caller made, and not a map: fails unless it leads to where a link may. */
bool search_check_reach(FileSearch *search, const char *local, Error *err);

/* What was refused so far, each once. */
RefusalList search_refusals(const FileSearch *search);

/* Fails with the first of them. */
bool search_refused_none(const FileSearch *search, Error *err);

/* The paths in the value of a `wad` key, which may be NULL. */
TextList search_split_wads(Arena *arena, const char *list);

/* Whether a link that the user named may be followed wherever it leads: to a map or a level of the
 * same extension, with no hidden part beyond what the two paths share. Any other file passes. */
bool search_is_plain_link(Arena *arena, const char *local);
