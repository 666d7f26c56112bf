#include "compilers/tools/preview/tiles.h"

#include "base/text.h"
#include "compilers/formats/archive/vault.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/input/content/shaders.h"

enum { MOST_LUXELS = 24 << 20, MOST_OUTSIDE_PAGES = 256, MOST_INTENSITY = 16 };

LightCurve light_curve_of(const Compiled *compiled)
{
    const char *key = compiled->target->light_intensity_key;
    double intensity;
    if (key && text_numbers(compiled_world_key(compiled, key), &intensity, 1) == 1 && intensity > 0)
        return (LightCurve){UINT8_MAX / clamp(intensity, 1, MOST_INTENSITY), DISPLAY_GAMMA, 0, 1};
    return compiled->target->light_curve;
}

typedef struct {
    Arena *arena;
    Content *content;
    const Compiled *compiled;
    const Level *level;
    LightCurve curve;
    Bytes samples;
    size_t sample_bytes, luxels;
    Tile *tiles;
    Image pages[MOST_OUTSIDE_PAGES];
    bool sought[MOST_OUTSIDE_PAGES];
} Tiler;

static uint32_t count_layers(const Tiler *tiler, const Face *face)
{
    uint32_t layers = 0;
    while (layers < MOST_STYLES && face->styles[layers] != NO_STYLE)
        layers++;
    return tiler->compiled->file.format->has_light_styles ? layers : 1;
}

/* Black at first. The atlas adds a border to each layer. */
static bool make_room(Tiler *tiler, Tile *tile, const Face *face, uint32_t layers,
                      const uint32_t size[2])
{
    size_t padded = ((size_t)size[0] + 2) * ((size_t)size[1] + 2) * layers;
    if (!layers || !size[0] || !size[1] || ((size_t)size[0] + 2) * layers > TILE_MOST_SIDE
        || (size_t)size[1] + 2 > TILE_MOST_SIDE || tiler->luxels + padded > MOST_LUXELS)
        return false;
    tiler->luxels += padded;
    *tile = (Tile){size[0], size[1], layers,
                   .texels = NEW(tiler->arena, Texel, (size_t)size[0] * size[1] * layers)};
    for (uint32_t i = 0; i < MOST_STYLES; i++)
        tile->styles[i] = i >= layers ? NO_STYLE : face ? face->styles[i] : 0;
    return true;
}

static void prepare_polygon(Tiler *tiler, size_t index)
{
    const Face *face = &tiler->level->faces.items[index];
    bool is_stretched = tiler->compiled->file.format->stretches_lightmaps;
    uint32_t flags = tiler->level->mappings.items[face->mapping].flags;
    uint32_t layers = count_layers(tiler, face);
    uint64_t end = (uint64_t)face->lightmap_offset
                   + (uint64_t)face->lightmap_size[0] * face->lightmap_size[1] * layers;
    Tile *tile = &tiler->tiles[index];
    if (face->lightmap_offset >= 0 && end <= tiler->samples.size / tiler->sample_bytes)
        make_room(tiler, tile, is_stretched ? NULL : face, layers, face->lightmap_size);
    else if (!is_stretched && !(flags & (SURFACE_NOLIGHT | SURFACE_WARP)))
        make_room(tiler, tile, NULL, 1, (uint32_t[]){1, 1}); /* Quake draws it black */
}

static Texel byte_of_kerosene(const uint8_t *sample)
{
    Vec3 light = light_sample_decode(sample);
    uint8_t bytes[3];
    for (int channel = 0; channel < 3; channel++) {
        float share = powf((float)(light.at[channel] / FULL_LIGHT), (float)(1 / DISPLAY_GAMMA));
        bytes[channel] = (uint8_t)smaller(QUAKE_NEUTRAL_BYTE * share + 0.5, UINT8_MAX);
    }
    return (Texel){bytes[0], bytes[1], bytes[2]};
}

static void fill_polygon(void *context, size_t index, Worker *worker)
{
    (void)worker;
    const Tiler *tiler = context;
    const Face *face = &tiler->level->faces.items[index];
    Tile *tile = &tiler->tiles[index];
    if (!tile->layers || face->lightmap_offset < 0 || tile->width != face->lightmap_size[0]
        || tile->height != face->lightmap_size[1])
        return;
    bool is_stretched = tiler->compiled->file.format->stretches_lightmaps;
    LuxelGrid grid;
    (is_stretched ? luxel_grid_of : luxel_grid_on_lattice)(tiler->level, face, &grid);
    memcpy(tile->to_luxel, grid.to_grid, sizeof tile->to_luxel);

    size_t count = (size_t)tile->width * tile->height * tile->layers;
    size_t first = (size_t)face->lightmap_offset, step = tiler->sample_bytes / 3;
    for (size_t i = 0; i < count && (first + count) * tiler->sample_bytes <= tiler->samples.size;
         i++) {
        const uint8_t *red = tiler->samples.data + (first + i) * tiler->sample_bytes;
        tile->texels[i] =
            is_stretched ? byte_of_kerosene(red) : (Texel){red[0], red[step], red[2 * step]};
    }
}

Texel tile_byte_of_quake3(const LightCurve *curve, const uint8_t stored[3])
{
    uint8_t bytes[3];
    colour_to_bytes(vec3_scale(vec3(stored[0], stored[1], stored[2]), curve->boost), bytes);
    return (Texel){bytes[0], bytes[1], bytes[2], UINT8_MAX};
}

typedef struct {
    const uint8_t *samples; /* NULL if there is no such page */
    size_t sample_bytes;
    uint32_t size[2];
} Page;

