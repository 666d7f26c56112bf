/* What a file's name says: whether it is a map, a compiled level or a recipe, which files go with a
 * recipe, and which names a build may use. */
#pragma once
#include "base/arena.h"

/* Whether the name ends in .kmap, .map or .vmf, in any case, or could be a recipe's. */
bool project_is_map(const char *name);

/* Whether it ends in .bsp or .kbsp. */
bool project_is_compiled(const char *name);

/* Either of those: a file that is built as it is, not unpacked. */
static inline bool project_is_lone(const char *name)
{
    return project_is_map(name) || project_is_compiled(name);
}

/* Whether it ends in .ron or .json, and is not kiln.json. */
bool recipe_name_fits(const char *name);

/* Whether it ends in .damage.ron or .damage.json; in .materials.ron or .materials.json. */
bool recipe_name_is_log(const char *name);
bool recipe_name_is_library(const char *name);

/* Those endings are common, so a file that nobody chose counts only if it has a recipe's words. */
bool recipe_file_looks_right(const char *local);

/* The names under which a recipe's material library, or its damage log, may lie beside it. The
 * first that exists counts. */
TextList recipe_library_names(Arena *arena, const char *recipe);
TextList recipe_log_names(Arena *arena, const char *recipe);

/* The engine's name for a material key. A file's name cannot hold a colon, so ashlar's namespace
 * becomes a folder. */
const char *recipe_material_name(Arena *arena, const char *key);

enum { NAME_MOST_ARTIFACT_BYTES = 200, NAME_MOST_PATH_BYTES = 1024 };

/* One file name in UTF-8 that does not start with a dot or hold a control character or any of
 * `/ \ : * ? " < > |`. It is none of the names that the runner of a graph serves itself:
 * manifest.json, report.json and *.minisig. */
bool name_is_artifact(const char *name);

/* A relative path with no empty, `.` or `..` part, no backslash and no control character. */
bool name_is_safe_path(const char *path);
