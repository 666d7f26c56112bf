#include "compilers/inspect/lightmap_sheet.h"

#include "compilers/formats/lightmap.h"
#include "compilers/formats/png.h"

#include <stdlib.h>

typedef struct {
    size_t face;
    uint32_t width, height, x, y;
    const uint8_t *samples;
} Tile;

typedef LIST(Tile) TileList;

static TileList tiles_of(Arena *arena, const Compiled *compiled)
{
    Bytes light = compiled->kbsp.lumps[LUMP_LIGHTING];
    TileList tiles = {0};
    for (size_t i = 0; i < compiled->level.faces.count; i++) {
        const Face *face = &compiled->level.faces.items[i];
        size_t first = (size_t)face->lightmap_offset;
        size_t count = (size_t)face->lightmap_size[0] * face->lightmap_size[1];
        if (face->lightmap_offset >= 0 && count && first + count <= light.size / LIGHT_SAMPLE_BYTES)
            LIST_PUSH(arena, &tiles,
                      (Tile){i, face->lightmap_size[0], face->lightmap_size[1],
                             .samples = light.data + first * LIGHT_SAMPLE_BYTES});
    }
    return tiles;
}

static int tallest_first(const void *left, const void *right)
{
    const Tile *a = left, *b = right;
    if (a->height != b->height)
        return a->height > b->height ? -1 : 1;
    return a->face < b->face ? -1 : 1;
}

/* Lays the tiles on shelves, in a sheet that is about square. */
static Image arrange(TileList tiles)
{
    qsort(tiles.items, tiles.count, sizeof *tiles.items, tallest_first);
    double area = 0, widest = 0;
    for (size_t i = 0; i < tiles.count; i++) {
        area += (tiles.items[i].width + 1.0) * (tiles.items[i].height + 1.0);
        widest = fmax(widest, tiles.items[i].width);
    }
    Image sheet = {.width = (uint32_t)fmax(widest, ceil(sqrt(area)))};
    uint32_t x = sheet.width, y = 0;
    for (Tile *tile = tiles.items; tile < tiles.items + tiles.count; tile++) {
        if (x + tile->width > sheet.width) {
            x = 0;
            y = sheet.height;
            sheet.height += tile->height + 1;
        }
        tile->x = x;
        tile->y = y;
        x += tile->width + 1;
    }
    return sheet;
}

static uint8_t shown(double light)
{
    return (uint8_t)lround(255 * linear_to_srgb(fmin(light / FULL_LIGHT, 1)));
}

static void draw(Image sheet, const Tile *tile)
{
    const uint8_t *sample = tile->samples;
    for (size_t y = tile->y; y < tile->y + tile->height; y++) {
        for (size_t x = tile->x; x < tile->x + tile->width; x++, sample += LIGHT_SAMPLE_BYTES) {
            Vec3 light = light_sample_decode(sample);
            sheet.texels[y * sheet.width + x] =
                (Texel){shown(light.x), shown(light.y), shown(light.z), 255};
        }
    }
}

bool lightmap_sheet(Arena *arena, const Compiled *compiled, Bytes *png, Error *err)
{
    TileList tiles = tiles_of(arena, compiled);
    if (!tiles.count)
        return error_set(err, ERROR_INPUT, "no_light", "the level has no light; run kiln radiance");
    Image sheet = arrange(tiles);
    sheet.texels = NEW(arena, Texel, (size_t)sheet.width * sheet.height);
    for (size_t i = 0; i < (size_t)sheet.width * sheet.height; i++)
        sheet.texels[i] = (Texel){0, 48, 64, 255}; /* not black, so that a dark face shows */
    for (size_t i = 0; i < tiles.count; i++)
        draw(sheet, &tiles.items[i]);
    return png_encode(arena, sheet, png, err);
}
