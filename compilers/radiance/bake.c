#include "compilers/radiance/bake.h"

void bake_step(Bake *bake, size_t count, WorkItem *item, void *context)
{
    job_parallel_for(bake->job, count, item, context, bake->steps_done++ * count,
                     bake->step_count * count);
}

/* A flood outward from the placed luxels, one ring at a time. */
typedef struct {
    uint32_t width, height;
    const Vec3 *deep;
    Packed *colours;
    uint32_t *rings; /* 1 for a placed luxel, 0 for one not reached yet */
    uint32_t *queue;
    size_t queued;
} Flood;

static void flood_visit(Flood *flood, uint32_t luxel)
{
    uint32_t column = luxel % flood->width, row = luxel / flood->width, ring = flood->rings[luxel];
    Vec3 sum = {0};
    double weights = 0;
    for (uint32_t y = row ? row - 1 : 0; y <= row + 1 && y < flood->height; y++) {
        for (uint32_t x = column ? column - 1 : 0; x <= column + 1 && x < flood->width; x++) {
            uint32_t other = y * flood->width + x;
            if (!flood->rings[other]) {
                flood->rings[other] = ring + 1;
                flood->queue[flood->queued++] = other;
            } else if (flood->rings[other] < ring) {
                double weight = x == column || y == row ? 4 : 1;
                sum = vec3_along(sum, unpacked(flood->colours[other]), weight);
                weights += weight;
            }
        }
    }
    if (weights == 0)
        return;
    Vec3 mean = vec3_scale(sum, 1 / weights);
    flood->colours[luxel] =
        packed(flood->deep && ring > 2 ? vec3_mix(mean, *flood->deep, 0.75) : mean);
}

void bake_fill_gaps(Arena *scratch, const Bake *bake, const Lightmap *lightmap, const Vec3 *deep,
                    Packed *colours)
{
    size_t count = lightmap_size(lightmap);
    Flood flood = {lightmap->grid.width,
                   lightmap->grid.height,
                   deep,
                   colours,
                   NEW(scratch, uint32_t, count),
                   arena_take(scratch, count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < count; i++) {
        if (bake->luxels[lightmap->first + i].placed) {
            flood.rings[i] = 1;
            flood.queue[flood.queued++] = i;
        } else if (deep) {
            colours[i] = packed(*deep);
        }
    }
    bool has_gaps = flood.queued < count;
    for (size_t next = 0; has_gaps && next < flood.queued; next++)
        flood_visit(&flood, flood.queue[next]);
}

bool bake_luxel_hit(const Bake *bake, RayHit hit, Vec3 origin, Vec3 direction, size_t *luxel)
{
    if (hit.polygon == NO_POLYGON || (size_t)hit.polygon >= bake->level->faces.count)
        return false;
    const Lightmap *lightmap = &bake->lightmaps[hit.polygon];
    if (!lightmap->has_grid
        || vec3_dot(bake->occluders.surfaces.items[hit.polygon].plane.normal, direction) >= 0)
        return false;
    *luxel = lightmap->first
             + luxel_grid_nearest(&lightmap->grid, vec3_along(origin, direction, hit.distance));
    return true;
}
