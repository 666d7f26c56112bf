#include "compilers/radiance/receivers.h"

#include "compilers/radiance/placement.h"

/* Falloff has no edges to hide, so a blurred luxel takes it only this share of the way out to each
 * sample, which keeps a near lamp's peak. */
static const double BLURRED_FALLOFF_SPREAD = 0.3;

/* A ray stops this short of its light, which may touch a wall. */
static const double LIGHT_RADIUS = 0.05;

/* Skewed axes can make a luxel very long. */
static const double WIDEST_FOOTPRINT = 128;

void receivers_start(Receivers *receivers, Tracer *tracer)
{
    receivers->tracer = tracer;
    receivers->slots = receivers->refined = 0;
    receivers->model = receivers->shutters = receivers->region.cluster_count = 0;
    receivers->region.is_flat = false;
    receivers->region.plane = (Plane){0};
    receivers->facing = FACING_FRONT;
    receivers->tile = NULL;
}

void receivers_add(Receivers *receivers, uint64_t slot, const Luxel *luxel)
{
    receivers->slots |= slot_bit(slot);
    receivers->positions[slot] = unpacked(luxel->position);
    receivers->normals[slot] = unpacked(luxel->normal);
    region_add(&receivers->region, receivers->positions[slot], luxel->cluster);
}

void receivers_of_tile(Receivers *receivers, Tracer *tracer, const Tile *tile)
{
    const Surface *surface = &tracer->bake->occluders.surfaces.items[tile->face];
    Region *region = &receivers->region;
    receivers_start(receivers, tracer);
    receivers->model = surface->model;
    receivers->facing = surface->mapping->flags & SURFACE_WARP ? FACING_BOTH_SIDES : FACING_FRONT;
    region->is_flat = receivers->facing == FACING_FRONT;
    region->plane = surface->plane;
    EACH_SLOT (slot, tile->placed) {
        receivers_add(receivers, slot, bake_luxel(tracer->bake, tile, slot));
        region->is_flat &= vec3_dot(receivers->normals[slot], surface->plane.normal) > 1 - 1e-6;
    }
}

/* The same on a small face as on its large neighbour, so that both blur a shadow alike. */
static Vec3 footprint(const LuxelGrid *grid, int axis)
{
    Vec3 step = grid->steps[axis], unit = grid->units[axis];
    double length = larger(vec3_length(step), vec3_length(unit));
    return vec3_scale(vec3_unit(unit), smaller(length, WIDEST_FOOTPRINT));
}

typedef struct {
    SampleBatch batch;
    Vec3 *destinations[RAY_BATCH];
} Placing;

static void finish_placing(Receivers *receivers, Placing *placing)
{
    placement_of_samples(receivers->tracer, receivers->tile->face, &placing->batch);
    for (uint32_t i = 0; i < placing->batch.count; i++)
        *placing->destinations[i] = placing->batch.points[i];
    placing->batch.count = 0;
}

static void place_layers(Receivers *receivers, uint32_t first, uint32_t end, uint64_t slots)
{
    const Bake *bake = receivers->tracer->bake;
    const LuxelGrid *grid = &bake->lightmaps[receivers->tile->face].grid;
    Vec3 across = footprint(grid, 0), down = footprint(grid, 1);
    Placing placing;
    placing.batch.count = 0;
    EACH_SLOT (slot, slots) {
        Vec3 centre = tile_point(receivers->tile, grid, slot);
        for (uint32_t layer = first; layer < end; layer++) {
            const double *offset = bake->settings.pattern.offsets[layer];
            uint32_t at = placing.batch.count++;
            placing.batch.points[at] =
                vec3_along(vec3_along(centre, across, offset[0]), down, offset[1]);
            placing.batch.homes[at] = receivers->positions[slot];
            placing.destinations[at] = &receivers->layers[layer][slot];
            if (placing.batch.count == RAY_BATCH)
                finish_placing(receivers, &placing);
        }
    }
    if (placing.batch.count)
        finish_placing(receivers, &placing);
}

void receivers_spread(Receivers *receivers, const Tile *tile)
{
    const Pattern *pattern = &receivers->tracer->bake->settings.pattern;
    if (pattern->count == 1)
        return;
    receivers->tile = tile;
    receivers->layers =
        arena_take(receivers->tracer->scratch, pattern->count, sizeof *receivers->layers);
    place_layers(receivers, 0, pattern->scouts, receivers->slots);
    for (uint32_t layer = 0; layer < pattern->scouts; layer++)
        EACH_SLOT (slot, receivers->slots)
            receivers->region.bounds =
                box_with_point(receivers->region.bounds, receivers->layers[layer][slot]);
}

const Vec3 *receivers_layer(Receivers *receivers, uint32_t layer, uint64_t slots)
{
    const Pattern *pattern = &receivers->tracer->bake->settings.pattern;
    if (!receivers->tile)
        return receivers->positions;
    layer %= pattern->count;
    if (layer >= pattern->scouts && (slots & ~receivers->refined)) {
        place_layers(receivers, pattern->scouts, pattern->count, slots & ~receivers->refined);
        receivers->refined |= slots;
    }
    return receivers->layers[layer];
}

/* One light's rays on their way. */
typedef struct {
    Receivers *receivers;
    const Light *light;
    double *sums;
    uint64_t lit, dark; /* the slots that have such a sample so far */
    RayBatch batch;
    double shares[RAY_BATCH];
    uint8_t owners[RAY_BATCH];
} Shadows;

