/* The files that a package takes because its game, or the hub, asks for them by name. */
#pragma once
#include "compilers/pipeline/vault/packing.h"

/* A list of further patterns, one a line, directly in a content set or the operator's content. */
#define HUB_FILE_LIST "package-files.txt"

/* Their paths from the content root, for the level of that name. Outside a project only patterns
 * that name the level count, since a lone map may lie among private files. `packaged` has the
 * paths within the project's own packages. */
TextList companions_find(const Task *task, const char *name, bool is_project, TextList packaged);

/* The game looks for these files by the level's slug. If the file's own name starts with the
 * level's stem, this gives its path with the slug in the stem's place. Any other keeps its path, by
 * which the author's files refer to it. */
const char *companion_path(Arena *arena, const char *path, PackedLevel level);

/* The same for the level's name within a menu's entry or a minimap's script. */
Bytes companion_text(Arena *arena, const char *path, Bytes text, PackedLevel level);
