/* A level of Quake 3's formats as the baker needs it: flat faces that share corners, with each
 * model where its entity puts it. A planar surface is one face, and a patch many triangles. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/input/level/level_surfaces.h"

typedef struct {
    Range faces;
    Vec3 shift;        /* from where the file has it to where it stands */
    double luxel_size; /* of a patch */
    PatchGrid cut;
    int32_t *triangles; /* two for each cell of the cut: a face, or NO_FACE if it has no area */
} Tessellation;

typedef struct {
    Level drawn; /* as formats/ibsp.h describes it */
    Tessellation *of_surface;
} Quake3Level;

/* A LightTarget's `read`. Appends the lights that the .ksurf holds to the entities. The
 * source is a Quake3Level. */
bool quake3_faces_read(Arena *arena, const LevelFile *file, Bytes surfaces, EntityList *entities,
                       Level *out, void **source, Error *err);

/* A point of a face. */
typedef struct {
    uint32_t face;
    Vec3 point;
} SurfacePoint;

/* For a place on a patch (formats/patch.h) that has faces. */
SurfacePoint quake3_patch_point(const Tessellation *patch, double across, double down);
