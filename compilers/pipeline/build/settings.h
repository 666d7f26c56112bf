/* kiln.json: the options that a map's author keeps beside it or at the project's root. */
#pragma once
#include "contract/options.h"
#include "contract/search.h"

/* Gives `options` what it lacks from the kiln.json of `folder`, then from that of each folder
 * above it. `folder` is a path from `top`, where the climb ends. Messages call `top` `shown`. */
bool settings_inherit(Arena *arena, FileSearch *search, const char *top, const char *shown,
                      const char *folder, Options *options, Error *err);

/* Puts the flags of the .args or .map.options file beside the map, if there is one, before those
 * that `options` has. `map` is a path from `top`. */
bool settings_add_args(Arena *arena, FileSearch *search, const char *top, const char *shown,
                       const char *map, Options *options, Error *err);
