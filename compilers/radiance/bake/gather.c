#include "compilers/radiance/bake/gather.h"

#include "compilers/core/geometry/sort.h"
#include "compilers/core/rays/sampling.h"

#include <assert.h>

/* What a ray needs of the surface that it hits, in one line of the cache. */
struct Reflector {
    Vec3f normal; /* all zeros if it gives nothing back */
    Vec3f axes[2];
    float offsets[2], last[2]; /* of columns and rows */
    uint32_t first, width;
    bool is_sky;
};

static void describe_reflector(void *context, size_t index, Tracer *tracer)
{
    const Bake *bake = tracer->bake;
    Reflector *reflector = &((Reflector *)context)[index];
    *reflector = (Reflector){.is_sky = bake->occluders.of_surface[index].is_sky};
    if (index >= bake->level->faces.count || !bake->lightmaps[index].tiles.count)
        return;
    const LuxelGrid *grid = &bake->lightmaps[index].grid;
    reflector->normal = to_vec3f(bake->occluders.surfaces.items[index].plane.normal);
    reflector->first = (uint32_t)bake->lightmaps[index].first;
    reflector->width = grid->width;
    for (int axis = 0; axis < 2; axis++) {
        reflector->axes[axis] = to_vec3f(grid->to_grid[axis].axis);
        reflector->offsets[axis] = (float)(grid->to_grid[axis].offset + 0.5);
        reflector->last[axis] = (float)((axis ? grid->height : grid->width) - 1);
    }
}

/* Sorted into bands of height, and within each by heading, so that one packet after another visits
 * much the same nodes while they are in the cache. */
static void fill_directions(Arena *scratch, Vec3f *directions, uint32_t count,
                            Vec3 (*spread)(size_t, size_t))
{
    uint64_t *keys = arena_take(scratch, count, sizeof *keys), band = (uint64_t)(2 * sqrt(count));
    for (uint32_t i = 0; i < count; i++) {
        Vec3 way = spread(i, count);
        keys[i] = i / band << 48 | (uint64_t)((atan2(way.y, way.x) + 4) * 4096) << 32 | i;
    }
    sort_keys(scratch, keys, count);
    for (uint32_t i = 0; i < count; i++)
        directions[i] = to_vec3f(spread((uint32_t)keys[i], count));
}

static void make_direction_set(void *context, size_t index, Tracer *tracer)
{
    DirectionSet *set = &((Indirect *)context)->sets[index];
    if (!set->count)
        return;
    fill_directions(tracer->scratch, set->by_cosine, set->count, spread_by_cosine);
    fill_directions(tracer->scratch, set->all_round, 2 * set->count, spread_on_sphere);
}

bool gather_prepare(Arena *arena, Bake *bake, Indirect *indirect)
{
    for (int i = 0; i < SET_COUNT; i++) {
        if (bake->settings.exhaustive ? i != EXHAUSTIVE_SET && i != ROUGH_SET : i > FINEST_SET)
            continue;
        uint32_t count = (i % 2 ? 34U : 24U) << i / 2;
        Vec3f *directions = arena_take(arena, 3 * count, sizeof *directions);
        indirect->sets[i] = (DirectionSet){count, directions, directions + count};
    }
    Reflector *reflectors = arena_take(arena, bake->occluders.surfaces.count, sizeof *reflectors);

    indirect->reflectors = reflectors;
    indirect->per_nearest = (float)(RAY_ENDLESS / larger(bake->settings.bounce_nearest, 1e-6));
    return bake_each(bake, bake->occluders.surfaces.count, describe_reflector, reflectors)
           && bake_each(bake, SET_COUNT, make_direction_set, indirect);
}

