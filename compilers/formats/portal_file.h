/* Reading portal files: Kerosene's .kprt, and the .prt of Quake (PRT1 and PRT2), Half-Life and
 * Quake 3. They differ only in their heads and tails. */
#pragma once
#include "compilers/core/model/portals.h"
#include "compilers/core/model/target.h"

/* `name` is for messages. */
bool portal_file_read(Arena *arena, Family family, const char *name, Bytes text, Portals *out,
                      Error *err);
