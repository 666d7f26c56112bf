/* Files that a map includes: Quake's misc_external_map prefabs, Hammer's func_instance, and the
 * recipes of misc_recipe. */
#pragma once
#include "compilers/input/source/source.h"

/* Replaces each including entity of the map with what it stands for. A file that is missing, or
 * includes itself, is a finding. */
bool includes_expand(Source *source, const SourceInput *input, Error *err);
