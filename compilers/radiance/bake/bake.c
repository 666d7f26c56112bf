#include "compilers/radiance/bake/bake.h"

LightSum *batch_light_sum(Arena *arena, LuxelBatch *batch, uint8_t style, LightRole role)
{
    LightSum **link = &batch->light_sums;
    while (*link && ((*link)->style != style || (*link)->role != role))
        link = &(*link)->next;
    if (!*link) {
        *link = NEW(arena, LightSum, 1);
        (*link)->style = style;
        (*link)->role = role;
    }
    return *link;
}

void lane_light(BatchLane held, uint8_t style, Vec3 of_role[ROLE_COUNT])
{
    memset(of_role, 0, ROLE_COUNT * sizeof *of_role);
    for (const LightSum *light_sum = held.batch->light_sums; light_sum; light_sum = light_sum->next)
        if (light_sum->style == style)
            of_role[light_sum->role] = lanes_get(&light_sum->light, held.lane);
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

FOR_EVERY_WIDTH static uint32_t rays_in(const RayPacket *packets, uint32_t count)
{
    uint32_t rays = 0;
    for (uint32_t i = 0; i < count; i++)
        rays += (uint32_t)__builtin_popcount(packets[i].lanes);
    return rays;
}

void tracer_any_hits(Tracer *tracer, RaySource source, RayPacket *packets, uint32_t count)
{
    tracer->rays_traced += rays_in(packets, count);
    occluders_any_hits(&tracer->bake->occluders, source, packets, count);
}

void tracer_first_hits(Tracer *tracer, RaySource source, RayPacket *packets, uint32_t count)
{
    tracer->rays_traced += rays_in(packets, count);
    occluders_first_hits(&tracer->bake->occluders, source, packets, count);
}
