/* Cleave: from a map's source to its tree, faces, collision brushes, portals and walkmap. */
#pragma once
#include "compilers/content/content.h"
#include "compilers/job.h"
#include "compilers/model/entity.h"

typedef struct {
    const char *name; /* for diagnostics; its extension does not decide the format */
    Bytes source;
    Content *content;
    /* The source's own folder, where its prefabs and instances lie, as a path inside `content`:
     * "" or "maps", say. */
    const char *folder;
} CleaveInput;

/* All of it lives in the job's arena. At quality `check` there is no geometry, portals, surfaces
 * or walkmap. */
typedef struct {
    Bytes geometry;      /* a .kbsp without its entities */
    EntityList entities; /* as the level will hold them; entities_write makes the lump */
    Bytes portals;       /* .kprt */
    Bytes surfaces;      /* .ksurf */
    Bytes walkmap;       /* .kwalk */
    Bytes leak;          /* .kleak; set whenever the map leaks, on failure too */
    Dialect dialect;
    TextList missing_materials, missing_wads;
} CleaveOutput;

/* A failure in the map is sent as diagnostics, with `err->reported` set. */
bool cleave_run(Job *job, const CleaveInput *input, CleaveOutput *out, Error *err);
