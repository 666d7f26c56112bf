#include "compilers/radiance/sites.h"

/* In spacings between sites: how far a site's light reaches, and the side of a block. */
static const double REACH = 1.9, BLOCK_SIDE = 4;

/* A site counts less the more it is turned away, and not at all from this cosine down. */
static const double LEAST_COSINE = 0.6;

/* Distance off the receiver's plane counts this many times, squared, as distance along it. */
static const double OFF_PLANE_COST = 3;

/* Luxels lie on round numbers; this keeps the borders of cells off them. */
static const double CELL_SHIFT = 0.1;

typedef struct {
    int64_t at[3];
} Cell;

static Cell cell_of(Vec3 point, double size)
{
    /* Truncation rounds down once the value is positive, and is much faster than floor. */
    static const double BIAS = 1 << 30;
    Cell cell;
    for (int axis = 0; axis < 3; axis++)
        cell.at[axis] = (int64_t)(clamp((point.at[axis] + CELL_SHIFT) / size, -BIAS, BIAS) + BIAS)
                        - (int64_t)BIAS;
    return cell;
}

static uint64_t key_of(Cell cell)
{
    uint64_t key = 1;
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)cell.at[axis]);
    return key;
}

bool takes_indirect_light(const Lightmap *lightmap)
{
    return lightmap->has_grid && !lightmap->rules->ignores_lights
           && (lightmap->rules->channels & 1);
}

uint64_t luxel_cell_key(const Luxel *luxel, double size)
{
    Vec3 normal = unpacked(luxel->normal);
    uint64_t facing = 0;
    for (int axis = 0; axis < 3; axis++)
        facing = facing * 3 + (normal.at[axis] > 0.4) + (normal.at[axis] > -0.4);
    return index_key(key_of(cell_of(unpacked(luxel->position), size)), facing);
}

/* A luxel's bid to be the site of its cell. The one nearest the cell's centre wins. */
typedef struct {
    uint64_t key;
    float off_centre;
    uint32_t luxel, face;
} Bid;

typedef struct {
    IndexTable by_key;
    LIST(Bid) best;
} Bids;

static void bids_add(Bids *bids, Bid bid)
{
    uint32_t at;
    if (!index_table_get(&bids->by_key, bid.key, &at)) {
        index_table_add(&bids->by_key, bid.key, (uint32_t)bids->best.count);
        LIST_PUSH(bids->by_key.arena, &bids->best, bid);
    } else if (bid.off_centre < bids->best.items[at].off_centre) {
        bids->best.items[at] = bid;
    }
}

typedef struct {
    Bid *items;
    size_t count;
} FaceBids;

typedef struct {
    const Bake *bake;
    FaceBids *of_face;
} Auction;

static void bid_for_face(void *context, size_t face, Worker *worker)
{
    const Auction *auction = context;
    const Lightmap *lightmap = &auction->bake->lightmaps[face];
    if (!takes_indirect_light(lightmap))
        return;
    double size = auction->bake->settings.site_spacing;
    Bids bids = {{.arena = worker->scratch}};
    for (size_t i = lightmap->first; i < lightmap->first + lightmap_size(lightmap); i++) {
        const Luxel *luxel = &auction->bake->luxels[i];
        if (!luxel->placed)
            continue;
        Vec3 position = unpacked(luxel->position);
        Cell cell = cell_of(position, size);
        Vec3 corner = vec3((double)cell.at[0], (double)cell.at[1], (double)cell.at[2]);
        double off_centre =
            vec3_distance(position, vec3_scale(vec3_add(corner, vec3(0.5, 0.5, 0.5)), size));
        bids_add(&bids, (Bid){luxel_cell_key(luxel, size), (float)off_centre, (uint32_t)i,
                              (uint32_t)face});
    }
    auction->of_face[face] =
        (FaceBids){arena_copy(worker->results, bids.best.items, bids.best.count, sizeof(Bid)),
                   bids.best.count};
}

