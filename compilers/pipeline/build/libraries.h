/* Which shared libraries read the assets. Another release of one may decode the same picture, sound
 * or model differently, so both the service's cache and the local one have this in their keys. */
#pragma once
#include "base/arena.h"

/* Whether the stage loads a library on demand. */
bool libraries_are_loaded_by(const char *stage);

/* A digest of every shared library that the process has loaded, after it has loaded those that the
 * stage needs; NULL stands for all stages. It goes by the files' bytes, since a distribution's
 * patch leaves the version number as it was. */
const char *libraries_identity(Arena *arena, const char *stage);
