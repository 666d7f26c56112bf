/* Which of Quake 3's packages a map draws on. The client inflates nothing, so this goes by the
 * names in a package's directory. */
#pragma once
#include "contract/search.h"

/* The .pk3 and .dpk files directly in the search's folders that may define one of the `textures`,
 * which are named as a map names them, or that hold one of the `files`. An entry counts only if no
 * loose file takes its place. */
LocatedList packages_needed(Arena *arena, FileSearch *search, size_t folder_count,
                            TextList textures, TextList files);
