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

/* The frame of each lane, as long as the dirt is deep. */
typedef struct {
    Vec3Lanes x, y, z;
} Frames;

static void find_frames(const Settings *settings, const Bundle *bundle, Frames *frames)
{
    for (uint64_t lane = 0; lane < BEAM_LANES; lane++) {
        Frame frame = frame_around(lanes_get(&bundle->normals, lane));
        if (settings->dirt_scatters)
            frame = frame_turned(frame, turn_at(lanes_get(&bundle->positions, lane)));
        lanes_set(&frames->x, lane, vec3_scale(frame.x, settings->dirt_depth));
        lanes_set(&frames->y, lane, vec3_scale(frame.y, settings->dirt_depth));
        lanes_set(&frames->z, lane, vec3_scale(frame.z, settings->dirt_depth));
    }
}

FOR_EVERY_WIDTH static void aim(const Frames *restrict frames, Packed local,
                                Vec3Lanes *restrict way)
{
    EACH_LANE (i) {
        way->x[i] = frames->x.x[i] * local.x + frames->y.x[i] * local.y + frames->z.x[i] * local.z;
        way->y[i] = frames->x.y[i] * local.x + frames->y.y[i] * local.y + frames->z.y[i] * local.z;
        way->z[i] = frames->x.z[i] * local.x + frames->y.z[i] * local.y + frames->z.z[i] * local.z;
    }
}

void dirt_measure(const DirtRays *rays, Receivers *receivers, uint32_t channels,
                  float occlusion[BEAM_LANES])
{
    const Bake *bake = receivers->tracer->bake;
    const Settings *settings = &bake->settings;
    Frames frames;
    find_frames(settings, receivers->bundle, &frames);

    /* Dirt is soft already, and takes no part in a blur. */
    uint32_t count = settings->blur > 0     ? 1
                     : settings->exhaustive ? settings->pattern.count
                                            : settings->pattern.scouts;
    BeamLayer *layers =
        settings->blur > 0 ? &receivers->centres : receivers_samples(receivers, count);
    Viewer viewer = {receivers->model, channels};
    for (const Vec3 *way = rays->directions; way < rays->directions + rays->count; way++) {
        for (BeamLayer *layer = layers; layer < layers + count; layer++) {
            aim(&frames, packed(*way), &layer->way);
            layer->lanes = receivers->bundle->lanes;
        }
        tracer_first_hits(receivers->tracer, viewer, layers, count);
        for (const BeamLayer *layer = layers; layer < layers + count; layer++)
            EACH_SLOT (lane, layer->stopped)
                occlusion[lane] +=
                    occluders_hit_sky(&bake->occluders, layer, lane) ? 0 : 1 - layer->reach[lane];
    }
    EACH_LANE (lane)
        occlusion[lane] /= (float)(rays->count * count);
}
