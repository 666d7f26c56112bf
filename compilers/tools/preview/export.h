/* The scenery as a GLB. docs/previews.md describes the file. */
#pragma once
#include "compilers/formats/model/glb.h"
#include "compilers/tools/preview/camera.h"
#include "compilers/tools/preview/scenery.h"

enum { EXPORT_VERSION = 1 };

/* What lies beside a level, for the overlays. Either may be empty. */
typedef struct {
    Bytes portals, walkmap;
} SideFiles;

/* A side file that does not read is left out, with a warning. */
bool export_scenery(Job *job, const Scenery *scenery, Camera camera, SideFiles beside, Bytes *out,
                    Error *err);

/* Its parts: the second scene, and the tables of the PVS, which are NULL if the level has none. */
void export_overlays(Job *job, Glb *glb, const Compiled *compiled, SideFiles beside);
json_t *export_visibility(Glb *glb, const Compiled *compiled);
