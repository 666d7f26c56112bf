/* Whether a portal file belongs to a level. */
#pragma once
#include "compilers/model/level.h"
#include "compilers/model/portals.h"

/* Fails with the code "stale_portals" unless the cluster counts agree and each portal lies where
 * its two clusters meet. `name` is the portal file's. */
bool portals_fit_level(const Portals *portals, const Level *level, const char *name, Error *err);
