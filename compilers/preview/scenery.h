/* A level made ready to be looked at, and the colour that a ray sees in it. */
#pragma once
#include "compilers/formats/image.h"
#include "compilers/job.h"
#include "compilers/preview/shown_light.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/rays.h"

typedef struct {
    const Level *level;
    ShownLight light;
    bool is_kerosene;      /* whose engine makes materials glow, and draws nothing black */
    const Image *textures; /* one a material, of no size where there is none; NULL for light only */
    SurfaceList surfaces;
    double linear_of_byte[256];
    RayScene *scene;
} Scenery;

/* The caller sets the members above `surfaces`, and this makes the rest. */
bool scenery_create(Job *job, Scenery *scenery, Error *err);
void scenery_destroy(Scenery *scenery);

/* The linear colours, with 1 for white, seen from `eye` along up to RAY_BATCH directions. */
void scenery_look(const Scenery *scenery, Vec3 eye, const Vec3 *directions, uint32_t count,
                  Vec3 *colours);
