#include "compilers/radiance/bake/points.h"

#include "compilers/radiance/bake/ambient_occlusion.h"
#include "compilers/radiance/bake/batches.h"
#include "compilers/radiance/bake/gather.h"

uint64_t points_buried(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    uint32_t leaves[MOST_SLOTS];
    return occluders_bury(&tracer->bake->occluders, tracer->scratch, 0, points, first_slots(count),
                          leaves);
}

static uint32_t batch_size(uint32_t first, uint32_t count)
{
    return count - first < PACKET_LANES ? count - first : PACKET_LANES;
}

static LuxelBatch batch_at(const Bake *bake, const Vec3 *points, const Vec3 *normals,
                           uint32_t count)
{
    Luxel luxels[PACKET_LANES];
    for (uint32_t i = 0; i < count; i++)
        luxels[i] = (Luxel){to_vec3f(points[i]), to_vec3f(normals ? normals[i] : vec3(0, 0, 0)),
                            light_pvs_cluster(&bake->pvs, level_leaf_at(bake->level, points[i]))};
    return batch_of(luxels, count);
}

static void add_incidents(Receivers *receivers, const Light *light, uint32_t first,
                          IncidentList *incidents)
{
    float shares[PACKET_LANES];
    EACH_SLOT (lane, receivers_shares(receivers, light, ALL_LANES, (SampleBudget){1, 1}, shares)) {
        Vec3 toward = light->kind == LIGHT_SUN
                          ? vec3_scale(light->aim, -1)
                          : vec3_unit(vec3_sub(light->position,
                                               lanes_get(&receivers->batch->positions, lane)));
        LIST_PUSH(receivers->tracer->scratch, incidents,
                  (IncidentLight){first + (uint32_t)lane, light->style,
                                  vec3_scale(light->strength, shares[lane]), toward});
    }
}

static IncidentList incidents_at(Tracer *tracer, const Vec3 *points, uint32_t count, Facing facing)
{
    const Bake *bake = tracer->bake;
    IncidentList incidents = {0};
    for (uint32_t first = 0; first < count; first += PACKET_LANES) {
        LuxelBatch batch = batch_at(bake, points + first, NULL, batch_size(first, count));
        Receivers receivers;
        receivers_start(&receivers, tracer, &batch, 0, facing);
        CandidateList candidates =
            light_index_find(tracer->scratch, &bake->index, &receivers.region);
        candidates =
            light_index_narrow(tracer->scratch, &bake->index, candidates, &receivers.region);
        for (size_t k = 0; k < candidates.count; k++) {
            const Light *light = &bake->lighting.lights.items[candidates.items[k].light];
            if ((light->channels & 1) && !light->skips_points && light->role != ROLE_MINLIGHT)
                add_incidents(&receivers, light, first, &incidents);
        }
    }
    return incidents;
}

IncidentList points_direct(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    return incidents_at(tracer, points, count, FACING_THE_LIGHT);
}

IncidentList points_grazing(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    return incidents_at(tracer, points, count, FACING_BOTH_SIDES);
}

void points_indirect(Tracer *tracer, const Vec3 *points, const Vec3 *normals, uint32_t count,
                     Vec3 *light)
{
    const Indirect *indirect = tracer->bake->indirect;
    memset(light, 0, count * sizeof *light);
    for (uint32_t first = 0; indirect && first < count; first += PACKET_LANES) {
        LuxelBatch batch = batch_at(tracer->bake, points + first, normals ? normals + first : NULL,
                                    batch_size(first, count));
        Receivers receivers;
        receivers_start(&receivers, tracer, &batch, 0, normals ? FACING_FRONT : FACING_THE_LIGHT);
        Vec3Lanes gathered = gather_vpls(indirect, &receivers,
                                         gather_candidates(indirect, tracer, &receivers.region));
        gather_clamped(indirect, &receivers, ROUGH_SET, &gathered, NULL);
        EACH_SLOT (lane, batch.lanes)
            light[first + lane] = lanes_get(&gathered, lane);
    }
}

void points_add_flood(Tracer *tracer, const Vec3 *points, const Vec3 *normals, uint32_t count,
                      Vec3 *light)
{
    AoRays rays = ao_rays_of_flood(tracer->bake);
    for (uint32_t first = 0; rays.count && first < count; first += PACKET_LANES) {
        LuxelBatch batch =
            batch_at(tracer->bake, points + first, normals + first, batch_size(first, count));
        Receivers receivers;
        receivers_start(&receivers, tracer, &batch, 0, FACING_FRONT);
        float occlusion[PACKET_LANES] = {0};
        ao_measure(&rays, &receivers, 1, occlusion);
        EACH_SLOT (lane, batch.lanes)
            light[first + lane] =
                vec3_along(light[first + lane], tracer->bake->lighting.flood, 1 - occlusion[lane]);
    }
}

enum { CUBE_SIDE = 4 };
_Static_assert(CUBE_SIDE *CUBE_SIDE *CUBE_SIDE == MOST_SLOTS, "a cube is one batch");

static size_t cubes_along(uint32_t count)
{
    return (count + CUBE_SIDE - 1) / CUBE_SIDE;
}

size_t grid_cube_count(const uint32_t counts[3])
{
    return cubes_along(counts[0]) * cubes_along(counts[1]) * cubes_along(counts[2]);
}

uint32_t grid_cube_points(const uint32_t counts[3], size_t cube, size_t *numbers)
{
    size_t columns = cubes_along(counts[0]), rows = cubes_along(counts[1]);
    size_t corner[3] = {cube % columns, cube / columns % rows, cube / columns / rows};
    uint32_t count = 0;
    for (size_t i = 0; i < MOST_SLOTS; i++) {
        size_t x = corner[0] * CUBE_SIDE + i % CUBE_SIDE,
               y = corner[1] * CUBE_SIDE + i / CUBE_SIDE % CUBE_SIDE,
               z = corner[2] * CUBE_SIDE + i / CUBE_SIDE / CUBE_SIDE;
        if (x < counts[0] && y < counts[1] && z < counts[2])
            numbers[count++] = (z * counts[1] + y) * counts[0] + x;
    }
    return count;
}
