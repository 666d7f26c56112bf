/* What stops light. In the Quake dialect that is drawn faces; in the others it is the sides of
 * solid brushes, drawn or not. A masked material lets light through its holes. */
#pragma once
#include "compilers/geometry/box_tree.h"
#include "compilers/job.h"
#include "compilers/radiance/face_rules.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/rays.h"

typedef struct {
    unsigned shadows; /* SHADOWS_*; 0 if it stops nothing */
    uint32_t channels;
    bool is_sky;
    uint8_t shutter; /* its number, from 1; 0 for none */
} Occluder;

/* A model whose shadow the game can switch: the light that it stops has a style of its own. */
typedef struct {
    Box bounds;
    uint8_t style;
} Shutter;

typedef struct {
    const Level *level;
    SurfaceList surfaces;
    Occluder *of_surface;
    RayScene *scene;        /* its polygons are the surfaces */
    IndexList solid_models; /* those that shadow everything */
    const BoxTree *solid_bounds;
    LIST(Shutter) shutters;
    bool has_sky;
    bool void_is_sky; /* the level is open, and its dialect lets the sun in through the gaps */
} Occluders;

bool occluders_create(Job *job, const Level *level, const FaceRules *rules,
                      const EntityList *entities, Occluders *out, Error *err);
void occluders_destroy(Occluders *occluders);

/* Who asks: rays from a face of `model`, which faces on any of `channels` stop, and so do the first
 * so many `shutters`. */
typedef struct {
    uint32_t model, channels, shutters;
} Viewer;

static const Viewer WORLD_VIEWER = {0, 1};

/* As rays_blocked and rays_first_hits. */
uint64_t occluders_block(const Occluders *occluders, Viewer viewer, const RayBatch *batch);
void occluders_first_hits(const Occluders *occluders, Viewer viewer, const RayBatch *batch,
                          RayHit hits[RAY_BATCH]);

static inline bool occluders_hit_sky(const Occluders *occluders, RayHit hit)
{
    return hit.polygon == NO_POLYGON ? occluders->void_is_sky
                                     : occluders->of_surface[hit.polygon].is_sky;
}

/* Which of the `slots` of `points` are inside something that would shadow a face of `model`. Each
 * one's leaf of the world is stored. */
uint64_t occluders_bury(const Occluders *occluders, Arena *scratch, uint32_t model,
                        const Vec3 *points, uint64_t slots, uint32_t *leaves);
