#include "compilers/radiance/bake/batches.h"

#include "base/index_table.h"
#include "compilers/core/geometry/sort.h"
#include "compilers/radiance/bake/layout.h"
#include "compilers/radiance/bake/placement.h"

#include <assert.h>

/* Luxels nearer than this take the same light. */
static const double SAME_PLACE = 1.0 / 16, SAME_NORMAL = 1.0 / 128;

/* Tracing a batch costs about the surface area of its box, grown by this much for the work that
 * even a thin shaft takes. */
static const float LEAST_WIDTH = 96;

_Static_assert(BLOCK_LUXELS *PACKET_LANES <= OWNS_LANE, "any lane of a block fits below that bit");

LuxelBatch batch_of(const Luxel *luxels, uint32_t count)
{
    assert(count >= 1 && count <= PACKET_LANES);
    LuxelBatch batch = {.lanes = (uint32_t)first_slots(count)};
    for (uint32_t lane = 0; lane < PACKET_LANES; lane++) {
        const Luxel *luxel = &luxels[lane < count ? lane : 0];
        lanes_set(&batch.positions, lane, to_vec3(luxel->position));
        lanes_set(&batch.normals, lane, to_vec3(luxel->normal));
        batch.clusters[lane] = luxel->cluster;
    }
    return batch;
}

void region_add_batch(Region *region, const LuxelBatch *batch)
{
    EACH_SLOT (lane, batch->lanes)
        region_add(region, lanes_get(&batch->positions, lane), batch->clusters[lane]);
}

Region region_of_block(const LuxelBlock *block)
{
    Region region = {0};
    for (uint32_t i = 0; i < block->batch_count; i++)
        region_add_batch(&region, &block->batches[i]);
    return region;
}

/* Luxels that were moved to one place may still spread their samples over different ones. */
static uint64_t sharing_key(const Bake *bake, const Luxel *luxel)
{
    uint64_t key = index_key(cell_key(to_vec3(luxel->position), SAME_PLACE),
                             cell_key(to_vec3(luxel->normal), SAME_NORMAL));
    return bake->pattern.count > 1
               ? index_key(key, cell_key(placement_grid_point(bake, &luxel->id), SAME_PLACE))
               : key;
}

typedef struct {
    Arena *scratch;
    const Luxel *luxels;
    uint64_t *order; /* a luxel's index in the low half of each; the high half is for sorting */
    float *costs;
    LIST(Range) runs; /* of `order`, one a batch */
} Sorting;

static Vec3 position_at(const Sorting *sorting, uint32_t at)
{
    return to_vec3(sorting->luxels[(uint32_t)sorting->order[at]].position);
}

static float cost_of(Box box, uint32_t count)
{
    Vec3f size = to_vec3f(box_size(box));
    float x = size.x + LEAST_WIDTH, y = size.y + LEAST_WIDTH, z = size.z + LEAST_WIDTH;
    uint32_t batches = (count + PACKET_LANES - 1) / PACKET_LANES;
    return (x * y + y * z + z * x) * (float)batches;
}

static void sort_along(Sorting *sorting, Range run, Box bounds, int axis)
{
    double scale = UINT16_MAX / larger(box_size(bounds).at[axis], 1);
    for (uint32_t at = run.first; at < run.first + run.count; at++) {
        uint64_t place =
            (uint32_t)((position_at(sorting, at).at[axis] - bounds.mins.at[axis]) * scale);
        sorting->order[at] = place << 32 | (uint32_t)sorting->order[at];
    }
    sort_keys(sorting->scratch, &sorting->order[run.first], run.count);
}

