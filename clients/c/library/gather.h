/* Finds the files that a build of a map or a project folder needs. It scans the sources for names,
 * and looks each up through contract/search.h, as the compiler does. */
#pragma once
#include "contract/search.h"

/* The map comes first. Then its kiln.json files, its prefabs and instances, and whatever the
 * content has of its WADs, palette, materials, models and sounds. What cannot be found is left for
 * the compiler to report, since the server may have it. `content` is what --content gave.
 * `text` is the file that is read and sent in the map's name, which is mostly the map itself. */
bool gather_map(Arena *arena, const char *map, const char *text, TextList content,
                const char *tool_flags, LocatedList *out, RefusalList *refusals, Error *err);

/* All of the folder's files, and what its maps and materials name of `content`. Fails if the folder
 * holds a link that may not be followed. */
bool gather_project(Arena *arena, const char *folder, TextList content, const char *tool_flags,
                    LocatedList *out, RefusalList *refusals, Error *err);

/* Editors pass a map's name without its extension. Returns the map that `input` then stands for,
 * and otherwise `input` itself. */
const char *input_with_extension(Arena *arena, const char *input);
