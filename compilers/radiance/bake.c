#include "compilers/radiance/bake.h"

Packed *tile_term(Arena *arena, Tile *tile, uint8_t style, LightRole role)
{
    Term **link = &tile->terms;
    while (*link && ((*link)->style != style || (*link)->role != role))
        link = &(*link)->next;
    if (!*link) {
        size_t slots = (size_t)tile->width * tile->height;
        *link = arena_zeroed(arena, 1, sizeof(Term) + slots * sizeof(Packed));
        (*link)->style = style;
        (*link)->role = role;
    }
    return (*link)->light;
}

typedef struct {
    Bake *bake;
    BakeItem *item;
    void *context;
} Step;

static void run_item(void *context, size_t index, Worker *worker)
{
    const Step *step = context;
    Tracer tracer = {step->bake, worker->scratch, worker->results};
    step->item(step->context, index, &tracer);
    if (tracer.rays_traced)
        atomic_fetch_add(&step->bake->rays_traced, tracer.rays_traced);
}

void bake_each(Bake *bake, size_t count, BakeItem *item, void *context)
{
    parallel_for(bake->job->pool, count, run_item, &(Step){bake, item, context});
}

void bake_step(Bake *bake, size_t count, BakeItem *item, void *context)
{
    job_parallel_for(bake->job, count, run_item, &(Step){bake, item, context},
                     bake->steps_done++ * count, bake->step_count * count);
}

uint64_t tracer_blocked(Tracer *tracer, Viewer viewer, const RayBatch *batch)
{
    tracer->rays_traced += batch->count;
    return occluders_block(&tracer->bake->occluders, viewer, batch);
}

void tracer_first_hits(Tracer *tracer, Viewer viewer, const RayBatch *batch, RayHit hits[RAY_BATCH])
{
    tracer->rays_traced += batch->count;
    occluders_first_hits(&tracer->bake->occluders, viewer, batch, hits);
}

bool bake_luxel_hit(const Bake *bake, RayHit hit, Vec3 origin, Vec3 direction, size_t *luxel)
{
    if (hit.polygon == NO_POLYGON || (size_t)hit.polygon >= bake->level->faces.count)
        return false;
    const Lightmap *lightmap = &bake->lightmaps[hit.polygon];
    if (!lightmap->tiles.count
        || vec3_dot(bake->occluders.surfaces.items[hit.polygon].plane.normal, direction) >= 0)
        return false;
    *luxel = lightmap->first
             + luxel_grid_nearest(&lightmap->grid, vec3_along(origin, direction, hit.distance));
    return true;
}
