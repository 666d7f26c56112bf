#include "compilers/radiance/indirect.h"

#include "compilers/radiance/light_index.h"
#include "compilers/radiance/reflected.h"
#include "compilers/radiance/sites.h"
#include "compilers/rays/sampling.h"

#include <stdlib.h>

enum { MOST_ROUNDS = 8, USUAL_LUXEL_SIDE = 16, UNSEEN_PASS_THINNING = 4 };

/* Against a full light of 255. Hot spots are many, so this is well below one lamp's. */
static const double UNSEEN_HOT_SPOT = 0.02;

typedef struct {
    Bake *bake;
    Sites sites;
    uint32_t ray_count;
    Vec3 *directions;    /* that many, about +Z */
    Reflected reflected; /* none in the pass that gathers only the sky */
    LightIndex hot_spots;
} Pass;

static Vec3 light_along(const Pass *pass, RayHit hit, Vec3 origin, Vec3 direction)
{
    const Bake *bake = pass->bake;
    size_t luxel;
    if (occluders_hit_sky(&bake->occluders, hit))
        return bake->lighting.sky_glow;
    if (!pass->reflected.broad || !bake_luxel_hit(bake, hit, origin, direction, &luxel))
        return (Vec3){0};
    double nearest = bake->settings.bounce_nearest;
    double closeness = hit.distance < nearest ? hit.distance / nearest : 1;
    return vec3_scale(unpacked(pass->reflected.broad[luxel]), closeness * closeness);
}

/* The mean of what rays meet. Each `seed` turns the rays another way, so that the errors of
 * neighbours cancel when they are blended. */
static Vec3 gather(const Pass *pass, const Luxel *luxel, uint32_t rounds, size_t seed)
{
    const Bake *bake = pass->bake;
    if (!pass->reflected.broad && luxel->cluster != NO_CLUSTER
        && !bake->cluster_sees_sky[luxel->cluster])
        return (Vec3){0};
    Viewer viewer = {&bake->occluders, 0, 1};
    RayRule rule = viewer_rule(&viewer);
    Vec3 origin = unpacked(luxel->position), sum = {0};
    uint32_t count = rounds * pass->ray_count;
    uint32_t at_once = pass->ray_count < RAY_BATCH ? pass->ray_count : RAY_BATCH;
    for (uint32_t first = 0; first < count; first += at_once) {
        double turns = spread_in_cube(seed + first / pass->ray_count).y;
        Frame frame = frame_turned(frame_around(unpacked(luxel->normal)), turns);
        Vec3 directions[RAY_BATCH];
        RayBatch batch;
        RayHit hits[RAY_BATCH];
        batch.count = 0;
        for (uint32_t i = 0; i < at_once; i++) {
            directions[i] = frame_apply(&frame, pass->directions[(first + i) % pass->ray_count]);
            ray_batch_add(&batch, origin, directions[i], RAY_ENDLESS);
        }
        rays_first_hits(bake->occluders.scene, &batch, &rule, hits);
        for (uint32_t i = 0; i < at_once; i++)
            sum = vec3_add(sum, light_along(pass, hits[i], origin, directions[i]));
    }
    return vec3_scale(sum, 1.0 / count);
}

static double luxel_area(const Lightmap *lightmap)
{
    return vec3_length(vec3_cross(lightmap->grid.steps[0], lightmap->grid.steps[1]));
}

/* A level whose luxels are coarse asks for no finer bounce, and is often vast. */
static double coarseness(const Bake *bake)
{
    double area = 0;
    for (size_t face = 0; face < bake->level->faces.count; face++)
        area += luxel_area(&bake->lightmaps[face]) * (double)lightmap_size(&bake->lightmaps[face]);
    return larger(round(sqrt(area / larger((double)bake->luxel_count, 1)) / USUAL_LUXEL_SIDE), 1);
}

/* Where luxels are further apart than sites, each has fewer to blend, and needs more rays. */
static uint32_t rounds_for(const Bake *bake, uint32_t face)
{
    double spacing = bake->settings.site_spacing;
    return (uint32_t)clamp(luxel_area(&bake->lightmaps[face]) / (spacing * spacing), 1,
                           MOST_ROUNDS);
}

static void add_hot_spots(const Pass *pass, Arena *scratch, const Receivers *receivers, Vec3 *light)
{
    if (!pass->reflected.hot_spots.count)
        return;
    CandidateList candidates = light_index_find(scratch, &pass->hot_spots, receivers);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *spot = &pass->reflected.hot_spots.items[candidates.items[k].light];
        double shares[RAY_BATCH];
        bool any = receivers_shares_in_layer(receivers, pass->bake, spot, 0, shares);
        for (uint32_t i = 0; any && i < receivers->count; i++)
            light[i] = vec3_along(light[i], spot->strength, shares[i]);
    }
}

