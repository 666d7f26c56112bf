#include "compilers/radiance/gather.h"

#include "compilers/geometry/sort.h"
#include "compilers/rays/sampling.h"

/* What a ray needs of the surface that it hits, in one line of the cache. */
struct Reflector {
    Packed normal; /* all zeros if it gives nothing back */
    Packed axes[2];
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
    reflector->normal = packed(bake->occluders.surfaces.items[index].plane.normal);
    reflector->first = (uint32_t)bake->lightmaps[index].first;
    reflector->width = grid->width;
    for (int axis = 0; axis < 2; axis++) {
        reflector->axes[axis] = packed(grid->to_grid[axis].axis);
        reflector->offsets[axis] = (float)(grid->to_grid[axis].offset + 0.5);
        reflector->last[axis] = (float)((axis ? grid->height : grid->width) - 1);
    }
}

/* In bands of height, and within each by heading: a beam is quicker after one that is like it. */
static void fill_directions(Arena *scratch, Packed *directions, uint32_t count,
                            Vec3 (*spread)(size_t, size_t))
{
    uint64_t *keys = arena_take(scratch, count, sizeof *keys), band = (uint64_t)(2 * sqrt(count));
    for (uint32_t i = 0; i < count; i++) {
        Vec3 way = spread(i, count);
        keys[i] = i / band << 48 | (uint64_t)((atan2(way.y, way.x) + 4) * 4096) << 32 | i;
    }
    sort_keys(scratch, keys, count);
    for (uint32_t i = 0; i < count; i++)
        directions[i] = packed(spread((uint32_t)keys[i], count));
}

static void make_fan(void *context, size_t index, Tracer *tracer)
{
    Fan *fan = &((Indirect *)context)->fans[index];
    if (tracer->bake->settings.exhaustive ? index != EXHAUSTIVE_FAN && index != ROUGH_FAN
                                          : index > FINEST_FAN)
        return;
    fan->count = (index % 2 ? 34U : 24U) << index / 2;
    fan->by_cosine = arena_take(tracer->results, 3 * fan->count, sizeof(Packed));
    fan->all_round = fan->by_cosine + fan->count;
    fill_directions(tracer->scratch, fan->by_cosine, fan->count, spread_by_cosine);
    fill_directions(tracer->scratch, fan->all_round, 2 * fan->count, spread_on_sphere);
}

void gather_prepare(Arena *arena, Bake *bake, Indirect *indirect)
{
    Reflector *reflectors = arena_take(arena, bake->occluders.surfaces.count, sizeof *reflectors);
    bake_each(bake, bake->occluders.surfaces.count, describe_reflector, reflectors);
    bake_each(bake, FAN_COUNT, make_fan, indirect);
    indirect->reflectors = reflectors;
    indirect->per_nearest = (float)(RAY_ENDLESS / larger(bake->settings.bounce_nearest, 1e-6));
}

