#include "compilers/radiance/receivers.h"

#include "compilers/radiance/placement.h"
#include "compilers/rays/sampling.h"

enum { GLIMPSE_STRIDE = 5, LEAST_LAYERS = 8, SPARSE_LAYERS = 4 };

/* In luxels. Samples that kept to their own luxel would leave steps in every slanted shadow,
 * however many they were, so shadows are taken from a disc that overlaps the neighbours. Falloff
 * has no edges to hide, and is taken at this share of the way out, which keeps a near lamp's peak.
 */
static const double DISC_RADIUS = 0.95, FALLOFF_SPREAD = 0.45;

/* The first pair of samples lies on a diagonal, and each later one is turned by this much. Of the
 * angles tried on straight edges, it left the lowest steps. */
static const double PAIR_STEP_DEGREES = 106;

/* A ray stops this short of its light, which may touch a wall. */
static const double LIGHT_RADIUS = 0.05;

/* Skewed axes can make a luxel very long. */
static const double WIDEST_FOOTPRINT = 128;

void receivers_start(Receivers *receivers)
{
    receivers->count = receivers->model = 0;
    receivers->bounds = box_empty();
    receivers->two_sided = receivers->flat = false;
    receivers->layer_count = receivers->scout_count = 1;
    receivers->layers = NULL;
}

void receivers_add(Receivers *receivers, const Bake *bake, size_t luxel)
{
    uint32_t at = receivers->count++;
    receivers->luxels[at] = luxel;
    receivers->positions[at] = unpacked(bake->luxels[luxel].position);
    receivers->normals[at] = unpacked(bake->luxels[luxel].normal);
    receivers->bounds = box_with_point(receivers->bounds, receivers->positions[at]);
}

void receivers_of_tile(Receivers *receivers, const Bake *bake, const Tile *tile)
{
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    const Surface *surface = &bake->occluders.surfaces.items[tile->face];
    receivers_start(receivers);
    receivers->model = surface->model;
    receivers->two_sided = surface->mapping->flags & SURFACE_WARP;
    receivers->flat = !receivers->two_sided;
    for (uint32_t y = 0; y < tile->height; y++) {
        for (uint32_t step = 0; step < tile->width; step++) {
            /* To and fro, so that rays that are traced together stay near each other. */
            uint32_t x = y % 2 ? tile->width - 1 - step : step;
            size_t luxel =
                lightmap->first + (size_t)(tile->row + y) * lightmap->grid.width + tile->column + x;
            if (!bake->luxels[luxel].placed)
                continue;
            receivers_add(receivers, bake, luxel);
            Vec3 normal = receivers->normals[receivers->count - 1];
            receivers->flat &= vec3_dot(normal, surface->plane.normal) > 1 - 1e-6;
        }
    }
}

/* The same on a small face as on its large neighbour, so that both blur a shadow alike. */
static Vec3 footprint(const LuxelGrid *grid, int axis)
{
    Vec3 step = grid->steps[axis], unit = grid->units[axis];
    double length = larger(vec3_length(step), vec3_length(unit));
    return vec3_scale(vec3_unit(unit), smaller(length, WIDEST_FOOTPRINT));
}

/* In luxels, along X and Y. No sample lies outside the first pair's square: an edge along an axis
 * that the scouts missed would show on one face and not on the next. */
static Vec3 layer_offset(uint32_t layer, uint32_t count)
{
    uint32_t pair = layer / 2;
    double radius = DISC_RADIUS * sqrt(1 - (2.0 * pair + 1) / count);
    double most = DISC_RADIUS * sqrt((1 - 1.0 / count) / 2);
    Vec3 offset =
        vec3_scale(direction_of(45 + pair * PAIR_STEP_DEGREES, 0), layer % 2 ? -radius : radius);
    return vec3(clamp(offset.x, -most, most), clamp(offset.y, -most, most), 0);
}

void receivers_spread(Receivers *receivers, Arena *scratch, const Bake *bake, const Tile *tile)
{
    uint32_t side = bake->settings.samples;
    if (side == 1)
        return;
    const LuxelGrid *grid = &bake->lightmaps[tile->face].grid;
    Vec3 across = footprint(grid, 0), down = footprint(grid, 1);
    uint32_t count = side * side < LEAST_LAYERS ? LEAST_LAYERS : side * side + side % 2;
    receivers->layer_count = count;
    receivers->scout_count = side + side % 2;
    receivers->layers = arena_take(scratch, count, sizeof *receivers->layers);
    for (uint32_t layer = 0; layer < count; layer++) {
        Vec3 in_luxels = layer_offset(layer, count);
        Vec3 offset = vec3_along(vec3_scale(across, in_luxels.x), down, in_luxels.y);
        Vec3 *samples = receivers->layers[layer];
        for (uint32_t i = 0; i < receivers->count; i++)
            samples[i] = vec3_add(receivers->positions[i], offset);
        uint64_t reached = placement_reach(bake, receivers->model, receivers->positions, samples,
                                           receivers->count);
        for (uint32_t i = 0; i < receivers->count; i++) {
            samples[i] = reached >> i & 1 ? samples[i] : receivers->positions[i];
            receivers->bounds = box_with_point(receivers->bounds, samples[i]);
        }
    }
}

const Vec3 *receivers_layer(const Receivers *receivers, size_t layer)
{
    return receivers->layers ? receivers->layers[layer % receivers->layer_count]
                             : receivers->positions;
}

