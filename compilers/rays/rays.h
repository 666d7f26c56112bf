/* Scattered rays against convex polygons, in batches; those that run side by side are for
 * beams.h. This is the only module that knows of Embree, which it
 * loads when the first scene is made, so that a task that traces nothing does not pay for it.
 *
 * A polygon stops rays from either side. Any thread may trace, and the answers do not depend on
 * how many do: the scene is built by one thread, so even ties always fall the same way. */
#pragma once
#include "compilers/geometry/winding.h"

enum { RAY_BATCH = 64, NO_POLYGON = -1 };

/* A set of a batch's slots is a word with a bit for each. This loops over one, in rising order. */
#define EACH_SLOT(slot, set) \
    for (uint64_t rest_of_##slot = (set), slot; \
         rest_of_##slot && ((slot) = (uint64_t)__builtin_ctzll(rest_of_##slot), true); \
         rest_of_##slot &= rest_of_##slot - 1)

static inline uint64_t slot_bit(uint64_t slot)
{
    return (uint64_t)1 << slot;
}

static inline uint64_t first_slots(uint32_t count)
{
    return count < RAY_BATCH ? slot_bit(count) - 1 : UINT64_MAX;
}

/* Longer than any level is wide. */
static const double RAY_ENDLESS = 1 << 22;

typedef struct RayScene RayScene;

typedef struct {
    Winding winding;
    bool filtered; /* stops only the rays whose filter says so, which costs a call */
} RayPolygon;

/* `polygon` is an index into the scene's polygons, and `point` is where the ray meets it. */
typedef bool RayFilter(const void *context, uint32_t polygon, Vec3 point);

/* All zeros is a rule under which every polygon stops every ray. */
typedef struct {
    RayFilter *stops;
    const void *context;
    bool only_filtered; /* pass through all other polygons */
} RayRule;

/* Only `count` needs setting before the first ray is added. Neighbours are traced together, so it
 * is fastest when they run side by side. */
typedef struct {
    uint32_t count;
    float origin[3][RAY_BATCH], direction[3][RAY_BATCH], length[RAY_BATCH];
} RayBatch;

typedef struct {
    int32_t polygon; /* or NO_POLYGON */
    float distance;  /* the ray's length if it hit nothing */
} RayHit;

/* Lengths and distances count in multiples of `direction`. */
static inline void ray_batch_add(RayBatch *batch, Vec3 origin, Vec3 direction, double length)
{
    uint32_t ray = batch->count++;
    batch->origin[0][ray] = (float)origin.x;
    batch->origin[1][ray] = (float)origin.y;
    batch->origin[2][ray] = (float)origin.z;
    batch->direction[0][ray] = (float)direction.x;
    batch->direction[1][ray] = (float)direction.y;
    batch->direction[2][ray] = (float)direction.z;
    batch->length[ray] = (float)length;
}

/* Without the corners along its edges, which would slow every ray that comes near. */
Winding polygon_true_corners(Arena *arena, Winding winding);

/* Keeps no pointer into `polygons`. Fails with the code "no_ray_tracer" if Embree cannot be
 * loaded, and as ERROR_LIMIT if it runs out of memory. */
bool ray_scene_create(Arena *arena, const RayPolygon *polygons, size_t count, RayScene **out,
                      Error *err);
void ray_scene_destroy(RayScene *scene);

/* The first thing that stops each ray. */
void rays_first_hits(const RayScene *scene, const RayBatch *batch, const RayRule *rule,
                     RayHit hits[RAY_BATCH]);

/* The version of the Embree on this machine, such as 31305 for 3.13.5; 0 if there is none. */
long rays_library_version(void);
