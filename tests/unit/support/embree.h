/* Embree behind a small interface: the oracle and the yardstick for our own ray tracer. */
#pragma once
#include "compilers/core/rays/rays.h"

enum { RAY_BATCH = 64 };

typedef struct RayScene RayScene;

/* Only `count` needs setting before the first ray is added. Neighbours are traced together, so it
 * is fastest when they run side by side. */
typedef struct {
    uint32_t count;
    float origin[3][RAY_BATCH], direction[3][RAY_BATCH], length[RAY_BATCH];
} RayBatch;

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

/* Keeps no pointer into `polygons`. Fails with the code "no_ray_tracer" if Embree cannot be
 * loaded, and as ERROR_LIMIT if it runs out of memory. */
bool ray_scene_create(Arena *arena, const RayPolygon *polygons, size_t count, RayScene **out,
                      Error *err);
void ray_scene_destroy(RayScene *scene);

/* The first thing that stops each ray. */
void rays_first_hits(const RayScene *scene, const RayBatch *batch, const RayRule *rule,
                     RayHit hits[RAY_BATCH]);
