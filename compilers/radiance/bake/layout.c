#include "compilers/radiance/bake/layout.h"

#include "base/index_table.h"

static const double BLOCK_SIDE = 512;

uint64_t cell_key(Vec3 point, double size)
{
    /* Luxels lie on round numbers, and the shift keeps the borders of cells off them. Truncation
     * rounds down once the value is positive, and is much faster than floor. */
    static const double SHIFT = 0.1, BIAS = 1LL << 40;
    uint64_t key = 1;
    for (int axis = 0; axis < 3; axis++)
        key = index_key(
            key, (uint64_t)(int64_t)(clamp((point.at[axis] + SHIFT) / size, -BIAS, BIAS) + BIAS));
    return key;
}

static LuxelBlock block_for(const Bake *bake, const Tile *tile)
{
    const Surface *surface = &bake->occluders.surfaces.items[tile->face];
    return (LuxelBlock){.model = surface->model,
                        .facing = surface->mapping->flags & SURFACE_WARP ? FACING_BOTH_SIDES
                                                                         : FACING_FRONT,
                        .rules = bake->lightmaps[tile->face].rules};
}

static uint64_t key_of(const Bake *bake, const Tile *tile, const LuxelBlock *block)
{
    const FaceRules *rules = block->rules;
    Vec3 normal = bake->occluders.surfaces.items[tile->face].plane.normal;
    int axis = vec3_major_axis(normal);
    uint64_t traits[] = {block->model,
                         block->facing,
                         2 * (uint64_t)axis + (normal.at[axis] > 0),
                         rules->channels,
                         2U * rules->ignores_lights + rules->takes_ao,
                         cell_key(rules->minlight, 1)};
    Vec3 middle =
        luxel_grid_point(&bake->lightmaps[tile->face].grid, tile->column + (tile->width - 1) / 2.0,
                         tile->row + (tile->height - 1) / 2.0);
    uint64_t key = cell_key(middle, BLOCK_SIDE);
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        key = index_key(key, traits[i]);
    return key;
}

/* The block that the tiles of one key go into, until it is full. */
typedef struct {
    uint32_t block, luxels;
} OpenBlock;

static void assign_tiles(Arena *scratch, Bake *bake)
{
    IndexTable by_key = {.arena = scratch};
    LIST(OpenBlock) open_blocks = {0};
    for (Tile *tile = bake->tiles.items; tile < bake->tiles.items + bake->tiles.count; tile++) {
        LuxelBlock block = block_for(bake, tile);
        uint64_t key = key_of(bake, tile, &block);
        uint32_t at = (uint32_t)open_blocks.count, luxels = tile->width * tile->height;
        if (!index_table_get(&by_key, key, &at)) {
            index_table_add(&by_key, key, at);
            LIST_PUSH(scratch, &open_blocks, (OpenBlock){0, BLOCK_LUXELS});
        }
        OpenBlock *open = &open_blocks.items[at];
        if (open->luxels + luxels > BLOCK_LUXELS) {
            *open = (OpenBlock){(uint32_t)bake->blocks.count};
            LIST_PUSH(bake->job->arena, &bake->blocks, block);
        }
        open->luxels += luxels;
        tile->block = open->block;
        bake->blocks.items[tile->block].tiles.count++;
    }
}

void blocks_form(Bake *bake)
{
    if (!bake->tiles.count)
        return;
    Arena scratch = arena_like(bake->job->arena);
    assign_tiles(&scratch, bake);
    arena_destroy(&scratch);
    uint32_t total = 0;
    for (size_t i = 0; i < bake->blocks.count; i++) {
        Range *tiles = &bake->blocks.items[i].tiles;
        total += tiles->count;
        *tiles = (Range){total - tiles->count, 0};
    }
    bake->block_tiles = arena_take(bake->job->arena, total, sizeof *bake->block_tiles);
    for (uint32_t i = 0; i < total; i++) {
        Range *tiles = &bake->blocks.items[bake->tiles.items[i].block].tiles;
        bake->block_tiles[tiles->first + tiles->count++] = i;
    }
}
