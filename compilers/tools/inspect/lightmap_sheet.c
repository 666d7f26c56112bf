#include "compilers/tools/inspect/lightmap_sheet.h"

#include "compilers/formats/image/png.h"
#include "compilers/formats/lightmap.h"

#include <stdlib.h>

enum { RGB = 3 };

typedef struct {
    size_t order, sample_bytes;
    uint32_t width, height, x, y;
    const uint8_t *samples;
} Tile;

typedef LIST(Tile) TileList;

static TileList tiles_of_faces(Arena *arena, const Compiled *compiled)
{
    size_t sample;
    Bytes light = compiled_light(compiled, &sample);
    bool has_styles = compiled->file.format->has_light_styles;
    TileList tiles = {0};
    /* Faces may share samples, but a small file must not ask for a vast picture. */
    size_t held = light.size / sample, allowed = 2 * held;
    for (size_t i = 0; i < compiled->level.faces.count; i++) {
        const Face *face = &compiled->level.faces.items[i];
        size_t count = (size_t)face->lightmap_size[0] * face->lightmap_size[1];
        for (size_t layer = 0;
             has_styles ? layer < MOST_STYLES && face->styles[layer] != NO_STYLE : !layer;
             layer++) {
            size_t first = (size_t)face->lightmap_offset + layer * count;
            if (face->lightmap_offset < 0 || !count || first + count > held || count > allowed)
                break;
            allowed -= count;
            LIST_PUSH(arena, &tiles,
                      (Tile){i * MOST_STYLES + layer, sample, face->lightmap_size[0],
                             face->lightmap_size[1], .samples = light.data + first * sample});
        }
    }
    return tiles;
}

static TileList tiles_of_pages(Arena *arena, const Drawings *drawings)
{
    TileList tiles = {0};
    uint32_t side = drawings->page_side;
    for (size_t page = 0; page < drawings->page_count; page++)
        LIST_PUSH(arena, &tiles,
                  (Tile){page, RGB, side, side,
                         .samples = drawings->pages.data + page * side * side * RGB});
    return tiles;
}

static int tallest_first(const void *left, const void *right)
{
    const Tile *a = left, *b = right;
    if (a->height != b->height)
        return a->height > b->height ? -1 : 1;
    return a->order < b->order ? -1 : 1;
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
    uint32_t x = sheet.width, y = 0, used = 0;
    for (Tile *tile = tiles.items; tile < tiles.items + tiles.count; tile++) {
        if (x + tile->width > sheet.width) {
            x = 0;
            y = sheet.height;
            sheet.height += tile->height + 1;
        }
        tile->x = x;
        tile->y = y;
        used = x + tile->width > used ? x + tile->width : used;
        x += tile->width + 1;
    }
    sheet.width = used;
    return sheet;
}

static uint8_t shown(double light)
{
    return (uint8_t)lround(255 * linear_to_srgb(fmin(light / FULL_LIGHT, 1)));
}

/* The classic formats store light as it is shown. */
static Texel texel_of(const uint8_t *sample, size_t bytes)
{
    if (bytes != LIGHT_SAMPLE_BYTES)
        return (Texel){sample[0], sample[bytes / 2], sample[bytes - 1], 255};
    Vec3 light = light_sample_decode(sample);
    return (Texel){shown(light.x), shown(light.y), shown(light.z), 255};
}

static void draw(Image sheet, const Tile *tile)
{
    const uint8_t *sample = tile->samples;
    for (size_t y = tile->y; y < tile->y + tile->height; y++)
        for (size_t x = tile->x; x < tile->x + tile->width; x++, sample += tile->sample_bytes)
            sheet.texels[y * sheet.width + x] = texel_of(sample, tile->sample_bytes);
}

bool lightmap_sheet(Arena *arena, const Compiled *compiled, Bytes *png, Error *err)
{
    TileList tiles = compiled->file.format->has_surfaces
                         ? tiles_of_pages(arena, &compiled->level.drawings)
                         : tiles_of_faces(arena, compiled);
    if (!tiles.count)
        return error_set(err, ERROR_INPUT, "no_light",
                         "the level holds no lightmaps; run kiln radiance");
    Image sheet = arrange(tiles);
    sheet.texels = NEW(arena, Texel, (size_t)sheet.width * sheet.height);
    for (size_t i = 0; i < (size_t)sheet.width * sheet.height; i++)
        sheet.texels[i] = (Texel){0, 48, 64, 255}; /* not black, so that a dark face shows */
    for (size_t i = 0; i < tiles.count; i++)
        draw(sheet, &tiles.items[i]);
    return png_encode(arena, sheet, png, err);
}
