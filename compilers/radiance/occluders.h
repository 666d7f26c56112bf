/* What stops light. In the Quake dialect that is drawn faces; in the others it is the sides of
 * solid brushes, drawn or not. A masked material lets light through its holes. */
#pragma once
#include "compilers/job.h"
#include "compilers/radiance/face_rules.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/rays.h"

typedef struct {
    unsigned shadows; /* SHADOWS_*; 0 if it stops nothing */
    uint32_t channels;
    bool is_sky;
} Occluder;

typedef struct {
    const Level *level;
    SurfaceList surfaces;
    Occluder *of_surface;
    RayScene *scene;        /* its polygons are the surfaces */
    IndexList solid_models; /* those that shadow everything */
    bool has_sky;
    bool void_is_sky; /* the level is open, and its dialect lets the sun in through the gaps */
} Occluders;

bool occluders_create(Job *job, const Level *level, const FaceRules *rules, Occluders *out,
                      Error *err);
void occluders_destroy(Occluders *occluders);

/* Who asks: rays from a face of `model`, which faces on any of `channels` stop. */
typedef struct {
    const Occluders *occluders;
    uint32_t model, channels;
} Viewer;

/* The rule points at `viewer`. */
RayRule viewer_rule(const Viewer *viewer);

static inline bool occluders_hit_sky(const Occluders *occluders, RayHit hit)
{
    return hit.polygon == NO_POLYGON ? occluders->void_is_sky
                                     : occluders->of_surface[hit.polygon].is_sky;
}

/* Whether the point is inside something that would shadow a face of `model`. If it is not, its
 * cluster is stored. */
bool occluders_bury(const Occluders *occluders, uint32_t model, Vec3 point, int32_t *cluster);
