/* What Cleave gives, most of which a target's last steps fill in. */
#pragma once
#include "compilers/cleave/scene/scene.h"
#include "compilers/formats/level_file.h"

/* All of it lives in the job's arena. At quality `check` there is no geometry, portals, surfaces
 * or walkmap. */
typedef struct CleaveOutput {
    Bytes geometry;      /* a file of the target's format, without its entities */
    EntityList entities; /* as the level will hold them; entities_write makes the lump */
    EntityList authored; /* as the source has them */
    Bytes portals;       /* .kprt or .prt */
    Bytes surfaces;      /* .ksurf */
    Bytes absorption;    /* the same without the groups, for a format that has acoustics */
    Bytes walkmap;       /* .kwalk; only for Kerosene */
    Bytes leak;          /* .kleak or .pts; set whenever the map leaks, on failure too */
    Bytes recipes;       /* a JSON array, with an entry for each building */
    Dialect dialect;
    TextList missing_materials, missing_wads;
} CleaveOutput;

/* Fails, after telling of every limit that the level is past and of a target that would hold it.
 * Warns where only the game's original engine would refuse it. */
bool limits_check(Scene *scene, LimitList limits, Error *err);

/* The same for what the later stages have added to a level. */
bool limits_check_finished(Job *job, const LevelFile *before, const LevelFile *after, Error *err);
