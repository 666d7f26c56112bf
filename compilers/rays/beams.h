/* Rays that run side by side, against convex polygons.
 *
 * A general tracer walks its tree once for each ray, or tests each ray at each node. Here the rays
 * of a beam walk it once between them, as the shaft that holds them all, and only a polygon inside
 * that shaft meets the rays themselves, sixteen at a time. Scattered rays are for rays.h.
 *
 * A polygon stops rays from either side. Any thread may trace. Every kernel does the same
 * arithmetic, so all give the same bits. */
#pragma once
#include "compilers/geometry/pool.h"
#include "compilers/rays/rays.h"

/* A layer is one ray in each lane. A set of lanes is a word with a bit for each. */
enum { BEAM_LANES = 16, ALL_LANES = 0xFFFF };

/* A loop that looks its bit up becomes vectors on more CPUs than one that shifts. */
static const uint32_t LANE_BITS[BEAM_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

#define EACH_LANE(lane) for (int lane = 0; (lane) < BEAM_LANES; (lane)++)

/* For a function whose plain loops over lanes the compiler turns into vectors: it is built for each
 * width, and the loader picks one. ThreadSanitizer cannot start under such a loader. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) \
    && !defined(__clang__)
#define FOR_EVERY_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EVERY_WIDTH
#endif

/* For its helpers, so that each build of it has them in its own width. */
#define INLINED static inline __attribute__((always_inline))

typedef struct {
    float x[BEAM_LANES], y[BEAM_LANES], z[BEAM_LANES];
} Vec3Lanes;

typedef struct {
    /* A ray runs from its start to its start plus its way. Idle lanes hold any finite numbers. */
    Vec3Lanes start, way;
    /* Set by beam_first_hits, for the rays that were stopped: how far along its way, and by what.
     */
    float reach[BEAM_LANES];
    int32_t polygon[BEAM_LANES];
    uint32_t lanes;   /* those that hold a ray */
    uint32_t stopped; /* the answer */
} BeamLayer;

typedef struct {
    BeamLayer *layers;
    uint32_t layer_count;
    RayRule rule;
} Beam;

typedef struct BeamNode BeamNode;

typedef struct {
    const char *name;
    /* With `any`, a ray is done once something stops it, which need not be the first thing. */
    void (*trace)(const BeamNode *root, Beam *beam, bool any);
} BeamKernel;

/* The first two are NULL where the CPU or the compiler lacks the instructions. */
const BeamKernel *beam_kernel_avx512(void);
const BeamKernel *beam_kernel_avx2(void);
const BeamKernel *beam_kernel_portable(void);

typedef struct {
    const BeamNode *root;
    const BeamKernel *kernel;
} BeamScene;

/* Lives in the pool's results, and keeps no pointer into `polygons`. */
BeamScene beam_scene_of(Arena *scratch, Pool *pool, const RayPolygon *polygons, size_t count);

/* Sets each layer's `stopped`. */
static inline void beam_block(const BeamScene *scene, Beam *beam)
{
    scene->kernel->trace(scene->root, beam, true);
}

/* Also finds the first thing that stops each ray. */
static inline void beam_first_hits(const BeamScene *scene, Beam *beam)
{
    scene->kernel->trace(scene->root, beam, false);
}

static inline Vec3 lanes_get(const Vec3Lanes *lanes, uint64_t lane)
{
    return vec3(lanes->x[lane], lanes->y[lane], lanes->z[lane]);
}

static inline void lanes_set(Vec3Lanes *lanes, uint64_t lane, Vec3 value)
{
    lanes->x[lane] = (float)value.x;
    lanes->y[lane] = (float)value.y;
    lanes->z[lane] = (float)value.z;
}

static inline void lanes_fill(Vec3Lanes *lanes, Vec3 value)
{
    EACH_LANE (lane)
        lanes_set(lanes, (uint64_t)lane, value);
}

static inline float lanes_dot(const Vec3Lanes *a, const Vec3Lanes *b, int lane)
{
    return a->x[lane] * b->x[lane] + a->y[lane] * b->y[lane] + a->z[lane] * b->z[lane];
}

static inline uint32_t lanes_above_zero(const float values[BEAM_LANES])
{
    uint32_t lanes = 0;
    EACH_LANE (lane)
        lanes |= LANE_BITS[lane] & -(uint32_t)(values[lane] > 0);
    return lanes;
}

/* As `smaller` and `larger`. */
static inline float smallerf(float a, float b)
{
    return a < b ? a : b;
}

static inline float largerf(float a, float b)
{
    return a > b ? a : b;
}
