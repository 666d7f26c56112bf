#include "compilers/radiance/direct.h"

#include "compilers/radiance/light_index.h"
#include "compilers/rays/sampling.h"

enum { DIRT_TILTS = 3, DIRT_TURNS = 16, DIRT_RAYS = DIRT_TILTS * DIRT_TURNS };

/* Against a full light of 255. A light below the first is left out. One below the second cannot
 * show a jagged shadow, so one sample of each luxel will do. */
static const double UNSEEN_LIGHT = 0.04, FAINT_LIGHT = 3;

typedef struct {
    Bake *bake;
    LightIndex index;
    bool needs_occlusion;
    Vec3 dirt_rays[DIRT_RAYS]; /* about +Z */
} Direct;

/* Occlusion is how much short of the dirt's depth the rays fall, in the mean. */
static void measure_occlusion(const Direct *direct, const Receivers *receivers, uint32_t channels)
{
    const Bake *bake = direct->bake;
    double depth = bake->settings.dirt_depth, shortfalls[RAY_BATCH] = {0};
    Viewer viewer = {&bake->occluders, receivers->model, channels};
    RayRule rule = viewer_rule(&viewer);
    Frame frames[RAY_BATCH];
    for (uint32_t i = 0; i < receivers->count; i++) {
        frames[i] = frame_around(receivers->normals[i]);
        if (bake->settings.dirt_scatters)
            frames[i] = frame_turned(frames[i], spread_in_cube(receivers->luxels[i]).z);
    }

    RayBatch batch;
    RayHit hits[RAY_BATCH];
    uint32_t ways_at_once = RAY_BATCH / receivers->count;
    for (uint32_t way = 0; way < DIRT_RAYS;) {
        batch.count = 0;
        for (uint32_t end = way + ways_at_once; way < end && way < DIRT_RAYS; way++) {
            const Vec3 *samples = receivers_layer(receivers, way + way / DIRT_TURNS);
            for (uint32_t i = 0; i < receivers->count; i++)
                ray_batch_add(&batch, samples[i], frame_apply(&frames[i], direct->dirt_rays[way]),
                              depth);
        }
        rays_first_hits(bake->occluders.scene, &batch, &rule, hits);
        for (uint32_t first = 0; first < batch.count; first += receivers->count)
            for (uint32_t i = 0; i < receivers->count; i++)
                if (hits[first + i].polygon != NO_POLYGON
                    && !occluders_hit_sky(&bake->occluders, hits[first + i]))
                    shortfalls[i] += depth - hits[first + i].distance;
    }
    for (uint32_t i = 0; i < receivers->count; i++)
        bake->light[receivers->luxels[i]].occlusion = (float)(shortfalls[i] / (depth * DIRT_RAYS));
}

static void deposit(const Bake *bake, size_t luxel, LightRole role, Vec3 strength, Dirt dirt,
                    double share)
{
    LuxelLight *light = &bake->light[luxel];
    Packed amount = packed(vec3_scale(strength, share * dirt_factor(dirt, light->occlusion)));
    Packed *sum = role == ROLE_STEADY ? &light->steady
                  : role == ROLE_LATE ? &bake->extra[luxel].late
                                      : &bake->extra[luxel].floor;
    if (role == ROLE_FLOOR)
        *sum = packed_larger(*sum, amount);
    else
        *sum = (Packed){sum->x + amount.x, sum->y + amount.y, sum->z + amount.z};
}

static void add_lights(const Direct *direct, Arena *scratch, const Receivers *receivers,
                       uint32_t channels)
{
    const Bake *bake = direct->bake;
    CandidateList candidates = light_index_find(scratch, &direct->index, receivers);
    bool outdoors = false;
    for (size_t k = 0; k < candidates.count; k++) {
        Candidate candidate = candidates.items[k];
        const Light *light = &bake->lighting.lights.items[candidate.light];
        if (!(light->channels & channels))
            continue;
        /* Most tiles that may see sky do not. Until one does, the many parts of a dome or a soft
         * sun each try only a few of its luxels. */
        if (light->kind == LIGHT_SUN && light->parts > 1 && !outdoors) {
            outdoors = receivers_glimpse(receivers, bake, light, candidate.light);
            if (!outdoors)
                continue;
        }
        /* The parts of a soft light take turns at the layers, and so use them all between them. */
        bool one_layer =
            candidate.peak < FAINT_LIGHT || (light->parts > 1 && light->kind != LIGHT_PATCH);
        double shares[RAY_BATCH];
        bool any = one_layer
                       ? receivers_shares_in_layer(receivers, bake, light, candidate.light, shares)
                       : receivers_shares(receivers, bake, light, shares);
        for (uint32_t i = 0; any && i < receivers->count; i++)
            if (shares[i] > 0)
                deposit(bake, receivers->luxels[i], light->role, light->strength, light->dirt,
                        shares[i]);
    }
}

static void light_tile(void *context, size_t index, Worker *worker)
{
    const Direct *direct = context;
    const Bake *bake = direct->bake;
    const Tile *tile = &bake->tiles.items[index];
    const FaceRules *rules = bake->lightmaps[tile->face].rules;
    Receivers receivers;
    receivers_of_tile(&receivers, bake, tile);
    if (!receivers.count)
        return;
    receivers_spread(&receivers, worker->scratch, bake, tile);
    if (direct->needs_occlusion && rules->takes_dirt && !receivers.two_sided)
        measure_occlusion(direct, &receivers, rules->channels);
    if (!rules->ignores_lights)
        add_lights(direct, worker->scratch, &receivers, rules->channels);

    uint32_t material = bake->occluders.surfaces.items[tile->face].mapping->material;
    Vec3 minlight = face_rules_minlight(rules, bake->level->materials.items[material].name);
    Dirt minlight_dirt = bake->settings.dirt_on_minlight ? bake->settings.dirt : (Dirt){0};
    for (uint32_t i = 0; i < receivers.count; i++) {
        size_t luxel = receivers.luxels[i];
        if (bake->extra)
            deposit(bake, luxel, ROLE_FLOOR, minlight, minlight_dirt, 1);
        if (!rules->ignores_lights)
            deposit(bake, luxel, ROLE_STEADY, bake->lighting.ambient, bake->lighting.ambient_dirt,
                    1);
    }
}

static bool anything_takes_dirt(const Bake *bake)
{
    const Lighting *lighting = &bake->lighting;
    bool any = bake->settings.dirt_everywhere || bake->settings.dirt_on_minlight
               || (lighting->ambient_dirt.scale > 0 && vec3_length(lighting->ambient) > 0);
    for (size_t i = 0; i < lighting->lights.count; i++)
        any |= lighting->lights.items[i].dirt.scale > 0;
    return any;
}

static Vec3 dirt_ray(const Settings *settings, int index)
{
    int ring = index / DIRT_TURNS;
    double within_ring = settings->dirt_scatters ? spread_in_cube((size_t)index).y : 0.5;
    double tilt = settings->dirt_angle * (ring + within_ring) / DIRT_TILTS;
    return direction_of(360.0 * (index % DIRT_TURNS) / DIRT_TURNS, 90 - tilt);
}

void direct_run(Bake *bake)
{
    Arena arena = arena_like(bake->job->arena);
    Direct direct = {bake, light_index_of(&arena, bake, bake->lighting.lights, UNSEEN_LIGHT),
                     anything_takes_dirt(bake)};
    for (int i = 0; i < DIRT_RAYS; i++)
        direct.dirt_rays[i] = dirt_ray(&bake->settings, i);
    bake_step(bake, bake->tiles.count, light_tile, &direct);
    arena_destroy(&arena);
}
