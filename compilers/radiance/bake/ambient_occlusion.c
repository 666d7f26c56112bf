#include "compilers/radiance/bake/ambient_occlusion.h"

#include "compilers/core/rays/sampling.h"

bool ao_is_wanted(const Settings *settings, const Lighting *lighting)
{
    bool any = settings->ao_everywhere || settings->ao_on_minlight
               || (lighting->ambient_ao.scale > 0 && vec3_length(lighting->ambient) > 0);
    for (size_t i = 0; i < lighting->lights.count; i++)
        any |= lighting->lights.items[i].ao.scale > 0;
    return any && !settings->ao_forbidden;
}

static AoRays rays_of(const Settings *settings, double depth)
{
    AoRays rays = {.depth = depth};
    for (uint32_t i = 0; i < AO_RAYS; i++) {
        uint32_t ring = i / AO_TURNS, turn = i % AO_TURNS;
        /* A quick bake takes every fourth of each ring, staggered. */
        if (settings->is_draft && (turn + 2 * ring + ring / 2) % 4)
            continue;
        double within_ring = settings->ao_scatters ? spread_in_cube(i).y : 0.5;
        double tilt = settings->ao_angle * (ring + within_ring) / AO_TILTS;
        rays.directions[rays.count++] = direction_of(360.0 * turn / AO_TURNS, 90 - tilt);
    }
    return rays;
}

AoRays ao_rays_of(const Bake *bake)
{
    const Settings *settings = &bake->settings;
    return ao_is_wanted(settings, &bake->lighting) ? rays_of(settings, settings->ao_depth)
                                                   : (AoRays){0};
}

AoRays ao_rays_of_flood(const Bake *bake)
{
    const Lighting *lighting = &bake->lighting;
    return vec3_length(lighting->flood) > 0 ? rays_of(&bake->settings, lighting->flood_depth)
                                            : (AoRays){0};
}

/* The frame of each lane, scaled to the length of the rays. */
typedef struct {
    Vec3Lanes x, y, z;
} Frames;

static void find_frames(const Settings *settings, double depth, const LuxelBatch *batch,
                        Frames *frames)
{
    for (uint64_t lane = 0; lane < PACKET_LANES; lane++) {
        Frame frame = frame_around(lanes_get(&batch->normals, lane));
        if (settings->ao_scatters)
            frame = frame_turned(frame, turn_at(lanes_get(&batch->positions, lane)));
        lanes_set(&frames->x, lane, vec3_scale(frame.x, depth));
        lanes_set(&frames->y, lane, vec3_scale(frame.y, depth));
        lanes_set(&frames->z, lane, vec3_scale(frame.z, depth));
    }
}

FOR_EVERY_WIDTH static void aim(const Frames *restrict frames, Vec3f local, Vec3Lanes *restrict way)
{
    EACH_LANE (i) {
        way->x[i] = frames->x.x[i] * local.x + frames->y.x[i] * local.y + frames->z.x[i] * local.z;
        way->y[i] = frames->x.y[i] * local.x + frames->y.y[i] * local.y + frames->z.y[i] * local.z;
        way->z[i] = frames->x.z[i] * local.x + frames->y.z[i] * local.y + frames->z.z[i] * local.z;
    }
}

void ao_measure(const AoRays *rays, Receivers *receivers, uint32_t channels,
                float occlusion[PACKET_LANES])
{
    const Bake *bake = receivers->tracer->bake;
    const Settings *settings = &bake->settings;
    Frames frames;
    find_frames(settings, rays->depth, receivers->batch, &frames);

    /* Ambient occlusion is soft already, and takes no part in a blur. */
    uint32_t count = settings->blur > 0 || !receivers->luxels ? 1
                     : settings->exhaustive                   ? bake->pattern.count
                                                              : bake->pattern.initial;
    RayPacket *packets =
        settings->blur > 0 ? &receivers->centres : receivers_samples(receivers, count);
    RaySource source = {receivers->model, channels};
    for (const Vec3 *way = rays->directions; way < rays->directions + rays->count; way++) {
        for (RayPacket *packet = packets; packet < packets + count; packet++) {
            aim(&frames, to_vec3f(*way), &packet->delta);
            packet->lanes = receivers->batch->lanes;
        }
        tracer_first_hits(receivers->tracer, source, packets, count);
        for (const RayPacket *packet = packets; packet < packets + count; packet++)
            EACH_SLOT (lane, packet->stopped)
                occlusion[lane] += !settings->dialect->sky_occludes
                                           && occluders_hit_sky(&bake->occluders, packet, lane)
                                       ? 0
                                       : 1 - packet->fraction[lane];
    }
    EACH_LANE (lane)
        occlusion[lane] /= (float)(rays->count * count);
}
