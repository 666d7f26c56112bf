#include "compilers/radiance/points.h"

#include "compilers/radiance/gather.h"

uint64_t points_buried(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    uint32_t leaves[RAY_BATCH];
    return occluders_bury(&tracer->bake->occluders, tracer->scratch, 0, points, first_slots(count),
                          leaves);
}

static void receivers_at(Receivers *receivers, Tracer *tracer, const Vec3 *points,
                         const Vec3 *normals, uint32_t count)
{
    const Bake *bake = tracer->bake;
    receivers_start(receivers, tracer);
    receivers->facing = normals ? FACING_FRONT : FACING_THE_LIGHT;
    for (uint32_t i = 0; i < count; i++) {
        Luxel luxel = {packed(points[i]), packed(normals ? normals[i] : vec3(0, 0, 0)),
                       sight_cluster(&bake->sight, level_leaf_at(bake->level, points[i]))};
        receivers_add(receivers, i, &luxel);
    }
}

ArrivalList points_direct(Tracer *tracer, const Vec3 *points, uint32_t count)
{
    ArrivalList arrivals = {0};
    if (!count)
        return arrivals;
    const Bake *bake = tracer->bake;
    Receivers receivers;
    receivers_at(&receivers, tracer, points, NULL, count);
    CandidateList candidates = light_index_find(tracer->scratch, &bake->index, &receivers.region);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *light = &bake->lighting.lights.items[candidates.items[k].light];
        if (!(light->channels & 1) || light->role == ROLE_FLOOR)
            continue;
        double shares[RAY_BATCH];
        EACH_SLOT (i,
                   receivers_shares(&receivers, light, receivers.slots, (Effort){1, 1}, shares)) {
            Vec3 toward = light->kind == LIGHT_SUN
                              ? vec3_scale(light->aim, -1)
                              : vec3_unit(vec3_sub(light->position, points[i]));
            LIST_PUSH(tracer->scratch, &arrivals,
                      (Arrival){(uint32_t)i, light->style, vec3_scale(light->strength, shares[i]),
                                toward});
        }
    }
    return arrivals;
}

void points_indirect(Tracer *tracer, const Vec3 *points, const Vec3 *normals, uint32_t count,
                     Vec3 *light)
{
    memset(light, 0, count * sizeof *light);
    if (!count || !tracer->bake->indirect)
        return;
    Receivers receivers;
    receivers_at(&receivers, tracer, points, normals, count);
    gather(tracer->bake->indirect, &receivers, 1, light);
}