static float packed_dot(Packed a, Packed b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* What the rays of one beam have met. */
typedef struct {
    uint32_t reflecting, sky; /* sets of lanes */
    uint32_t luxels[BEAM_LANES];
} Met;

/* Returns the lanes that hit the polygon. */
INLINED uint32_t find_luxels(const Reflector *reflector, const BeamLayer *layer, int32_t polygon,
                             const Vec3Lanes *points, uint32_t *restrict luxels)
{
    const Reflector own = *reflector;
    uint32_t lanes = 0;
    EACH_LANE (i) {
        Packed point = {points->x[i], points->y[i], points->z[i]};
        int32_t column = (int32_t)smallerf(
            largerf(packed_dot(own.axes[0], point) + own.offsets[0], 0), own.last[0]);
        int32_t row = (int32_t)smallerf(largerf(packed_dot(own.axes[1], point) + own.offsets[1], 0),
                                        own.last[1]);
        uint32_t is_hit = -(uint32_t)(layer->polygon[i] == polygon);
        luxels[i] |= (own.first + (uint32_t)row * own.width + (uint32_t)column) & is_hit;
        lanes |= LANE_BITS[i] & is_hit;
    }
    return lanes;
}

/* A beam hits only a few polygons, so they are taken one at a time, for all lanes at once. */
INLINED Met find_met(const Indirect *indirect, const BeamLayer *layer, Packed way)
{
    Met met = {0};
    Vec3Lanes points;
    EACH_LANE (i) {
        points.x[i] = layer->start.x[i] + way.x * layer->reach[i];
        points.y[i] = layer->start.y[i] + way.y * layer->reach[i];
        points.z[i] = layer->start.z[i] + way.z * layer->reach[i];
    }
    for (uint32_t left = layer->stopped, lanes; left; left &= ~lanes) {
        int32_t polygon = layer->polygon[__builtin_ctz(left)];
        const Reflector *reflector = &indirect->reflectors[polygon];
        lanes = left & find_luxels(reflector, layer, polygon, &points, met.luxels);
        met.reflecting |= packed_dot(reflector->normal, way) < 0 ? lanes : 0;
        met.sky |= reflector->is_sky ? lanes : 0;
    }
    return met;
}

typedef struct {
    Vec3Lanes light;
    float squares[BEAM_LANES], weights[BEAM_LANES];
} Sums;

FOR_EVERY_WIDTH static void look_along(const Indirect *indirect, Receivers *receivers,
                                       Vec3 direction, Sums *restrict sums)
{
    const Vec3Lanes *normals = &receivers->bundle->normals;
    Packed unit = packed(direction), way = packed(vec3_scale(direction, RAY_ENDLESS));
    float weights[BEAM_LANES], least = receivers->region.is_flat;
    EACH_LANE (i)
        weights[i] = largerf(
            normals->x[i] * unit.x + normals->y[i] * unit.y + normals->z[i] * unit.z, least);
    BeamLayer *layer = &receivers->centres;
    layer->lanes = receivers->bundle->lanes & lanes_above_zero(weights);
    if (!layer->lanes)
        return;
    lanes_fill(&layer->way, unpacked(way));
    tracer_first_hits(receivers->tracer, WORLD_VIEWER, layer, 1);

    Met met = find_met(indirect, layer, way);
    met.sky |= receivers->tracer->bake->occluders.void_is_sky ? ~layer->stopped : 0;
    Vec3Lanes given = {0};
    for (int i = 0; indirect->reflected.broad && i < BEAM_LANES; i++) {
        Packed light = indirect->reflected.broad[met.luxels[i]];
        given.x[i] = light.x;
        given.y[i] = light.y;
        given.z[i] = light.z;
    }
    Packed glow = packed(indirect->sky_glow);
    float per_nearest = indirect->per_nearest;
    EACH_LANE (i) {
        float closeness = smallerf(layer->reach[i] * per_nearest, 1);
        float share = met.reflecting & LANE_BITS[i] ? closeness * closeness : 0,
              sky = met.sky & LANE_BITS[i] ? 1 : 0;
        Packed light = {given.x[i] * share + glow.x * sky, given.y[i] * share + glow.y * sky,
                        given.z[i] * share + glow.z * sky};
        float brightest = largerf(largerf(light.x, light.y), light.z);
        sums->light.x[i] += light.x * weights[i];
        sums->light.y[i] += light.y * weights[i];
        sums->light.z[i] += light.z * weights[i];
        sums->squares[i] += brightest * brightest * weights[i];
        sums->weights[i] += weights[i];
    }
}

void gather_broad(const Indirect *indirect, Receivers *receivers, int fan, Vec3Lanes *light,
                  float deviations[BEAM_LANES])
{
    /* Off every axis, along which so many walls run. */
    static const Vec3 POLE = {{0.36, 0.48, 0.8}};
    const Region *region = &receivers->region;
    const Fan *rays = &indirect->fans[fan];
    const Packed *directions = region->is_flat ? rays->by_cosine : rays->all_round;
    Frame frame = frame_turned(frame_around(region->is_flat ? region->plane.normal : POLE), 0.03);
    bool sees_any =
        indirect->reflected.broad || region_may_see_sky(region, &receivers->tracer->bake->sight);
    Sums sums = {0};
    for (uint32_t i = 0; sees_any && i < (region->is_flat ? 1 : 2) * rays->count; i++)
        look_along(indirect, receivers, frame_apply(&frame, unpacked(directions[i])), &sums);
    for (uint64_t lane = 0; lane < BEAM_LANES; lane++) {
        double per_weight = sums.weights[lane] > 0 ? 1.0 / sums.weights[lane] : 0;
        Vec3 mean = vec3_scale(lanes_get(&sums.light, lane), per_weight);
        lanes_set(light, lane, vec3_add(lanes_get(light, lane), mean));
        if (deviations)
            deviations[lane] = (float)sqrt(
                larger(sums.squares[lane] * per_weight - pow(colour_brightest(mean), 2), 0));
    }
}

CandidateList gather_candidates(const Indirect *indirect, Tracer *tracer, const Region *region)
{
    return indirect->reflected.hot_spots.count
               ? light_index_find(tracer->scratch, &indirect->hot_spots, region)
               : (CandidateList){0};
}

Vec3Lanes gather_hot_spots(const Indirect *indirect, Receivers *receivers, CandidateList candidates)
{
    Vec3Lanes light = {0};
    candidates = light_index_narrow(receivers->tracer->scratch, &indirect->hot_spots, candidates,
                                    &receivers->region);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *spot = &indirect->reflected.hot_spots.items[candidates.items[k].light];
        float shares[BEAM_LANES];
        if (receivers_shares(receivers, spot, ALL_LANES, (Effort){1, 1}, shares))
            lanes_add_light(&light, spot->strength, shares);
    }
    return light;
}