/* One light's rays on their way. */
typedef struct {
    const Bake *bake;
    const Light *light;
    double *sums;
    uint32_t lit, dark; /* samples so far */
    Viewer viewer;
    RayBatch batch;
    double shares[RAY_BATCH];
    uint8_t owners[RAY_BATCH];
} Shadows;

static void shadows_start(Shadows *shadows, const Receivers *receivers, const Bake *bake,
                          const Light *light, double *sums)
{
    shadows->bake = bake;
    shadows->light = light;
    shadows->sums = memset(sums, 0, receivers->count * sizeof *sums);
    shadows->lit = shadows->dark = shadows->batch.count = 0;
    shadows->viewer = (Viewer){&bake->occluders, receivers->model, light->shadow_channels};
}

static uint64_t rays_missing_sky(const Occluders *occluders, const RayBatch *batch,
                                 const RayRule *rule)
{
    RayHit hits[RAY_BATCH];
    rays_first_hits(occluders->scene, batch, rule, hits);
    uint64_t missing = 0;
    for (uint32_t i = 0; i < batch->count; i++)
        missing |= (uint64_t)!occluders_hit_sky(occluders, hits[i]) << i;
    return missing;
}

static void shadows_trace(Shadows *shadows)
{
    const Occluders *occluders = &shadows->bake->occluders;
    RayRule rule = viewer_rule(&shadows->viewer);
    uint64_t blocked = shadows->light->kind == LIGHT_SUN
                           ? rays_missing_sky(occluders, &shadows->batch, &rule)
                           : rays_blocked(occluders->scene, &shadows->batch, &rule);
    for (uint32_t ray = 0; ray < shadows->batch.count; ray++) {
        bool lit = !(blocked >> ray & 1);
        shadows->sums[shadows->owners[ray]] += lit ? shadows->shares[ray] : 0;
        shadows->lit += lit;
        shadows->dark += !lit;
    }
    shadows->batch.count = 0;
}

/* With a `stride` above 1 only some receivers are tried: other ones for each layer. */
static void shadows_add(Shadows *shadows, const Receivers *receivers, size_t layer, uint32_t stride)
{
    const Light *light = shadows->light;
    const Vec3 *samples = receivers_layer(receivers, layer);
    /* The edge of a hard cone is as sharp as a shadow's. */
    double spread = light->is_spot && light->cone.inner <= light->cone.outer ? 1 : FALLOFF_SPREAD;
    for (uint32_t i = layer % stride; i < receivers->count; i += stride) {
        Vec3 point = vec3_mix(receivers->positions[i], samples[i], spread);
        Vec3 toward = vec3_scale(light->aim, -1), ray = toward, normal = receivers->normals[i];
        double distance = RAY_ENDLESS;
        if (light->kind != LIGHT_SUN) {
            toward = vec3_sub(light->position, point);
            distance = larger(vec3_length(toward), LIGHT_RADIUS);
            toward = vec3_scale(toward, 1 / distance);
            ray = vec3_scale(vec3_sub(light->position, samples[i]), 1 / distance);
        }
        if (receivers->two_sided && vec3_dot(normal, toward) < 0)
            normal = vec3_scale(normal, -1);
        double share = light_share(light, point, normal, toward, distance);
        if (!(share > 0)) {
            shadows->dark += light->is_spot;
            continue;
        }
        shadows->shares[shadows->batch.count] = share;
        shadows->owners[shadows->batch.count] = (uint8_t)i;
        ray_batch_add(&shadows->batch, samples[i], ray, distance - LIGHT_RADIUS);
        if (shadows->batch.count == RAY_BATCH)
            shadows_trace(shadows);
    }
}

bool receivers_glimpse(const Receivers *receivers, const Bake *bake, const Light *light,
                       size_t layer)
{
    double shares[RAY_BATCH];
    Shadows shadows;
    shadows_start(&shadows, receivers, bake, light, shares);
    shadows_add(&shadows, receivers, layer, receivers->count < GLIMPSE_STRIDE ? 1 : GLIMPSE_STRIDE);
    shadows_trace(&shadows);
    return shadows.lit;
}

bool receivers_shares_in_layer(const Receivers *receivers, const Bake *bake, const Light *light,
                               size_t layer, double shares[RAY_BATCH])
{
    Shadows shadows;
    shadows_start(&shadows, receivers, bake, light, shares);
    shadows_add(&shadows, receivers, layer, 1);
    shadows_trace(&shadows);
    if (!light->is_sparse || !receivers->layers || !shadows.lit || !shadows.dark)
        return shadows.lit;

    /* Where few of the suns arrive, one sample of each would leave blotches. */
    for (uint32_t more = 1; more < SPARSE_LAYERS; more++)
        shadows_add(&shadows, receivers, layer ^ more, 1);
    shadows_trace(&shadows);
    for (uint32_t i = 0; i < receivers->count; i++)
        shares[i] /= SPARSE_LAYERS;
    return shadows.lit;
}

bool receivers_shares(const Receivers *receivers, const Bake *bake, const Light *light,
                      double shares[RAY_BATCH])
{
    Shadows shadows;
    shadows_start(&shadows, receivers, bake, light, shares);
    uint32_t layer = 0;
    while (layer < receivers->scout_count)
        shadows_add(&shadows, receivers, layer++, 1);
    shadows_trace(&shadows);

    /* The other layers tell something new only where an edge of light crosses the receivers. */
    while (shadows.lit && shadows.dark && layer < receivers->layer_count)
        shadows_add(&shadows, receivers, layer++, 1);
    shadows_trace(&shadows);
    for (uint32_t i = 0; i < receivers->count; i++)
        shares[i] /= layer;
    return shadows.lit;
}
