/* Where a map's content lies. The compiler and the client share these rules, so that a local and
 * a remote build see the same files. */
#pragma once
#include "contract/file_names.h"
#include "contract/search.h"

/* The folder of an upload in which a client sends content from outside the map's own folder or
 * project. Being hidden, it stays out of the vault and of the search for a map and a root. */
#define PROJECT_SENT_CONTENT ".kiln-content"

/* The content root of a file in `folder`, or NULL. Climbs six levels for a .kproj, then six for a
 * folder (or its `content` child) that holds kerosene.kdef, or maps/ with materials/ or scripts/.
 * `folder` and the result are paths from `top`, which the search never leaves. */
const char *project_root(Arena *arena, const char *top, const char *folder);

/* The files of the search's first folder, as sorted paths from it, but without the outputs of
 * earlier builds, which outputs.h knows. Levels in maps/ do count, since
 * the engine loads them from there. Ask the search what it refused. */
TextList project_files(Arena *arena, FileSearch *search);

/* Whether the path is that of a readme, a licence or the like, directly in the folder. */
bool project_is_notice(const char *folder, const char *path);

/* The folders to search for a file on the user's own disk. */
typedef struct {
    const char *home; /* the content folder that holds the file, or else the file's own folder */
    const char *shown_home; /* the same folder, as the user typed it where they did */
    const char *path;       /* of the file, from `home` */
    TextList others;
} Neighbourhood;

/* `content` is what --content gave; without any, the root is sought from the file's folder and
 * then from the working folder. A .map in maps/ is at home in the folder above, even beside
 * `content`, if that holds scripts/ or is an unpacked package. Fails if the file or a given folder
 * is not there, or if the file is a link that search.h would not follow. */
bool project_neighbourhood(Arena *arena, const char *file, TextList content, Neighbourhood *out,
                           Error *err);

/* Resolves each of --content's folders. Fails as ERROR_USAGE if one is not there. */
bool project_resolve_content(Arena *arena, TextList content, TextList *out, Error *err);

/* The home, then the others. */
SearchPaths project_search_paths(Arena *arena, const Neighbourhood *neighbourhood);

/* For the file that a user names: fails if it is a link that may lead to a private file, as one in
 * a stranger's folder can. `content` is what --content gave, resolved. */
bool project_check_input(Arena *arena, const char *file, TextList content, Error *err);

/* The option `entry` has nothing to pick from with a lone map, so it must be absent or name it. */
bool project_check_entry(Arena *arena, const char *entry, const char *map, Error *err);
