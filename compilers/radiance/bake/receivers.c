#include "compilers/radiance/bake/receivers.h"

#include "compilers/radiance/bake/batches.h"
#include "compilers/radiance/bake/placement.h"

#include <assert.h>

/* Falloff has no edges to hide, so a blurred luxel takes it only this share of the way out to each
 * sample, which keeps a near lamp's peak. */
static const float BLURRED_FALLOFF_SPREAD = 0.2F;

static void find_plane(Region *region, const LuxelBatch *batch)
{
    region->plane = (Plane){lanes_get(&batch->normals, 0), INFINITY};
    EACH_SLOT (lane, batch->lanes) {
        Vec3 normal = region->plane.normal;
        region->is_flat &= vec3_dot(lanes_get(&batch->normals, lane), normal) > 1 - 1e-6;
        region->plane.distance =
            smaller(region->plane.distance, vec3_dot(normal, lanes_get(&batch->positions, lane)));
    }
}

void receivers_start(Receivers *receivers, Tracer *tracer, const LuxelBatch *batch, uint32_t model,
                     Facing facing)
{
    *receivers = (Receivers){tracer, batch, {.is_flat = facing == FACING_FRONT}, facing, model};
    receivers->centres.start = batch->positions;
    receivers->samples = &receivers->centres;
    receivers->placed = 1;
    region_add_batch(&receivers->region, batch);
    find_plane(&receivers->region, batch);
}

void receivers_spread(Receivers *receivers, const LuxelId *luxels)
{
    const Pattern *pattern = &receivers->tracer->bake->pattern;
    if (pattern->count == 1)
        return;
    receivers->luxels = luxels;
    receivers->placed = 0;
    receivers->samples = arena_take(receivers->tracer->scratch, pattern->count, sizeof(RayPacket));
    const RayPacket *initial = receivers_samples(receivers, pattern->initial);
    for (uint32_t i = 0; i < pattern->initial; i++)
        EACH_SLOT (lane, receivers->batch->lanes)
            receivers->region.bounds =
                box_with_point(receivers->region.bounds, lanes_get(&initial[i].start, lane));
}

RayPacket *receivers_samples(Receivers *receivers, uint32_t count)
{
    assert(count <= receivers->tracer->bake->pattern.count);
    uint32_t first = receivers->placed;
    if (count > first) {
        placement_of_samples(receivers->tracer, receivers->batch, receivers->luxels, first,
                             count - first, &receivers->samples[first]);
        receivers->placed = count;
    }
    return receivers->samples;
}

/* What the samples of one light have found so far. */
typedef struct {
    Receivers *receivers;
    const Light *light;
    ShadingPoints shaded;
    uint32_t lanes;
    uint32_t lit, dark; /* the lanes that have such a sample */
    uint32_t count;
    float sums[PACKET_LANES];
} SampleSums;

static bool lets_sun_in(const Occluders *occluders, const Light *sun, const RayPacket *packet,
                        uint64_t lane)
{
    return occluders_hit_sky(occluders, packet, lane)
           && (!sun->sky
               || ((packet->stopped >> lane & 1)
                   && occluders->surfaces.items[packet->polygon[lane]].mapping->material + 1
                          == sun->sky));
}

static void trace_to_light(const SampleSums *taken, RayPacket *packets, uint32_t count)
{
    Tracer *tracer = taken->receivers->tracer;
    RaySource source = {taken->receivers->model, taken->light->shadow_channels,
                        taken->receivers->switched_shadows, taken->receivers->panes};
    if (taken->light->kind != LIGHT_SUN) {
        tracer_any_hits(tracer, source, packets, count);
        return;
    }
    tracer_first_hits(tracer, source, packets, count);
    for (RayPacket *packet = packets; packet < packets + count; packet++) {
        uint32_t shaded = 0;
        EACH_SLOT (lane, packet->lanes)
            shaded |= (uint32_t)!lets_sun_in(&tracer->bake->occluders, taken->light, packet, lane)
                      << lane;
        packet->stopped = shaded;
    }
}

FOR_EVERY_WIDTH static void add_where(float *restrict sums, const float *restrict shares,
                                      uint32_t lanes)
{
    EACH_LANE (lane) {
        float share = shares[lane];
        sums[lane] += lanes & LANE_BITS[lane] ? share : 0;
    }
}

static void take_samples(SampleSums *taken, RayPacket *packets, uint32_t count)
{
    float shares[MOST_SAMPLES][PACKET_LANES];
    for (uint32_t i = 0; i < count; i++) {
        packets[i].lanes =
            taken->lanes & light_aim(taken->light, &taken->shaded, &packets[i], shares[i]);
        taken->dark |= taken->light->is_spot || taken->light->projector.slide
                           ? taken->lanes & ~packets[i].lanes
                           : 0;
    }
    trace_to_light(taken, packets, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lit = packets[i].lanes & ~packets[i].stopped;
        if (lit)
            add_where(taken->sums, shares[i], lit);
        taken->lit |= lit;
        taken->dark |= packets[i].stopped;
    }
    taken->count += count;
}

uint32_t receivers_shares(Receivers *receivers, const Light *light, uint32_t lanes,
                          SampleBudget budget, float shares[PACKET_LANES])
{
    const Settings *settings = &receivers->tracer->bake->settings;
    const LuxelBatch *batch = receivers->batch;
    uint32_t all = receivers->luxels ? receivers->tracer->bake->pattern.count : 1;
    uint32_t least = (uint32_t)smaller(budget.least, all),
             most = (uint32_t)smaller(budget.most, all),
             among = (uint32_t)clamp(budget.among, most, all);
    /* The edge of a hard cone is as sharp as a shadow's. */
    bool is_hard = light->is_spot && light->cone.inner <= light->cone.outer;
    ShadingPoints shaded = {&batch->positions, &batch->normals, receivers->facing,
                            settings->blur > 0 && !is_hard ? BLURRED_FALLOFF_SPREAD : 1,
                            receivers->is_smooth};
    SampleSums taken = {receivers, light, shaded, lanes & batch->lanes};
    uint32_t first = budget.turn * least % among;
    take_samples(&taken, receivers_samples(receivers, first + least) + first, least);

    /* More samples tell something new only where those so far disagree. */
    if (taken.lit && taken.dark && least < most) {
        if (budget.turn)
            taken = (SampleSums){receivers, light, shaded, taken.lanes};
        first = budget.turn * most % among;
        take_samples(&taken, receivers_samples(receivers, first + most) + first + taken.count,
                     most - taken.count);
    }
    float per_sample = 1.0F / (float)taken.count;
    EACH_LANE (lane)
        shares[lane] = taken.sums[lane] * per_sample;
    return taken.lit;
}

FOR_EVERY_WIDTH void lanes_add_light(Vec3Lanes *restrict sums, Vec3 strength,
                                     const float shares[restrict PACKET_LANES])
{
    Vec3f colour = to_vec3f(strength);
    EACH_LANE (lane) {
        sums->x[lane] += colour.x * shares[lane];
        sums->y[lane] += colour.y * shares[lane];
        sums->z[lane] += colour.z * shares[lane];
    }
}
