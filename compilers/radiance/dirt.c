#include "compilers/radiance/dirt.h"

#include "compilers/rays/sampling.h"

static bool anything_takes_dirt(const Bake *bake)
{
    const Lighting *lighting = &bake->lighting;
    bool any = bake->settings.dirt_everywhere || bake->settings.dirt_on_minlight
               || (lighting->ambient_dirt.scale > 0 && vec3_length(lighting->ambient) > 0);
    for (size_t i = 0; i < lighting->lights.count; i++)
        any |= lighting->lights.items[i].dirt.scale > 0;
    return any && !bake->settings.dirt_forbidden;
}

DirtRays dirt_rays_of(const Bake *bake)
{
    const Settings *settings = &bake->settings;
    DirtRays rays = {0};
    if (!anything_takes_dirt(bake))
        return rays;
    for (uint32_t i = 0; i < DIRT_RAYS; i++) {
        uint32_t ring = i / DIRT_TURNS, turn = i % DIRT_TURNS;
        /* A quick bake takes every fourth of each ring, staggered. */
        if (settings->dirt_is_rough && (turn + 2 * ring + ring / 2) % 4)
            continue;
        double within_ring = settings->dirt_scatters ? spread_in_cube(i).y : 0.5;
        double tilt = settings->dirt_angle * (ring + within_ring) / DIRT_TILTS;
        rays.directions[rays.count++] = direction_of(360.0 * turn / DIRT_TURNS, 90 - tilt);
    }
    return rays;
}

typedef struct {
    Tracer *tracer;
    Viewer viewer;
    RayBatch batch;
    uint8_t owners[RAY_BATCH];
    float *shortfalls;
} Probe;

static void probe_trace(Probe *probe)
{
    const Bake *bake = probe->tracer->bake;
    RayHit hits[RAY_BATCH];
    tracer_first_hits(probe->tracer, probe->viewer, &probe->batch, hits);
    for (uint32_t i = 0; i < probe->batch.count; i++)
        if (hits[i].polygon != NO_POLYGON && !occluders_hit_sky(&bake->occluders, hits[i]))
            probe->shortfalls[probe->owners[i]] += probe->batch.length[i] - hits[i].distance;
    probe->batch.count = 0;
}

void dirt_measure(const DirtRays *rays, Receivers *receivers, uint32_t channels,
                  float occlusion[RAY_BATCH])
{
    const Settings *settings = &receivers->tracer->bake->settings;
    Frame frames[RAY_BATCH];
    EACH_SLOT (slot, receivers->slots) {
        occlusion[slot] = 0;
        frames[slot] = frame_around(receivers->normals[slot]);
        if (settings->dirt_scatters)
            frames[slot] = frame_turned(frames[slot], turn_at(receivers->positions[slot]));
    }

    /* The rays take turns at the scouts, unless each is to start from every sample. Dirt is
     * soft already, and takes no part in a blur. */
    uint32_t rounds = settings->exhaustive ? settings->pattern.count : 1;
    Probe probe = {receivers->tracer, {receivers->model, channels}, .shortfalls = occlusion};
    for (uint32_t i = 0; i < rays->count * rounds; i++) {
        uint32_t way = i / rounds;
        uint32_t layer = rounds > 1 ? i : (way + way / DIRT_TURNS) % settings->pattern.scouts;
        const Vec3 *samples = settings->blur > 0
                                  ? receivers->positions
                                  : receivers_layer(receivers, layer, receivers->slots);
        EACH_SLOT (slot, receivers->slots) {
            probe.owners[probe.batch.count] = (uint8_t)slot;
            ray_batch_add(&probe.batch, samples[slot],
                          frame_apply(&frames[slot], rays->directions[way]), settings->dirt_depth);
            if (probe.batch.count == RAY_BATCH)
                probe_trace(&probe);
        }
    }
    probe_trace(&probe);
    EACH_SLOT (slot, receivers->slots)
        occlusion[slot] /= (float)(settings->dirt_depth * rays->count * rounds);
}
