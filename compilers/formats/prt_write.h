/* Writing portal files. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/core/model/portals.h"

/* Quake's .prt, in the form PRT2: portals between clusters, and then the leaves of each. `level`
 * has its world's leaves, the only ones with clusters, from leaf 1 on. */
Bytes prt_write(Arena *arena, const Portals *portals, const Level *level);

/* Appends ` (x y z)` for each corner, and ends the line. */
void prt_write_corners(Buffer *out, Winding winding);
