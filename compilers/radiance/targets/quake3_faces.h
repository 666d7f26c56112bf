/* A level of Quake 3's formats as the baker needs it: flat faces that share corners, with each
 * model where its entity puts it. A surface becomes the convex polygons that its triangles make,
 * and a patch many triangles. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/input/level/level_surfaces.h"

/* The faces of a surface that share vertices, and so one rectangle of a lightmap. */
typedef struct {
    int32_t mins[2]; /* on the lattice that its faces' luxels lie on; 0 for a patch */
    uint32_t size[2];
} Chart;

typedef struct {
    Range faces;
    Range charts; /* none if it has no lightmap, and one for a patch */
    Vec3 shift;   /* from where the file has it to where it stands */
    double luxel_size;
    uint32_t *face_of_vertex; /* NULL for a patch */
    PatchGrid cut;
    bool is_projected;          /* its luxels lie along two axes of the world; */
    double luxels_per_piece[2]; /* otherwise along a patch's pieces */
    int32_t *triangles; /* two for each cell of the cut: a face, or NO_FACE if it has no area */
} Tessellation;

typedef struct {
    Level drawn; /* as formats/ibsp.h describes it */
    Tessellation *of_surface;
    LIST(Chart) charts;
    IndexList chart_of_face;
} Quake3Level;

/* Of a surface that has charts. */
static inline uint32_t quake3_chart_of_vertex(const Quake3Level *level, const Tessellation *surface,
                                              uint32_t vertex)
{
    return surface->face_of_vertex ? level->chart_of_face.items[surface->face_of_vertex[vertex]]
                                   : surface->charts.first;
}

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
