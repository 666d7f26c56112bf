#include "compilers/radiance/blocks.h"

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
    return lightmap->tiles.count && !lightmap->rules->ignores_lights
           && (lightmap->rules->channels & 1);
}

uint64_t luxel_cell_key(const Luxel *luxel, double size, double *off_centre)
{
    Vec3 normal = unpacked(luxel->normal), position = unpacked(luxel->position), off;
    Cell cell = cell_of(position, size);
    uint64_t facing = 0;
    for (int axis = 0; axis < 3; axis++) {
        facing = facing * 3 + (normal.at[axis] > 0.4) + (normal.at[axis] > -0.4);
        off.at[axis] = position.at[axis] - ((double)cell.at[axis] + 0.5) * size;
    }
    if (off_centre)
        *off_centre = vec3_dot(off, off);
    return index_key(key_of(cell), facing);
}

typedef struct {
    uint64_t key, slots;
} Part;

typedef struct {
    Part *items;
    size_t count;
} Parts;

typedef struct {
    double side;
    Parts *of_tile;
} Parting;

static void part_tile(void *context, size_t index, Tracer *tracer)
{
    const Parting *parting = context;
    const Bake *bake = tracer->bake;
    const Tile *tile = &bake->tiles.items[index];
    Part parts[RAY_BATCH];
    size_t count = 0;
    EACH_SLOT (slot, takes_indirect_light(&bake->lightmaps[tile->face]) ? tile->placed : 0) {
        uint64_t key =
            key_of(cell_of(unpacked(bake_luxel(bake, tile, slot)->position), parting->side));
        size_t at = 0;
        while (at < count && parts[at].key != key)
            at++;
        if (at == count)
            parts[count++] = (Part){key};
        parts[at].slots |= slot_bit(slot);
    }
    parting->of_tile[index] =
        (Parts){arena_copy(tracer->results, parts, count, sizeof *parts), count};
}

/* Counts each block's members, and turns each part's key into its block's number. */
static void number_blocks(Arena *arena, Blocks *blocks, const Parts *of_tile, size_t tile_count)
{
    for (size_t tile = 0; tile < tile_count; tile++) {
        for (size_t i = 0; i < of_tile[tile].count; i++) {
            Part *part = &of_tile[tile].items[i];
            uint32_t block = (uint32_t)blocks->ranges.count;
            if (!index_table_get(&blocks->block_of_key, part->key, &block)) {
                index_table_add(&blocks->block_of_key, part->key, block);
                LIST_PUSH(arena, &blocks->ranges, (Range){0});
            }
            blocks->ranges.items[block].count++;
            part->key = block;
        }
    }
}

Blocks blocks_of(Arena *arena, Bake *bake, double side)
{
    Arena scratch = arena_like(arena);
    Parting parting = {side, arena_take(&scratch, bake->tiles.count, sizeof(Parts))};
    bake_each(bake, bake->tiles.count, part_tile, &parting);
    Blocks blocks = {side, .block_of_key = {.arena = arena}};
    number_blocks(arena, &blocks, parting.of_tile, bake->tiles.count);
    uint32_t total = 0;
    for (size_t i = 0; i < blocks.ranges.count; i++) {
        uint32_t count = blocks.ranges.items[i].count;
        blocks.ranges.items[i] = (Range){total, 0};
        total += count;
    }
    blocks.members = arena_take(arena, total, sizeof *blocks.members);
    for (uint32_t tile = 0; tile < bake->tiles.count; tile++) {
        for (size_t i = 0; i < parting.of_tile[tile].count; i++) {
            Part part = parting.of_tile[tile].items[i];
            Range *range = &blocks.ranges.items[part.key];
            blocks.members[range->first + range->count++] = (Member){part.slots, tile};
        }
    }
    arena_destroy(&scratch);
    return blocks;
}

IndexList blocks_near(Arena *arena, const Blocks *blocks, Box box)
{
    IndexList found = {0};
    Vec3 span = vec3_add(vec3_scale(box_size(box), 1 / blocks->side), vec3(1, 1, 1));
    if (span.x * span.y * span.z > (double)blocks->ranges.count) {
        for (uint32_t block = 0; block < blocks->ranges.count; block++)
            LIST_PUSH(arena, &found, block);
        return found;
    }
    Cell low = cell_of(box.mins, blocks->side), high = cell_of(box.maxs, blocks->side);
    uint32_t block;
    for (int64_t z = low.at[2]; z <= high.at[2]; z++)
        for (int64_t y = low.at[1]; y <= high.at[1]; y++)
            for (int64_t x = low.at[0]; x <= high.at[0]; x++)
                if (index_table_get(&blocks->block_of_key, key_of((Cell){{x, y, z}}), &block))
                    LIST_PUSH(arena, &found, block);
    return found;
}