/* Those that the build has just made come before any in the content. */
static bool read_outside_page(Tiler *tiler, int32_t number, Bytes *out)
{
    const char *name = arena_printf(tiler->arena, IBSP_OUTSIDE_PAGE, number);
    Vault made;
    if (vault_open(tiler->arena, tiler->compiled->lit, &made, &(Error){0})) {
        const VaultEntry *entry = vault_find(&made, arena_printf(tiler->arena, "%s.tga", name));
        *out = entry ? entry->data : (Bytes){0};
        return entry;
    }
    const char *path =
        shaders_image_path(tiler->arena, tiler->content,
                           arena_printf(tiler->arena, "maps/%s/%s", tiler->compiled->name, name));
    return path && content_read(tiler->content, path, out);
}

static Page page_of(Tiler *tiler, int32_t number)
{
    const Drawings *drawings = &tiler->level->drawings;
    size_t side = drawings->page_side;
    if (number >= 0 && (uint32_t)number < drawings->page_count)
        return (Page){drawings->pages.data + (size_t)number * side * side * 3,
                      3,
                      {(uint32_t)side, (uint32_t)side}};
    if (number < 0 || number >= MOST_OUTSIDE_PAGES)
        return (Page){0};
    Image *image = &tiler->pages[number];
    if (!tiler->sought[number]) {
        Bytes file;
        if (!read_outside_page(tiler, number, &file)
            || !picture_decode(tiler->arena, file, image, &(Error){0}))
            *image = (Image){0};
        tiler->sought[number] = true;
    }
    return (Page){(const uint8_t *)image->texels, sizeof(Texel), {image->width, image->height}};
}

static void copy_layer(const LightCurve *curve, Tile *tile, uint32_t layer, Page page,
                       const double corner[2])
{
    Texel *next = tile->texels + (size_t)layer * tile->width * tile->height;
    for (uint32_t row = 0; row < tile->height && page.samples; row++) {
        size_t y = (size_t)clamp(corner[1] + row, 0, page.size[1] - 1);
        for (uint32_t column = 0; column < tile->width; column++) {
            size_t x = (size_t)clamp(corner[0] + column, 0, page.size[0] - 1);
            *next++ = tile_byte_of_quake3(curve, page.samples
                                                     + (y * page.size[0] + x) * page.sample_bytes);
        }
    }
}

/* The luxels that a filter reaches from the drawing's vertices. Each further style lies elsewhere,
 * in the same shape. */
static void cut_from_pages(Tiler *tiler, size_t index)
{
    const Drawing *drawing = &tiler->level->drawings.of_face[index];
    const DrawVertex *vertices = drawing_vertices(&tiler->level->drawings, drawing);
    const Face *face = &tiler->level->faces.items[index];
    Page page = page_of(tiler, drawing->pages[0]);
    if (!page.samples || !drawing->vertices.count)
        return;
    double first[2];
    uint32_t size[2], layers = 1;
    for (int row = 0; row < 2; row++) {
        double least = 1, most = 0;
        for (uint32_t i = 0; i < drawing->vertices.count; i++) {
            least = smaller(least, clamp(vertices[i].light_uv[0][row], 0, 1));
            most = larger(most, clamp(vertices[i].light_uv[0][row], 0, 1));
        }
        first[row] = floor(least * page.size[row] - 0.499);
        size[row] = (uint32_t)larger(ceil(most * page.size[row] - 0.501) - first[row] + 1, 1);
    }
    while (layers < count_layers(tiler, face) && drawing->pages[layers] >= 0)
        layers++;
    Tile *tile = &tiler->tiles[index];
    if (!make_room(tiler, tile, layers > 1 ? face : NULL, layers, size))
        return;
    for (uint32_t layer = 0; layer < layers; layer++) {
        double corner[2];
        for (int row = 0; row < 2; row++) {
            double shift = vertices->light_uv[layer][row] - vertices->light_uv[0][row];
            corner[row] = first[row] + round(clamp(shift, -1, 1) * page.size[row]);
            tile->to_luxel[row].axis.at[row] = page.size[row];
            tile->to_luxel[row].offset = -0.5 - first[row];
        }
        copy_layer(&tiler->curve, tile, layer, page_of(tiler, drawing->pages[layer]), corner);
    }
}

static bool has_vertex_light(const Drawings *drawings)
{
    for (size_t i = 1; i < drawings->vertices.count; i++)
        if (memcmp(drawings->vertices.items[i].colours, drawings->vertices.items->colours, 3) != 0)
            return true;
    return false;
}

Tile *tiles_of_level(Arena *arena, Job *job, Content *content, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    Tiler *tiler = NEW(arena, Tiler, 1);
    *tiler = (Tiler){arena,
                     content,
                     compiled,
                     level,
                     light_curve_of(compiled),
                     .tiles = NEW(arena, Tile, level->faces.count)};
    if (compiled->file.format->has_surfaces) {
        for (size_t i = 0; i < level->faces.count; i++)
            cut_from_pages(tiler, i);
        return tiler->luxels || has_vertex_light(&level->drawings) ? tiler->tiles : NULL;
    }
    tiler->samples = compiled_light(compiled, &tiler->sample_bytes);
    if (!tiler->samples.size)
        return NULL;
    for (size_t i = 0; i < level->faces.count; i++)
        prepare_polygon(tiler, i);
    parallel_for(job->pool, level->faces.count, fill_polygon, tiler);
    return tiler->tiles;
}