/* Cuts the run across its longest axis, where the two parts cost the least. */
static void divide(Sorting *sorting, Range run)
{
    uint32_t end = run.first + run.count, best = 0;
    Box whole = box_empty(), near = whole, far = whole;
    for (uint32_t at = run.first; at < end; at++)
        whole = box_with_point(whole, position_at(sorting, at));
    sort_along(sorting, run, whole, vec3_major_axis(box_size(whole)));
    for (uint32_t count = 1; count < run.count; count++) {
        near = box_with_point(near, position_at(sorting, run.first + count - 1));
        sorting->costs[count] = cost_of(near, count);
    }
    float least = cost_of(whole, run.count);
    for (uint32_t count = run.count - 1; count; count--) {
        far = box_with_point(far, position_at(sorting, run.first + count));
        float cost = sorting->costs[count] + cost_of(far, run.count - count);
        best = cost < least ? count : best;
        least = smallerf(cost, least);
    }
    if (!best && run.count <= PACKET_LANES) {
        LIST_PUSH(sorting->scratch, &sorting->runs, run);
        return;
    }
    best = best ? best : PACKET_LANES;
    divide(sorting, (Range){run.first, best});
    divide(sorting, (Range){run.first + best, run.count - best});
}

static uint16_t *lane_for(Bake *bake, const Luxel *luxel)
{
    return &bake->luxel_lanes[bake->lightmaps[luxel->id.face].first + luxel->id.index];
}

static void form_block(void *context, size_t index, Tracer *tracer)
{
    Bake *bake = context;
    LuxelBlock *block = &bake->blocks.items[index];
    Arena *scratch = tracer->scratch;
    LuxelList luxels = {0};
    LIST_RESERVE(scratch, &luxels, BLOCK_LUXELS);
    for (uint32_t i = block->tiles.first; i < block->tiles.first + block->tiles.count; i++)
        placement_of_tile(tracer, &bake->tiles.items[bake->block_tiles[i]], &luxels);

    uint64_t order[BLOCK_LUXELS];
    float costs[BLOCK_LUXELS];
    uint32_t same_as[BLOCK_LUXELS], count = 0; /* the first luxel that is like each */
    IndexTable by_key = {.arena = scratch};
    for (uint32_t i = 0; i < luxels.count; i++) {
        uint64_t key = sharing_key(bake, &luxels.items[i]);
        if (!index_table_get(&by_key, key, &same_as[i])) {
            index_table_add(&by_key, key, i);
            order[count++] = same_as[i] = i;
        }
    }
    Sorting sorting = {scratch, luxels.items, order, costs};
    if (count)
        divide(&sorting, (Range){0, count});

    block->batch_count = (uint32_t)sorting.runs.count;
    block->batches = arena_take(tracer->kept, block->batch_count, sizeof(LuxelBatch));
    for (uint32_t i = 0; i < block->batch_count; i++) {
        Range run = sorting.runs.items[i];
        Luxel of_lane[PACKET_LANES];
        for (uint32_t lane = 0; lane < run.count; lane++) {
            of_lane[lane] = luxels.items[(uint32_t)order[run.first + lane]];
            *lane_for(bake, &of_lane[lane]) = (uint16_t)(OWNS_LANE | (i * PACKET_LANES + lane));
        }
        block->batches[i] = batch_of(of_lane, run.count);
    }
    for (uint32_t i = 0; i < luxels.count; i++)
        if (same_as[i] != i)
            *lane_for(bake, &luxels.items[i]) =
                *lane_for(bake, &luxels.items[same_as[i]]) % OWNS_LANE;
    block->bounds = box_grown(region_of_block(block).bounds, placement_spread(bake, block));
}

bool batches_form(Bake *bake)
{
    return placement_prepare(bake) && bake_each(bake, bake->blocks.count, form_block, bake);
}

const LuxelId *batches_luxels(Arena *arena, const Bake *bake, const LuxelBlock *block)
{
    LuxelId *of_lane = arena_take(arena, block->batch_count, PACKET_LANES * sizeof *of_lane);
    for (uint32_t i = block->tiles.first; i < block->tiles.first + block->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[bake->block_tiles[i]];
        const Lightmap *lightmap = &bake->lightmaps[tile->face];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            uint32_t entry = bake->luxel_lanes[lightmap->first + luxel];
            if (entry & OWNS_LANE)
                of_lane[entry % OWNS_LANE] = (LuxelId){tile->face, (uint32_t)luxel};
        }
    }
    return of_lane;
}
