/* Whether a portal file belongs to a level. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/formats/level_file.h"
#include "compilers/formats/portal_file.h"

/* Quake's formats keep no clusters, so their leaves get those of the portal file. */
bool portals_name_clusters(const Portals *portals, const LevelFile *file, Level *level,
                           const char *name, Error *err);

/* Fails with the code "stale_portals" unless the cluster counts agree and each portal lies where
 * its two clusters meet. `name` is the portal file's. */
bool portals_fit_level(Job *job, const Portals *portals, const Level *level, const char *name,
                       Error *err);
