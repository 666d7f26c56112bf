#include "compilers/radiance/sites.h"

/* In spacings between sites: how far a site's light reaches, and the side of a block. */
static const double REACH = 1.9, BLOCK_SIDE = 4;

/* A site counts less the more it is turned away, and not at all from this cosine down. */
static const double LEAST_COSINE = 0.6;

/* Distance off the receiver's plane counts this many times, squared, as distance along it. */
static const double OFF_PLANE_COST = 3;

/* The luxel nearest to the centre of each cell becomes its site. */
static void choose_in_block(void *context, size_t block, Tracer *tracer)
{
    const Sites *sites = context;
    const Bake *bake = tracer->bake;
    IndexTable by_cell = {.arena = tracer->scratch};
    LIST(Site) chosen = {0};
    LIST(double) offsets = {0};
    Range range = sites->blocks.ranges.items[block];
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const Tile *tile = &bake->tiles.items[sites->blocks.members[i].tile];
        EACH_SLOT (slot, sites->blocks.members[i].slots) {
            Site site = {*bake_luxel(bake, tile, slot), tile->face};
            double off_centre;
            uint64_t key = luxel_cell_key(&site.luxel, sites->spacing, &off_centre);
            uint32_t at;
            if (!index_table_get(&by_cell, key, &at)) {
                index_table_add(&by_cell, key, (uint32_t)chosen.count);
                LIST_PUSH(tracer->scratch, &chosen, site);
                LIST_PUSH(tracer->scratch, &offsets, off_centre);
            } else if (off_centre < offsets.items[at]) {
                chosen.items[at] = site;
                offsets.items[at] = off_centre;
            }
        }
    }
    sites->of_block[block] = (SiteList){
        arena_copy(tracer->results, chosen.items, chosen.count, sizeof(Site)), chosen.count};
}

Sites sites_choose(Arena *arena, Bake *bake, double spacing)
{
    Sites sites = {spacing, blocks_of(arena, bake, BLOCK_SIDE * spacing)};
    sites.of_block = arena_take(arena, sites.blocks.ranges.count, sizeof *sites.of_block);
    bake_each(bake, sites.blocks.ranges.count, choose_in_block, &sites);
    return sites;
}

/* Sites on their way to a batch of receivers. */
typedef struct {
    const Receivers *receivers;
    double reach;
    Box within_reach;
    Vec3 sums[RAY_BATCH];
    double totals[RAY_BATCH];

    RayBatch batch; /* from a receiver to a site, with its owner, site and weight: */
    uint8_t owners[RAY_BATCH];
    const Site *sources[RAY_BATCH];
    double weights[RAY_BATCH];
} Blend;

static void blend_trace(Blend *blend)
{
    uint64_t blocked = tracer_blocked(blend->receivers->tracer, WORLD_VIEWER, &blend->batch);
    for (uint32_t ray = 0; ray < blend->batch.count; ray++) {
        uint32_t i = blend->owners[ray];
        double weight = blocked >> ray & 1 ? 0 : blend->weights[ray];
        blend->sums[i] = vec3_along(blend->sums[i], unpacked(blend->sources[ray]->light), weight);
        blend->totals[i] += weight;
    }
    blend->batch.count = 0;
}

static void blend_site(Blend *blend, const Site *site)
{
    const Receivers *receivers = blend->receivers;
    const Region *region = &receivers->region;
    Vec3 position = unpacked(site->luxel.position), normal = unpacked(site->luxel.normal);
    if ((region->is_flat && vec3_dot(normal, region->plane.normal) <= LEAST_COSINE)
        || !box_holds(blend->within_reach, position))
        return;
    double per_area = 1 / (blend->reach * blend->reach);
    EACH_SLOT (i, receivers->slots) {
        Vec3 way = vec3_sub(position, receivers->positions[i]);
        double off_plane = vec3_dot(way, receivers->normals[i]);
        double nearness =
            1 - (vec3_dot(way, way) + OFF_PLANE_COST * off_plane * off_plane) * per_area;
        double likeness = vec3_dot(normal, receivers->normals[i]) - LEAST_COSINE;
        if (nearness <= 0 || likeness <= 0)
            continue;
        uint32_t ray = blend->batch.count;
        blend->owners[ray] = (uint8_t)i;
        blend->sources[ray] = site;
        blend->weights[ray] = nearness * nearness * likeness * likeness;
        ray_batch_add(&blend->batch, receivers->positions[i], way, 1);
        if (blend->batch.count == RAY_BATCH)
            blend_trace(blend);
    }
}

uint64_t sites_blend(const Sites *sites, const Receivers *receivers, Vec3 light[RAY_BATCH])
{
    Blend blend = {receivers, REACH * sites->spacing};
    blend.within_reach = box_grown(receivers->region.bounds, blend.reach);
    IndexList near = blocks_near(receivers->tracer->scratch, &sites->blocks, blend.within_reach);
    for (size_t i = 0; i < near.count; i++) {
        SiteList list = sites->of_block[near.items[i]];
        for (size_t k = 0; k < list.count; k++)
            blend_site(&blend, &list.items[k]);
    }
    blend_trace(&blend);

    uint64_t unserved = 0;
    EACH_SLOT (i, receivers->slots) {
        unserved |= (uint64_t)(blend.totals[i] == 0) << i;
        light[i] = vec3_scale(blend.sums[i], blend.totals[i] > 0 ? 1 / blend.totals[i] : 0);
    }
    return unserved;
}