static void gather_block(void *context, size_t index, Worker *worker)
{
    const Pass *pass = context;
    const Bake *bake = pass->bake;
    Range block = pass->sites.blocks.items[index];
    for (uint32_t first = block.first, end = first + block.count; first < end; first += RAY_BATCH) {
        Site *sites = &pass->sites.sites.items[first];
        Receivers receivers;
        Vec3 light[RAY_BATCH];
        receivers_start(&receivers);
        for (uint32_t i = 0; i < RAY_BATCH && first + i < end; i++) {
            receivers_add(&receivers, bake, sites[i].luxel);
            light[i] = gather(pass, &bake->luxels[sites[i].luxel], rounds_for(bake, sites[i].face),
                              first + i);
        }
        add_hot_spots(pass, worker->scratch, &receivers, light);
        for (uint32_t i = 0; i < receivers.count; i++)
            sites[i].light = packed(light[i]);
    }
}

static void blend_tile(void *context, size_t index, Worker *worker)
{
    const Pass *pass = context;
    const Bake *bake = pass->bake;
    const Tile *tile = &bake->tiles.items[index];
    Receivers receivers, unserved;
    receivers_of_tile(&receivers, bake, tile);
    if (!receivers.count || !takes_indirect_light(&bake->lightmaps[tile->face]))
        return;
    Vec3 light[RAY_BATCH];
    uint64_t missed = sites_blend(&pass->sites, &receivers, light);
    receivers_start(&unserved);
    for (uint32_t i = 0; i < receivers.count; i++) {
        bake->light[receivers.luxels[i]].indirect = packed(light[i]);
        if (missed >> i & 1)
            receivers_add(&unserved, bake, receivers.luxels[i]);
    }
    if (!unserved.count)
        return;

    /* A luxel in a nook, which sees no site, gathers for itself. */
    for (uint32_t i = 0; i < unserved.count; i++)
        light[i] = gather(pass, &bake->luxels[unserved.luxels[i]], 1, unserved.luxels[i]);
    add_hot_spots(pass, worker->scratch, &unserved, light);
    for (uint32_t i = 0; i < unserved.count; i++)
        bake->light[unserved.luxels[i]].indirect = packed(light[i]);
}

static int compare_headings(const void *left, const void *right)
{
    const Vec3 *a = left, *b = right;
    double first = atan2(a->y, a->x), second = atan2(b->y, b->x);
    return (first > second) - (first < second);
}

/* Within each band of height they are sorted by heading, so that rays traced together are alike. */
static Vec3 *gather_directions(Arena *arena, uint32_t count)
{
    Vec3 *directions = NEW(arena, Vec3, count);
    for (uint32_t i = 0; i < count; i++)
        directions[i] = spread_by_cosine(i, count);
    qsort(directions, count / 4, sizeof *directions, compare_headings);
    qsort(directions + count / 4, count - count / 4, sizeof *directions, compare_headings);
    return directions;
}

static bool sky_glows(const Bake *bake)
{
    return vec3_length(bake->lighting.sky_glow) > 0;
}

uint32_t indirect_step_count(const Bake *bake)
{
    return 2 * (bake->settings.bounces + sky_glows(bake));
}

/* What a pass finds is seen only as a blur in the next, unless it `shows` in the result itself. */
static void run_pass(Arena *arena, Pass *pass, bool shows)
{
    Bake *bake = pass->bake;
    pass->ray_count = bake->settings.site_rays / (shows ? 1 : UNSEEN_PASS_THINNING);
    pass->directions = gather_directions(arena, pass->ray_count);
    bake_step(bake, pass->sites.blocks.count, gather_block, pass);
    bake_step(bake, bake->tiles.count, blend_tile, pass);
}

static void fill_with_sky(void *context, size_t face, Worker *worker)
{
    (void)worker;
    const Bake *bake = context;
    const Lightmap *lightmap = &bake->lightmaps[face];
    for (size_t i = 0; i < lightmap_size(lightmap); i++) {
        LuxelLight *light = &bake->light[lightmap->first + i];
        light->steady = packed_larger(light->steady, light->indirect);
        light->indirect = (Packed){0};
    }
}

void indirect_run(Bake *bake)
{
    if (!indirect_step_count(bake))
        return;
    bake->settings.site_spacing *= coarseness(bake);
    Arena arena = arena_like(bake->job->arena);
    Pass pass = {bake, sites_choose(&arena, bake)};
    if (sky_glows(bake))
        run_pass(&arena, &pass, !bake->settings.bounces || bake->lighting.sky_only_fills);
    if (bake->lighting.sky_only_fills) {
        parallel_for(bake->job->pool, bake->level->faces.count, fill_with_sky, bake);
        bake->lighting.sky_glow = (Vec3){0};
    }
    for (uint32_t bounce = 0; bounce < bake->settings.bounces; bounce++) {
        ArenaMark mark = arena_mark(&arena);
        pass.reflected = reflected_light(&arena, bake);
        pass.hot_spots = light_index_of(&arena, bake, pass.reflected.hot_spots, UNSEEN_HOT_SPOT);
        run_pass(&arena, &pass, bounce + 1 == bake->settings.bounces);
        arena_rewind(&arena, mark);
    }
    arena_destroy(&arena);
}
