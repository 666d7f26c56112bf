/* Cleave: from a map's source to its tree, faces, collision brushes, portals and walkmap. */
#pragma once
#include "compilers/input/source/source.h"

typedef SourceInput CleaveInput;

/* All of it lives in the job's arena. At quality `check` there is no geometry, portals, surfaces
 * or walkmap. */
typedef struct {
    Bytes geometry;      /* a file of the target's format, without its entities */
    EntityList entities; /* as the level will hold them; entities_write makes the lump */
    EntityList authored; /* as the source has them */
    Bytes portals;       /* .kprt or .prt */
    Bytes surfaces;      /* .ksurf */
    Bytes walkmap;       /* .kwalk; only for Kerosene */
    Bytes leak;          /* .kleak or .pts; set whenever the map leaks, on failure too */
    Bytes recipes;       /* a JSON array, with an entry for each building */
    Dialect dialect;
    TextList missing_materials, missing_wads;
} CleaveOutput;

/* A failure in the map is sent as diagnostics, with `err->reported` set. */
bool cleave_run(Job *job, const CleaveInput *input, CleaveOutput *out, Error *err);