static uint64_t rays_missing_sky(Tracer *tracer, Viewer viewer, const RayBatch *batch)
{
    RayHit hits[RAY_BATCH];
    tracer_first_hits(tracer, viewer, batch, hits);
    uint64_t missing = 0;
    for (uint32_t i = 0; i < batch->count; i++)
        missing |= (uint64_t)!occluders_hit_sky(&tracer->bake->occluders, hits[i]) << i;
    return missing;
}

static void shadows_trace(Shadows *shadows)
{
    const Receivers *receivers = shadows->receivers;
    Viewer viewer = {receivers->model, shadows->light->shadow_channels, receivers->shutters};
    uint64_t blocked = shadows->light->kind == LIGHT_SUN
                           ? rays_missing_sky(receivers->tracer, viewer, &shadows->batch)
                           : tracer_blocked(receivers->tracer, viewer, &shadows->batch);
    for (uint32_t ray = 0; ray < shadows->batch.count; ray++) {
        uint64_t is_dark = blocked >> ray & 1, slot = shadows->owners[ray];
        shadows->sums[slot] += is_dark ? 0 : shadows->shares[ray];
        shadows->dark |= is_dark << slot;
        shadows->lit |= (is_dark ^ 1) << slot;
    }
    shadows->batch.count = 0;
}

static void shadows_add(Shadows *shadows, uint64_t slot, Vec3 sample, double spread)
{
    const Receivers *receivers = shadows->receivers;
    const Light *light = shadows->light;
    Vec3 point = vec3_mix(receivers->positions[slot], sample, spread);
    Vec3 toward = vec3_scale(light->aim, -1), ray = toward, normal = receivers->normals[slot];
    double distance = RAY_ENDLESS;
    if (light->kind != LIGHT_SUN) {
        toward = vec3_sub(light->position, point);
        distance = larger(vec3_length(toward), LIGHT_RADIUS);
        toward = vec3_scale(toward, 1 / distance);
        ray = vec3_scale(vec3_sub(light->position, sample), 1 / distance);
    }
    if (receivers->facing == FACING_THE_LIGHT)
        normal = toward;
    else if (receivers->facing == FACING_BOTH_SIDES && vec3_dot(normal, toward) < 0)
        normal = vec3_scale(normal, -1);
    double share = light_share(light, point, normal, toward, distance);
    if (!(share > 0)) {
        shadows->dark |= (uint64_t)light->is_spot << slot;
        return;
    }
    shadows->shares[shadows->batch.count] = share;
    shadows->owners[shadows->batch.count] = (uint8_t)slot;
    ray_batch_add(&shadows->batch, sample, ray, distance - LIGHT_RADIUS);
    if (shadows->batch.count == RAY_BATCH)
        shadows_trace(shadows);
}

/* A luxel's samples follow each other, since their rays are the most alike. */
static void trace_layers(Shadows *shadows, uint32_t first, uint32_t end, uint32_t turn,
                         uint64_t slots)
{
    const Light *light = shadows->light;
    /* The edge of a hard cone is as sharp as a shadow's. */
    bool is_hard = light->is_spot && light->cone.inner <= light->cone.outer;
    bool is_blurred = shadows->receivers->tracer->bake->settings.blur > 0;
    double spread = is_blurred && !is_hard ? BLURRED_FALLOFF_SPREAD : 1;
    const Vec3 *layers[MOST_SAMPLES];
    for (uint32_t layer = first; layer < end; layer++)
        layers[layer] = receivers_layer(shadows->receivers, layer ^ turn, slots);
    EACH_SLOT (slot, slots)
        for (uint32_t layer = first; layer < end; layer++)
            shadows_add(shadows, slot, layers[layer][slot], spread);
    shadows_trace(shadows);
}

/* The slots, and those beside, above and below them. */
static uint64_t with_neighbours(const Tile *tile, uint64_t slots)
{
    uint64_t leftmost = 0;
    for (uint32_t row = 0; row < tile->height; row++)
        leftmost |= slot_bit((uint64_t)row * tile->width);
    return slots | (slots << 1 & ~leftmost) | (slots & ~leftmost) >> 1 | slots << tile->width
           | slots >> tile->width;
}

uint64_t receivers_shares(Receivers *receivers, const Light *light, uint64_t slots, Effort effort,
                          double shares[RAY_BATCH])
{
    const Settings *settings = &receivers->tracer->bake->settings;
    const Pattern *pattern = &settings->pattern;
    uint32_t most = !receivers->tile               ? 1
                    : effort.most < pattern->count ? effort.most
                                                   : pattern->count;
    uint32_t count = effort.least < most ? effort.least : most,
             turn = effort.turn % pattern->scouts;
    Shadows shadows;
    shadows.receivers = receivers;
    shadows.light = light;
    shadows.sums = shares;
    shadows.lit = shadows.dark = shadows.batch.count = 0;
    EACH_SLOT (slot, slots)
        shares[slot] = 0;

    /* More samples tell something new only where those so far disagree. While they are few, or far
     * apart, an edge may hide between one luxel's and the next one's. */
    for (uint32_t done = 0; slots;) {
        trace_layers(&shadows, done, count, turn, slots);
        uint64_t edges = count < most ? slots : 0;
        if (edges && (count < pattern->scouts || settings->blur > 0))
            edges &= with_neighbours(receivers->tile, shadows.lit)
                     & with_neighbours(receivers->tile, shadows.dark);
        else
            edges &= shadows.lit & shadows.dark;
        EACH_SLOT (slot, slots & ~edges & shadows.lit)
            shares[slot] /= count;
        slots = edges;
        done = count;
        count = count < pattern->scouts && pattern->scouts < most ? pattern->scouts : most;
    }
    return shadows.lit;
}
