#include "compilers/radiance/receivers.h"

#include "compilers/radiance/bundles.h"
#include "compilers/radiance/placement.h"

/* Falloff has no edges to hide, so a blurred luxel takes it only this share of the way out to each
 * sample, which keeps a near lamp's peak. */
static const float BLURRED_FALLOFF_SPREAD = 0.3F;

static void find_plane(Region *region, const Bundle *bundle)
{
    region->plane = (Plane){lanes_get(&bundle->normals, 0), INFINITY};
    EACH_SLOT (lane, bundle->lanes) {
        Vec3 normal = region->plane.normal;
        region->is_flat &= vec3_dot(lanes_get(&bundle->normals, lane), normal) > 1 - 1e-6;
        region->plane.distance =
            smaller(region->plane.distance, vec3_dot(normal, lanes_get(&bundle->positions, lane)));
    }
}

void receivers_start(Receivers *receivers, Tracer *tracer, const Bundle *bundle, uint32_t model,
                     Facing facing)
{
    *receivers = (Receivers){tracer, bundle, {.is_flat = facing == FACING_FRONT}, facing, model};
    receivers->centres.start = bundle->positions;
    receivers->samples = &receivers->centres;
    receivers->placed = 1;
    region_add_bundle(&receivers->region, bundle);
    find_plane(&receivers->region, bundle);
}

void receivers_spread(Receivers *receivers, const Luxel *luxels)
{
    const Pattern *pattern = &receivers->tracer->bake->settings.pattern;
    if (pattern->count == 1)
        return;
    receivers->luxels = luxels;
    receivers->placed = 0;
    receivers->samples = arena_take(receivers->tracer->scratch, pattern->count, sizeof(BeamLayer));
    const BeamLayer *scouts = receivers_samples(receivers, pattern->scouts);
    for (uint32_t i = 0; i < pattern->scouts; i++)
        EACH_SLOT (lane, receivers->bundle->lanes)
            receivers->region.bounds =
                box_with_point(receivers->region.bounds, lanes_get(&scouts[i].start, lane));
}

BeamLayer *receivers_samples(Receivers *receivers, uint32_t count)
{
    uint32_t first = receivers->placed;
    if (count > first) {
        placement_of_samples(receivers->tracer, receivers->bundle, receivers->luxels, first,
                             count - first, &receivers->samples[first]);
        receivers->placed = count;
    }
    return receivers->samples;
}

/* What the samples of one light have found so far. */
typedef struct {
    Receivers *receivers;
    const Light *light;
    Takers takers;
    uint32_t lanes;
    uint32_t lit, dark; /* the lanes that have such a sample */
    uint32_t count;
    float sums[BEAM_LANES];
} Tally;

static void trace_to_light(const Tally *tally, BeamLayer *layers, uint32_t count)
{
    Tracer *tracer = tally->receivers->tracer;
    Viewer viewer = {tally->receivers->model, tally->light->shadow_channels,
                     tally->receivers->shutters};
    if (tally->light->kind != LIGHT_SUN) {
        tracer_block(tracer, viewer, layers, count);
        return;
    }
    tracer_first_hits(tracer, viewer, layers, count);
    for (BeamLayer *layer = layers; layer < layers + count; layer++) {
        uint32_t shaded = 0;
        EACH_SLOT (lane, layer->lanes)
            shaded |= (uint32_t)!occluders_hit_sky(&tracer->bake->occluders, layer, lane) << lane;
        layer->stopped = shaded;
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

static void take_samples(Tally *tally, BeamLayer *layers, uint32_t count)
{
    float shares[MOST_SAMPLES][BEAM_LANES];
    for (uint32_t i = 0; i < count; i++) {
        layers[i].lanes =
            tally->lanes & light_aim(tally->light, &tally->takers, &layers[i], shares[i]);
        tally->dark |= tally->light->is_spot ? tally->lanes & ~layers[i].lanes : 0;
    }
    trace_to_light(tally, layers, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lit = layers[i].lanes & ~layers[i].stopped;
        if (lit)
            add_where(tally->sums, shares[i], lit);
        tally->lit |= lit;
        tally->dark |= layers[i].stopped;
    }
    tally->count += count;
}

uint32_t receivers_shares(Receivers *receivers, const Light *light, uint32_t lanes, Effort effort,
                          float shares[BEAM_LANES])
{
    const Settings *settings = &receivers->tracer->bake->settings;
    const Bundle *bundle = receivers->bundle;
    uint32_t all = receivers->luxels ? settings->pattern.count : 1;
    uint32_t least = (uint32_t)smaller(effort.least, all),
             most = (uint32_t)smaller(effort.most, all),
             among = (uint32_t)clamp(effort.among, most, all);
    /* The edge of a hard cone is as sharp as a shadow's. */
    bool is_hard = light->is_spot && light->cone.inner <= light->cone.outer;
    Takers takers = {&bundle->positions, &bundle->normals, receivers->facing,
                     settings->blur > 0 && !is_hard ? BLURRED_FALLOFF_SPREAD : 1};
    Tally tally = {receivers, light, takers, lanes & bundle->lanes};
    uint32_t first = effort.turn * least % among;
    take_samples(&tally, receivers_samples(receivers, first + least) + first, least);

    /* More samples tell something new only where those so far disagree. */
    if (tally.lit && tally.dark && least < most) {
        if (effort.turn)
            tally = (Tally){receivers, light, takers, tally.lanes};
        first = effort.turn * most % among;
        take_samples(&tally, receivers_samples(receivers, first + most) + first + tally.count,
                     most - tally.count);
    }
    float per_sample = 1.0F / (float)tally.count;
    EACH_LANE (lane)
        shares[lane] = tally.sums[lane] * per_sample;
    return tally.lit;
}

FOR_EVERY_WIDTH void lanes_add_light(Vec3Lanes *restrict sums, Vec3 strength,
                                     const float shares[restrict BEAM_LANES])
{
    Packed colour = packed(strength);
    EACH_LANE (lane) {
        sums->x[lane] += colour.x * shares[lane];
        sums->y[lane] += colour.y * shares[lane];
        sums->z[lane] += colour.z * shares[lane];
    }
}
