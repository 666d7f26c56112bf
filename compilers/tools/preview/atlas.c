#include "compilers/tools/preview/atlas.h"

#include "compilers/core/geometry/sort.h"

enum { LEAST_WIDTH = 64 };

static uint32_t padded_width(const Tile *tile)
{
    return atlas_style_step(tile) * tile->layers;
}

static uint32_t page_width(const Tile *tiles, size_t count)
{
    size_t area = 0, widest = 0, width = LEAST_WIDTH;
    for (const Tile *tile = tiles; tile < tiles + count; tile++) {
        area += (size_t)padded_width(tile) * (tile->height + 2);
        widest = padded_width(tile) > widest ? padded_width(tile) : widest;
    }
    while (width < TILE_MOST_SIDE && (width < widest || 2 * width * width < area))
        width *= 2;
    return (uint32_t)width;
}

/* On shelves, the tallest first. */
static PageList place_tiles(Arena *arena, Tile *tiles, size_t count)
{
    Arena scratch = arena_like(arena);
    uint64_t *order = NEW(&scratch, uint64_t, count);
    size_t lit = 0;
    for (size_t i = 0; i < count; i++)
        if (tiles[i].layers)
            order[lit++] = (uint64_t)(TILE_MOST_SIDE - tiles[i].height) << 32 | i;
    sort_keys(&scratch, order, lit);

    PageList pages = {0};
    uint32_t width = page_width(tiles, count), x = width, y = 0;
    for (size_t i = 0; i < lit; i++) {
        Tile *tile = &tiles[(uint32_t)order[i]];
        if (x + padded_width(tile) > width) {
            if (!i || pages.items[pages.count - 1].height + tile->height + 2 > TILE_MOST_SIDE)
                LIST_PUSH(arena, &pages, (Image){width});
            x = 0;
            y = pages.items[pages.count - 1].height;
            pages.items[pages.count - 1].height += tile->height + 2;
        }
        tile->page = (uint32_t)pages.count - 1;
        tile->x = x + 1;
        tile->y = y + 1;
        x += padded_width(tile);
    }
    arena_destroy(&scratch);
    return pages;
}

static void paste_layer(Image page, const Tile *tile, size_t layer)
{
    Texel *corner =
        page.texels + (size_t)(tile->y - 1) * page.width + tile->x + layer * atlas_style_step(tile);
    for (size_t row = 0; row < tile->height + 2; row++) {
        size_t own = row == 0 ? 0 : row > tile->height ? tile->height - 1 : row - 1;
        Texel *to = corner + row * page.width;
        memcpy(to, tile->texels + (layer * tile->height + own) * tile->width,
               tile->width * sizeof *to);
        to[-1] = to[0];
        to[tile->width] = to[tile->width - 1];
    }
}

PageList atlas_pack(Arena *arena, Tile *tiles, size_t count)
{
    PageList pages = place_tiles(arena, tiles, count);
    for (size_t i = 0; i < pages.count; i++)
        pages.items[i].texels =
            NEW(arena, Texel, (size_t)pages.items[i].width * pages.items[i].height);
    for (size_t i = 0; i < count && pages.items; i++)
        for (size_t layer = 0; layer < tiles[i].layers; layer++)
            paste_layer(pages.items[tiles[i].page], &tiles[i], layer);
    for (size_t i = 0; i < pages.count; i++)
        for (size_t k = 0; k < (size_t)pages.items[i].width * pages.items[i].height; k++)
            pages.items[i].texels[k].alpha = UINT8_MAX;
    return pages;
}
