#include "compilers/radiance/bake/layout.h"

#include "base/index_table.h"

#include <assert.h>

/* Eight full atlases. */
enum { MOST_LUXELS = 1 << 25 };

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
    const FaceRules *rules = bake->lightmaps[tile->face].rules;
    bool is_liquid = surface->mapping->flags & SURFACE_WARP;
    bool is_two_sided = rules->sides ? rules->sides == 2 : is_liquid;
    return (LuxelBlock){.model = surface->model,
                        .facing = is_two_sided ? FACING_BOTH_SIDES : FACING_FRONT,
                        .is_liquid = is_liquid,
                        .rules = rules};
}

static uint64_t key_of(const Bake *bake, const Tile *tile, const LuxelBlock *block)
{
    const FaceRules *rules = block->rules;
    Vec3 normal = bake->occluders.surfaces.items[tile->face].plane.normal;
    int axis = vec3_major_axis(normal);
    uint64_t traits[] = {block->model,
                         2U * block->facing + block->is_liquid,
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

static void form_blocks(Bake *bake)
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

static void add_tiles(Bake *bake, uint32_t face)
{
    Lightmap *lightmap = &bake->lightmaps[face];
    uint32_t width = lightmap->grid.width, height = lightmap->grid.height;
    /* Tiles of even size, so that none is a thin strip of leftovers. */
    uint32_t columns = (width + TILE_SIDE - 1) / TILE_SIDE,
             rows = (height + TILE_SIDE - 1) / TILE_SIDE;
    lightmap->tiles = (Range){(uint32_t)bake->tiles.count, columns * rows};
    for (uint64_t y = 0; y < rows; y++) {
        for (uint64_t x = 0; x < columns; x++) {
            Tile tile = {face, (uint32_t)(x * width / columns), (uint32_t)(y * height / rows)};
            tile.width = (uint32_t)((x + 1) * width / columns) - tile.column;
            tile.height = (uint32_t)((y + 1) * height / rows) - tile.row;
            LIST_PUSH(bake->job->arena, &bake->tiles, tile);
        }
    }
}

bool layout_lightmaps(Bake *bake, const LuxelRules *target, const FaceRules *rules, Error *err)
{
    Arena *arena = bake->job->arena;
    const Level *level = bake->level;
    bake->lightmaps = arena_take(arena, level->faces.count, sizeof *bake->lightmaps);
    LIST_RESERVE(arena, &bake->tiles, level->faces.count * 3 / 2);
    for (uint32_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        Lightmap *lightmap = &bake->lightmaps[i];
        *lightmap = (Lightmap){.first = bake->luxel_count, .rules = &rules[face->group]};
        const Mapping *mapping = &level->mappings.items[face->mapping];
        bool has_grid = !(mapping->flags & (SURFACE_SKY | SURFACE_NOLIGHT | SURFACE_NODRAW))
                        && !has_trigger_texture(level, mapping)
                        && (bake->occluders.of_surface[i].is_drawn || !target->skips_unlisted_faces)
                        && target->grid_of(level, face, &lightmap->grid);
        if (lightmap_size(lightmap) > MOST_LUXELS - bake->luxel_count)
            return error_set(err, ERROR_LIMIT, "too_many_luxels",
                             "the first %u faces have over %d luxels, which is the limit", i + 1,
                             MOST_LUXELS);
        bake->luxel_count += lightmap_size(lightmap);
        if (has_grid)
            add_tiles(bake, i);
    }
    bake->luxel_lanes = arena_take(arena, bake->luxel_count, sizeof *bake->luxel_lanes);
    form_blocks(bake);
    return true;
}

static bool touches_any(BoxList boxes, Box box)
{
    for (size_t i = 0; i < boxes.count; i++)
        if (box_overlaps(boxes.items[i], box))
            return true;
    return false;
}

bool selection_touches(const Selection *selection, Box box)
{
    return selection->is_everything || touches_any(selection->boxes, box);
}

bool selection_has_any(const Selection *selection, Range faces)
{
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++)
        if (selection->faces[face])
            return true;
    return false;
}

/* The buried luxels of a brush model take their light from its centre, or from all the others. */
static void select_whole_models(const Level *level, Selection *selection)
{
    for (size_t i = 1; i < level->models.count; i++) {
        Range faces = level->models.items[i].faces;
        if (selection_has_any(selection, faces)
            || touches_any(selection->boxes, box_grown(level->models.items[i].bounds, 1)))
            memset(selection->faces + faces.first, true, faces.count);
    }
}

Selection layout_select(Arena *arena, const Bake *bake, bool everything, IndexList faces,
                        BoxList boxes)
{
    size_t face_count = bake->level->faces.count;
    Selection selection = {everything, .faces = NEW(arena, bool, face_count), .boxes = boxes};
    memset(selection.faces, everything, face_count);
    bool *is_listed = NEW(arena, bool, bake->blocks.count);
    for (size_t i = 0; i < faces.count; i++) {
        assert(faces.items[i] < face_count);
        Range tiles = bake->lightmaps[faces.items[i]].tiles;
        for (uint32_t tile = tiles.first; tile < tiles.first + tiles.count; tile++)
            is_listed[bake->tiles.items[tile].block] = true;
    }
    for (uint32_t i = 0; i < bake->blocks.count; i++) {
        const LuxelBlock *block = &bake->blocks.items[i];
        bool is_touched = block->batch_count && touches_any(boxes, block->bounds);
        if (everything || is_touched || is_listed[i])
            LIST_PUSH(arena, &selection.blocks, i);
        for (uint32_t k = 0; is_touched && k < block->tiles.count; k++)
            selection.faces[bake->tiles.items[bake->block_tiles[block->tiles.first + k]].face] =
                true;
    }
    select_whole_models(bake->level, &selection);
    for (size_t i = 0; i < faces.count; i++)
        selection.faces[faces.items[i]] = true;
    return selection;
}
