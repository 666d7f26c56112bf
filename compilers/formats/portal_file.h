/* Portal files: Kerosene's .kprt, and the .prt of Quake (PRT1 and PRT2), Half-Life and
 * Quake 3. They differ only in their heads and tails. */
#pragma once
#include "compilers/core/model/portals.h"
#include "compilers/core/model/target.h"

/* `name` is for messages. */
bool portal_file_read(Arena *arena, LevelFormat format, const char *name, Bytes text, Portals *out,
                      Error *err);

/* In the form of the level's format. One with leaf lists takes them from `level`, which has its
 * world's leaves, the only ones with clusters, from leaf 1 on. */
Bytes portal_file_write(Arena *arena, LevelFormat format, const Portals *portals,
                        const Level *level);
