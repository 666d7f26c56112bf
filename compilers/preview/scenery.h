/* A level made ready to be looked at, and the colour that a ray sees in it. */
#pragma once
#include "compilers/content/materials.h"
#include "compilers/formats/lightmap.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/rays.h"

typedef struct {
    const Level *level;
    Bytes lighting;
    bool light_only;
    SurfaceList surfaces;
    LuxelGrid *grids; /* one a face; of no size where it has no light */
    Image *textures;  /* one a material; of no size where there is none */
    double linear_of_byte[256];
    RayScene *scene;
} Scenery;

/* Without `materials`, only the light is drawn. */
bool scenery_create(Job *job, const Level *level, Bytes lighting, MaterialLibrary *materials,
                    Scenery *out, Error *err);
void scenery_destroy(Scenery *scenery);

/* The linear colours, with 1 for white, seen from `eye` along up to RAY_BATCH directions. */
void scenery_look(const Scenery *scenery, Vec3 eye, const Vec3 *directions, uint32_t count,
                  Vec3 *colours);
