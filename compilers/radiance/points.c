#include "compilers/radiance/points.h"

#include "compilers/radiance/bundles.h"
#include "compilers/radiance/gather.h"

uint64_t points_buried(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    uint32_t leaves[RAY_BATCH];
    return occluders_bury(&tracer->bake->occluders, tracer->scratch, 0, points, first_slots(count),
                          leaves);
}

static uint32_t bundle_size(uint32_t first, uint32_t count)
{
    return count - first < BEAM_LANES ? count - first : BEAM_LANES;
}

static Bundle bundle_at(const Bake *bake, const Vec3 *points, const Vec3 *normals, uint32_t count)
{
    Luxel luxels[BEAM_LANES];
    for (uint32_t i = 0; i < count; i++)
        luxels[i] = (Luxel){packed(points[i]), packed(normals ? normals[i] : vec3(0, 0, 0)),
                            sight_cluster(&bake->sight, level_leaf_at(bake->level, points[i]))};
    return bundle_of(luxels, count);
}

static void add_arrivals(Receivers *receivers, const Light *light, uint32_t first,
                         ArrivalList *arrivals)
{
    float shares[BEAM_LANES];
    EACH_SLOT (lane, receivers_shares(receivers, light, ALL_LANES, (Effort){1, 1}, shares)) {
        Vec3 toward = light->kind == LIGHT_SUN
                          ? vec3_scale(light->aim, -1)
                          : vec3_unit(vec3_sub(light->position,
                                               lanes_get(&receivers->bundle->positions, lane)));
        LIST_PUSH(receivers->tracer->scratch, arrivals,
                  (Arrival){first + (uint32_t)lane, light->style,
                            vec3_scale(light->strength, shares[lane]), toward});
    }
}

static ArrivalList arrivals_at(Tracer *tracer, const Vec3 *points, uint32_t count, Facing facing)
{
    const Bake *bake = tracer->bake;
    ArrivalList arrivals = {0};
    for (uint32_t first = 0; first < count; first += BEAM_LANES) {
        Bundle bundle = bundle_at(bake, points + first, NULL, bundle_size(first, count));
        Receivers receivers;
        receivers_start(&receivers, tracer, &bundle, 0, facing);
        CandidateList candidates =
            light_index_find(tracer->scratch, &bake->index, &receivers.region);
        candidates =
            light_index_narrow(tracer->scratch, &bake->index, candidates, &receivers.region);
        for (size_t k = 0; k < candidates.count; k++) {
            const Light *light = &bake->lighting.lights.items[candidates.items[k].light];
            if ((light->channels & 1) && light->role != ROLE_FLOOR)
                add_arrivals(&receivers, light, first, &arrivals);
        }
    }
    return arrivals;
}

ArrivalList points_direct(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    return arrivals_at(tracer, points, count, FACING_THE_LIGHT);
}

ArrivalList points_grazing(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    return arrivals_at(tracer, points, count, FACING_BOTH_SIDES);
}

void points_indirect(Tracer *tracer, const Vec3 *points, const Vec3 *normals, uint32_t count,
                     Vec3 *light)
{
    const Indirect *indirect = tracer->bake->indirect;
    memset(light, 0, count * sizeof *light);
    for (uint32_t first = 0; indirect && first < count; first += BEAM_LANES) {
        Bundle bundle =
            bundle_at(tracer->bake, points + first, normals + first, bundle_size(first, count));
        Receivers receivers;
        receivers_start(&receivers, tracer, &bundle, 0, FACING_FRONT);
        Vec3Lanes gathered = gather_hot_spots(
            indirect, &receivers, gather_candidates(indirect, tracer, &receivers.region));
        gather_broad(indirect, &receivers, ROUGH_FAN, &gathered, NULL);
        EACH_SLOT (lane, bundle.lanes)
            light[first + lane] = lanes_get(&gathered, lane);
    }
}