static float vec3f_dot(Vec3f a, Vec3f b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* What the rays of one packet have met. */
typedef struct {
    uint32_t reflecting, sky; /* sets of lanes */
    uint32_t luxels[PACKET_LANES];
} Hits;

/* Returns the lanes that hit the polygon. */
INLINED uint32_t find_luxels(const Reflector *reflector, const RayPacket *packet, int32_t polygon,
                             const Vec3Lanes *points, uint32_t *restrict luxels)
{
    const Reflector own = *reflector;
    uint32_t lanes = 0;
    EACH_LANE (i) {
        Vec3f point = {points->x[i], points->y[i], points->z[i]};
        int32_t column = (int32_t)smallerf(
            largerf(vec3f_dot(own.axes[0], point) + own.offsets[0], 0), own.last[0]);
        int32_t row = (int32_t)smallerf(largerf(vec3f_dot(own.axes[1], point) + own.offsets[1], 0),
                                        own.last[1]);
        uint32_t is_hit = -(uint32_t)(packet->polygon[i] == polygon);
        luxels[i] |= (own.first + (uint32_t)row * own.width + (uint32_t)column) & is_hit;
        lanes |= LANE_BITS[i] & is_hit;
    }
    return lanes;
}

/* A ray packet hits only a few polygons, so they are taken one at a time, for all lanes at once. */
INLINED Hits classify_hits(const Indirect *indirect, const RayPacket *packet, Vec3f way)
{
    Hits hits = {0};
    Vec3Lanes points;
    EACH_LANE (i) {
        points.x[i] = packet->start.x[i] + way.x * packet->fraction[i];
        points.y[i] = packet->start.y[i] + way.y * packet->fraction[i];
        points.z[i] = packet->start.z[i] + way.z * packet->fraction[i];
    }
    for (uint32_t left = packet->stopped, lanes; left; left &= ~lanes) {
        int32_t polygon = packet->polygon[__builtin_ctz(left)];
        const Reflector *reflector = &indirect->reflectors[polygon];
        lanes = left & find_luxels(reflector, packet, polygon, &points, hits.luxels);
        hits.reflecting |= vec3f_dot(reflector->normal, way) < 0 ? lanes : 0;
        hits.sky |= reflector->is_sky ? lanes : 0;
    }
    return hits;
}

typedef struct {
    Vec3Lanes light;
    float squares[PACKET_LANES], weights[PACKET_LANES];
} Sums;

FOR_EVERY_WIDTH static void gather_direction(const Indirect *indirect, Receivers *receivers,
                                             Vec3 direction, Sums *restrict sums)
{
    const Vec3Lanes *normals = &receivers->batch->normals;
    Vec3f unit = to_vec3f(direction), way = to_vec3f(vec3_scale(direction, RAY_ENDLESS));
    float weights[PACKET_LANES],
        least = receivers->region.is_flat || receivers->facing == FACING_THE_LIGHT;
    EACH_LANE (i)
        weights[i] = largerf(
            normals->x[i] * unit.x + normals->y[i] * unit.y + normals->z[i] * unit.z, least);
    RayPacket *packet = &receivers->centres;
    packet->lanes = receivers->batch->lanes & lanes_above_zero(weights);
    if (!packet->lanes)
        return;
    lanes_fill(&packet->delta, to_vec3(way));
    tracer_first_hits(receivers->tracer, FROM_WORLD, packet, 1);

    Hits hits = classify_hits(indirect, packet, way);
    hits.sky |= receivers->tracer->bake->occluders.void_is_sky ? ~packet->stopped : 0;
    Vec3Lanes given = {0};
    for (int i = 0; indirect->reflected.clamped && i < PACKET_LANES; i++) {
        Vec3f light = indirect->reflected.clamped[hits.luxels[i]];
        given.x[i] = light.x;
        given.y[i] = light.y;
        given.z[i] = light.z;
    }
    Vec3f glow = to_vec3f(indirect->sky_glow);
    float per_nearest = indirect->per_nearest;
    EACH_LANE (i) {
        float closeness = smallerf(packet->fraction[i] * per_nearest, 1);
        float share = hits.reflecting & LANE_BITS[i] ? closeness * closeness : 0,
              sky = hits.sky & LANE_BITS[i] ? 1 : 0;
        Vec3f light = {given.x[i] * share + glow.x * sky, given.y[i] * share + glow.y * sky,
                       given.z[i] * share + glow.z * sky};
        float brightest = largerf(largerf(light.x, light.y), light.z);
        sums->light.x[i] += light.x * weights[i];
        sums->light.y[i] += light.y * weights[i];
        sums->light.z[i] += light.z * weights[i];
        sums->squares[i] += brightest * brightest * weights[i];
        sums->weights[i] += weights[i];
    }
}

void gather_clamped(const Indirect *indirect, Receivers *receivers, int set, Vec3Lanes *light,
                    float deviations[PACKET_LANES])
{
    /* Off every axis, along which so many walls run. */
    static const Vec3 POLE = {{0.36, 0.48, 0.8}};
    const Region *region = &receivers->region;
    const DirectionSet *rays = &indirect->sets[set];
    assert(rays->count);
    const Vec3f *directions = region->is_flat ? rays->by_cosine : rays->all_round;
    Frame frame = frame_turned(frame_around(region->is_flat ? region->plane.normal : POLE), 0.03);
    bool sees_any =
        indirect->reflected.clamped || region_may_see_sky(region, &receivers->tracer->bake->pvs);
    /* A whole sphere at full weight has four times what a hemisphere has by the cosine. */
    double whole = receivers->facing == FACING_THE_LIGHT ? 4 : 1;
    Sums sums = {0};
    for (uint32_t i = 0; sees_any && i < (region->is_flat ? 1 : 2) * rays->count; i++)
        gather_direction(indirect, receivers, frame_apply(&frame, to_vec3(directions[i])), &sums);
    for (uint64_t lane = 0; lane < PACKET_LANES; lane++) {
        double per_weight = sums.weights[lane] > 0 ? 1.0 / sums.weights[lane] : 0;
        Vec3 mean = vec3_scale(lanes_get(&sums.light, lane), per_weight);
        lanes_set(light, lane, vec3_along(lanes_get(light, lane), mean, whole));
        if (deviations)
            deviations[lane] =
                (float)(whole
                        * sqrt(larger(
                            sums.squares[lane] * per_weight - pow(colour_brightest(mean), 2), 0)));
    }
}

CandidateList gather_candidates(const Indirect *indirect, Tracer *tracer, const Region *region)
{
    return indirect->reflected.vpls.count
               ? light_index_find(tracer->scratch, &indirect->vpls, region)
               : (CandidateList){0};
}

Vec3Lanes gather_vpls(const Indirect *indirect, Receivers *receivers, CandidateList candidates)
{
    Vec3Lanes light = {0};
    candidates = light_index_narrow(receivers->tracer->scratch, &indirect->vpls, candidates,
                                    &receivers->region);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *vpl = &indirect->reflected.vpls.items[candidates.items[k].light];
        float shares[PACKET_LANES];
        if (receivers_shares(receivers, vpl, ALL_LANES, (SampleBudget){1, 1}, shares))
            lanes_add_light(&light, vpl->strength, shares);
    }
    return light;
}
