#include "compilers/radiance/bake/bake.h"

#include <assert.h>

LightSum *batch_light_sum(Arena *arena, LuxelBatch *batch, uint8_t style, LightRole role)
{
    LightSum **link = &batch->light_sums;
    while (*link && ((*link)->style != style || (*link)->role != role))
        link = &(*link)->next;
    if (!*link) {
        LightSum *spare = batch->spare_sums;
        batch->spare_sums = spare ? spare->next : NULL;
        *link = spare ? spare : arena_take(arena, 1, sizeof **link);
        **link = (LightSum){.style = style, .role = role};
    }
    return *link;
}

void batch_drop_light(LuxelBatch *batch, unsigned roles)
{
    for (LightSum **link = &batch->light_sums; *link;) {
        LightSum *sum = *link;
        if (roles >> sum->role & 1) {
            *link = sum->next;
            sum->next = batch->spare_sums;
            batch->spare_sums = sum;
        } else {
            link = &sum->next;
        }
    }
}

void lane_light(BatchLane where, uint8_t style, Vec3 of_role[ROLE_COUNT])
{
    unsigned roles = 0;
    memset(of_role, 0, ROLE_COUNT * sizeof *of_role);
    for (const LightSum *sum = where.batch->light_sums; sum; sum = sum->next) {
        if (sum->style == style) {
            of_role[sum->role] = lanes_get(&sum->light, where.lane);
            roles |= 1U << sum->role;
        }
    }
    if (roles >> ROLE_SKY_FILL & 1)
        of_role[ROLE_DIRECT] =
            to_vec3(vec3f_max(to_vec3f(of_role[ROLE_DIRECT]), to_vec3f(of_role[ROLE_SKY_FILL])));
}

bool bake_is_cancelled(Bake *bake)
{
    const Job *job = bake->job;
    if (job->is_cancelled && !bake->is_cancelled && job->is_cancelled(job->cancel_context))
        bake->is_cancelled = true;
    return bake->is_cancelled;
}

typedef struct {
    Bake *bake;
    BakeItem *item;
    void *context;
    const uint32_t *indices; /* NULL to count from 0 */
} Loop;

static void run_item(void *context, size_t index, Worker *worker)
{
    const Loop *loop = context;
    Bake *bake = loop->bake;
    if (bake_is_cancelled(bake))
        return;
    Tracer tracer = {bake, worker->scratch, worker_arena(bake->kept, worker),
                     worker_arena(bake->temporary, worker)};
    loop->item(loop->context, loop->indices ? loop->indices[index] : index, &tracer);
    if (tracer.rays_traced)
        atomic_fetch_add(&bake->rays_traced, tracer.rays_traced);
}

bool bake_each(Bake *bake, size_t count, BakeItem *item, void *context)
{
    parallel_for(bake->job->pool, count, run_item, &(Loop){bake, item, context});
    return !bake->is_cancelled;
}

bool bake_each_block(Bake *bake, IndexList blocks, BakeItem *item, void *context)
{
    assert(bake->loops_done < bake->loop_count);
    job_parallel_for(bake->job, blocks.count, run_item, &(Loop){bake, item, context, blocks.items},
                     bake->loops_done++ * blocks.count, bake->loop_count * blocks.count);
    return !bake->is_cancelled;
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
