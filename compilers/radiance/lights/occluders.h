/* What stops light. In the Quake dialect that is drawn faces; in the others it is the sides of
 * solid brushes, drawn or not. A masked material lets light through its holes. */
#pragma once
#include "compilers/core/geometry/box_tree.h"
#include "compilers/core/job.h"
#include "compilers/core/rays/rays.h"
#include "compilers/input/level/level_surfaces.h"
#include "compilers/radiance/lights/face_rules.h"

typedef struct {
    unsigned shadows; /* SHADOWS_*; 0 if it stops nothing */
    uint32_t channels;
    bool is_sky;
    bool lets_samples_in;
    bool is_drawn; /* another compiler may keep faces that detail has buried, which no leaf lists */
    uint8_t switched_shadow; /* its number, from 1; 0 for none */
    uint32_t pane;           /* likewise */
} Occluder;

/* A model whose shadow the game can switch: the light that it stops has a style of its own. */
typedef struct {
    Box bounds;
    uint8_t style;
} SwitchedShadow;

/* The glass of one group and material, which tints the light that passes it. */
typedef struct {
    Box bounds;
    Vec3 tint;
} Pane;

typedef struct {
    const Level *level;
    SurfaceList surfaces;
    Occluder *of_surface;
    Bvh bvh;                /* its polygons are the surfaces */
    IndexList solid_models; /* those that shadow everything */
    const BoxTree *solid_bounds;
    LIST(SwitchedShadow) switched_shadows;
    LIST(Pane) panes;
    bool has_solid_fences; /* faces with holes have solid leaves behind them */
    bool only_faces;       /* the dialect's `only_faces_cast_shadows` */
    bool by_contents;      /* its `contents_cast_shadows`, in a level whose leaves hold them */
    bool has_sky;
    bool void_is_sky; /* the level is open, and its dialect lets the sun in through the gaps */
} Occluders;

/* The BVH lives in `memory`, and the rest in the job's arena. */
Occluders occluders_of(Job *job, WorkerArenas *memory, const Level *level,
                       const LightDialect *dialect, const FaceRules *rules,
                       const EntityList *entities);

/* Who asks: rays from a face of `model`, which faces on any of `channels` stop, and so do the first
 * so many `switched_shadows` and `panes`. */
typedef struct {
    uint32_t model, channels, switched_shadows, panes;
} RaySource;

static const RaySource FROM_WORLD = {0, 1};

/* As bvh_any_hits and bvh_first_hits. */
void occluders_any_hits(const Occluders *occluders, RaySource source, RayPacket *packets,
                        uint32_t count);
void occluders_first_hits(const Occluders *occluders, RaySource source, RayPacket *packets,
                          uint32_t count);

static inline bool occluders_hit_sky(const Occluders *occluders, const RayPacket *packet,
                                     uint64_t lane)
{
    return packet->stopped >> lane & 1 ? occluders->of_surface[packet->polygon[lane]].is_sky
                                       : occluders->void_is_sky;
}

/* Which of the `slots` of `points` are inside something that would shadow a face of `model`. Each
 * one's leaf of the world is stored. */
uint64_t occluders_bury(const Occluders *occluders, Arena *scratch, uint32_t model,
                        const Vec3 *points, uint64_t slots, uint32_t *leaves);