static void group_by_block(Arena *arena, Arena *scratch, const Bid *winners, size_t count,
                           Sites *sites)
{
    const Bake *bake = sites->bake;
    uint32_t *block_of_site = NEW(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        Vec3 position = unpacked(bake->luxels[winners[i].luxel].position);
        uint64_t key = key_of(cell_of(position, BLOCK_SIDE * bake->settings.site_spacing));
        if (!index_table_get(&sites->block_of_key, key, &block_of_site[i])) {
            block_of_site[i] = (uint32_t)sites->blocks.count;
            index_table_add(&sites->block_of_key, key, block_of_site[i]);
            LIST_PUSH(arena, &sites->blocks, (Range){0});
        }
        sites->blocks.items[block_of_site[i]].count++;
    }
    for (size_t i = 0; i < sites->blocks.count; i++) {
        Range *block = &sites->blocks.items[i];
        block->first = (uint32_t)sites->sites.count;
        sites->sites.count += block->count;
        block->count = 0;
    }
    sites->sites.items = arena_take(arena, count, sizeof(Site));
    for (size_t i = 0; i < count; i++) {
        Range *block = &sites->blocks.items[block_of_site[i]];
        const Luxel *luxel = &bake->luxels[winners[i].luxel];
        sites->sites.items[block->first + block->count++] =
            (Site){winners[i].luxel, winners[i].face, luxel->position, luxel->normal};
    }
}

Sites sites_choose(Arena *arena, const Bake *bake)
{
    Arena scratch = arena_like(arena);
    size_t face_count = bake->level->faces.count, bid_count = 0;
    Auction auction = {bake, NEW(&scratch, FaceBids, face_count)};
    parallel_for(bake->job->pool, face_count, bid_for_face, &auction);
    for (size_t face = 0; face < face_count; face++)
        bid_count += auction.of_face[face].count;

    Bids bids = {{.arena = &scratch}};
    index_table_reserve(&bids.by_key, bid_count);
    LIST_RESERVE(&scratch, &bids.best, bid_count);
    for (size_t face = 0; face < face_count; face++)
        for (size_t i = 0; i < auction.of_face[face].count; i++)
            bids_add(&bids, auction.of_face[face].items[i]);

    Sites sites = {.bake = bake, .block_of_key = {.arena = arena}};
    group_by_block(arena, &scratch, bids.best.items, bids.best.count, &sites);
    arena_destroy(&scratch);
    pool_release_results(bake->job->pool);
    return sites;
}

/* Sites on their way to a batch of receivers. */
typedef struct {
    const Sites *sites;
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
    const Occluders *occluders = &blend->sites->bake->occluders;
    Viewer viewer = {occluders, 0, 1};
    RayRule rule = viewer_rule(&viewer);
    uint64_t blocked = rays_blocked(occluders->scene, &blend->batch, &rule);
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
    Vec3 position = unpacked(site->position), normal = unpacked(site->normal);
    if ((receivers->flat && vec3_dot(normal, receivers->normals[0]) <= LEAST_COSINE)
        || !box_holds(blend->within_reach, position))
        return;
    double per_area = 1 / (blend->reach * blend->reach);
    for (uint32_t i = 0; i < receivers->count; i++) {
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

static void blend_block(Blend *blend, Range block)
{
    for (uint32_t i = block.first; i < block.first + block.count; i++)
        blend_site(blend, &blend->sites->sites.items[i]);
}

static void blend_blocks_within_reach(Blend *blend)
{
    const Sites *sites = blend->sites;
    double side = BLOCK_SIDE * sites->bake->settings.site_spacing;
    Vec3 span = vec3_scale(box_size(blend->within_reach), 1 / side);
    if (span.x * span.y * span.z > (double)sites->sites.count) {
        blend_block(blend, (Range){0, (uint32_t)sites->sites.count});
        return;
    }
    Cell low = cell_of(blend->within_reach.mins, side),
         high = cell_of(blend->within_reach.maxs, side);
    uint32_t block;
    for (int64_t z = low.at[2]; z <= high.at[2]; z++)
        for (int64_t y = low.at[1]; y <= high.at[1]; y++)
            for (int64_t x = low.at[0]; x <= high.at[0]; x++)
                if (index_table_get(&sites->block_of_key, key_of((Cell){{x, y, z}}), &block))
                    blend_block(blend, sites->blocks.items[block]);
}

uint64_t sites_blend(const Sites *sites, const Receivers *receivers, Vec3 light[RAY_BATCH])
{
    Blend blend = {sites, receivers, REACH * sites->bake->settings.site_spacing};
    blend.within_reach = box_grown(receivers->bounds, blend.reach);
    blend_blocks_within_reach(&blend);
    blend_trace(&blend);

    uint64_t unserved = 0;
    for (uint32_t i = 0; i < receivers->count; i++) {
        unserved |= (uint64_t)(blend.totals[i] == 0) << i;
        light[i] = vec3_scale(blend.sums[i], blend.totals[i] > 0 ? 1 / blend.totals[i] : 0);
    }
    return unserved;
}
