/* Which files are building recipes, and which go with one. The compiler and the client share
 * these rules, so that a local and a remote build see the same files. */
#pragma once
#include "base/arena.h"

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
