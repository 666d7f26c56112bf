#include "compilers/radiance/targets/quake3_pages.h"

#include "base/index_table.h"
#include "compilers/core/geometry/sort.h"
#include "compilers/formats/quake3/ibsp.h"

enum { MOST_PAGE_SIDE = 512, MOST_STYLE_COMBINATIONS = 128 };

static size_t area_of(const Rect *rect)
{
    return (size_t)rect->size[0] * rect->size[1];
}

/* Filters as the engine does, at the place that is luxel `index` of a grid of `size` over it. */
static void sample(const Rect *rect, size_t layer, const uint32_t size[2], size_t index,
                   float out[3])
{
    size_t at[] = {index % size[0], index / size[0]}, low[2], step[2];
    float shares[2];
    for (int way = 0; way < 2; way++) {
        float last = (float)(rect->size[way] - 1);
        float place = size[way] > 1 ? (float)at[way] * last / (float)(size[way] - 1) : last / 2;
        low[way] = (size_t)place;
        step[way] = low[way] + 1 < rect->size[way] ? 3 * (way ? (size_t)rect->size[0] : 1) : 0;
        shares[way] = place - (float)low[way];
    }
    const uint8_t *texel =
        rect->texels.data + 3 * (layer * area_of(rect) + low[1] * rect->size[0] + low[0]);
    for (int i = 0; i < 3; i++, texel++) {
        float upper = (float)texel[0] + shares[0] * (float)(texel[step[0]] - texel[0]);
        float lower =
            (float)texel[step[1]] + shares[0] * (float)(texel[step[0] + step[1]] - texel[step[1]]);
        out[i] = upper + shares[1] * (lower - upper);
    }
}

static Rect resampled(Arena *arena, const Rect *from, const uint32_t size[2])
{
    Rect to = {{size[0], size[1]}, from->layer_count};
    uint8_t *texel =
        kept_bytes_resize(arena, &to.texels, 3 * area_of(&to) * (size_t)to.layer_count);
    for (size_t layer = 0; layer < (size_t)to.layer_count; layer++) {
        for (size_t i = 0; i < area_of(&to); i++) {
            float light[3];
            sample(from, layer, size, i, light);
            for (int channel = 0; channel < 3; channel++)
                *texel++ = (uint8_t)lrintf(light[channel]);
        }
    }
    return to;
}

static bool stands_for(const Rect *small, const Rect *whole)
{
    const uint8_t *texel = whole->texels.data;
    for (size_t layer = 0; layer < (size_t)whole->layer_count; layer++) {
        for (size_t i = 0; i < area_of(whole); i++) {
            float light[3];
            sample(small, layer, whole->size, i, light);
            for (int channel = 0; channel < 3; channel++)
                if (fabsf(light[channel] - (float)*texel++) > 1)
                    return false;
        }
    }
    return true;
}

void rect_shrink(Arena *scratch, Rect *rect)
{
    Rect best = *rect;
    for (int way = 0; way < 2; way++) {
        while (best.size[way] > 1) {
            uint32_t size[] = {best.size[0], best.size[1]};
            size[way] = (size[way] + 1) / 2;
            Rect tried = resampled(scratch, rect, size);
            if (!stands_for(&tried, rect))
                break;
            best = tried;
        }
    }
    memmove(rect->texels.data, best.texels.data, best.texels.size);
    memcpy(rect->size, best.size, sizeof best.size);
    rect->texels.size = best.texels.size;
}

/* How far each column of a page is filled. */
typedef struct {
    uint16_t heights[MOST_PAGE_SIDE];
    size_t refused_area; /* of the least set of rectangles that has not fitted */
} Skyline;

typedef struct {
    uint32_t x, y;
} Corner;

typedef struct {
    Arena *arena;
    const Quake3Level *level;
    Level drawn; /* with surfaces and vertices of its own */
    Rect *rects;
    uint32_t side, pages_per_layer;
    LIST(Skyline) skylines;
    Corner (*corners)[MOST_STYLES]; /* of each chart */
} Packer;

/* As low as it goes. */
static bool place_rect(Skyline *skyline, uint32_t side, const Rect *rect, Corner *out)
{
    uint16_t *heights = skyline->heights;
    uint32_t width = rect->size[0], none = side - rect->size[1] + 1;
    *out = (Corner){0, none};
    for (uint32_t x = 0; x + width <= side; x++) {
        if (heights[x] >= out->y || (x && heights[x - 1] == heights[x] && x + width < side))
            continue;
        uint32_t top = 0;
        for (uint32_t i = 0; i < width && top < out->y; i++)
            top = heights[x + i] > top ? heights[x + i] : top;
        *out = top < out->y ? (Corner){x, top} : *out;
    }
    for (uint32_t i = 0; i < width && out->y < none; i++)
        heights[out->x + i] = (uint16_t)(out->y + rect->size[1]);
    return out->y < none;
}

static size_t area_of_charts(const Packer *packer, Range charts)
{
    size_t area = 0;
    for (uint32_t i = charts.first; i < charts.first + charts.count; i++)
        area += area_of(&packer->rects[i]);
    return area;
}

/* All of them or none. `order` lists the charts, tallest first. */
static bool place_on_page(Packer *packer, size_t page, const uint64_t *order, uint32_t count,
                          int layer)
{
    Skyline skyline = packer->skylines.items[page];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t chart = (uint32_t)order[i];
        if (!place_rect(&skyline, packer->side, &packer->rects[chart],
                        &packer->corners[chart][layer]))
            return false;
    }
    packer->skylines.items[page] = skyline;
    return true;
}

static int style_count(const Packer *packer, Range charts)
{
    return charts.count ? packer->rects[charts.first].layer_count / (int)packer->pages_per_layer
                        : 0;
}

/* False if they do not even fit an empty page. */
static bool place_layer(Packer *packer, Range charts, int layer, int32_t *out)
{
    uint64_t order[IBSP_MOST_PLANAR_VERTICES];
    for (uint32_t i = 0; i < charts.count; i++)
        order[i] = (uint64_t)(packer->side - packer->rects[charts.first + i].size[1]) << 32
                   | (charts.first + i);
    sort_keys(packer->arena, order, charts.count);
    size_t area = area_of_charts(packer, charts), used = packer->skylines.count;
    for (size_t page = 0; page <= used; page++) {
        if (page == used)
            LIST_PUSH(packer->arena, &packer->skylines, (Skyline){.refused_area = SIZE_MAX});
        if (area >= packer->skylines.items[page].refused_area)
            continue;
        *out = (int32_t)(page * packer->pages_per_layer);
        if (place_on_page(packer, page, order, charts.count, layer))
            return true;
        packer->skylines.items[page].refused_area = area;
    }
    packer->skylines.count = used;
    return false;
}

static void place_surface(Packer *packer, uint32_t surface)
{
    Range charts = packer->level->of_surface[surface].charts;
    Drawing *drawing = &packer->drawn.drawings.of_face[surface];
    for (int layer = 0; layer < style_count(packer, charts); layer++) {
        /* Cleave leaves room, unless keys have made the luxels smaller since. */
        while (!place_layer(packer, charts, layer, &drawing->pages[layer])) {
            for (Rect *rect = packer->rects + charts.first;
                 rect < packer->rects + charts.first + charts.count; rect++)
                *rect = resampled(packer->arena, rect,
                                  (uint32_t[]){(rect->size[0] + 1) / 2, (rect->size[1] + 1) / 2});
        }
        drawing->page_corners[layer][0] = packer->corners[charts.first][layer].x;
        drawing->page_corners[layer][1] = packer->corners[charts.first][layer].y;
    }
    memcpy(drawing->page_size, packer->rects[charts.first].size, sizeof drawing->page_size);
}

/* Those with the tallest charts go first. */
static void place_surfaces(Packer *packer)
{
    size_t count = 0;
    uint64_t *order = NEW(packer->arena, uint64_t, packer->drawn.faces.count);
    for (uint32_t i = 0; i < packer->drawn.faces.count; i++) {
        Range charts = packer->level->of_surface[i].charts;
        uint32_t size[2] = {0};
        for (uint32_t k = charts.first; k < charts.first + charts.count; k++)
            for (int way = 0; way < 2; way++)
                size[way] = (uint32_t)larger(size[way], packer->rects[k].size[way]);
        if (size[0])
            order[count++] = (uint64_t) ~(size[1] << 16 | size[0]) << 32 | i;
    }
    sort_keys(packer->arena, order, count);
    for (size_t i = 0; i < count; i++)
        place_surface(packer, (uint32_t)order[i]);
}

static void copy_texels(const Packer *packer, const Drawing *drawing, uint32_t chart,
                        uint8_t *pages)
{
    const Rect *rect = &packer->rects[chart];
    size_t side = packer->side, row_bytes = 3 * (size_t)rect->size[0];
    const uint8_t *from = rect->texels.data;
    for (uint32_t layer = 0; layer < (uint32_t)rect->layer_count; layer++) {
        uint32_t style = layer / packer->pages_per_layer;
        size_t page = (size_t)drawing->pages[style] + layer % packer->pages_per_layer;
        Corner corner = packer->corners[chart][style];
        for (size_t row = 0; row < rect->size[1]; row++, from += row_bytes)
            memcpy(pages + 3 * ((page * side + corner.y + row) * side + corner.x), from, row_bytes);
    }
}

static void point_vertices(const Packer *packer, uint32_t surface)
{
    const Tessellation *tessellation = &packer->level->of_surface[surface];
    const Drawings *drawings = &packer->drawn.drawings;
    Range vertices = drawings->of_face[surface].vertices;
    /* The first layer's coordinates are still in luxels, and all others come from them. */
    for (int layer = style_count(packer, tessellation->charts); layer--;) {
        for (uint32_t i = 0; i < vertices.count; i++) {
            DrawVertex *vertex = &drawings->vertices.items[vertices.first + i];
            uint32_t chart = quake3_chart_of_vertex(packer->level, tessellation, i);
            Corner corner = packer->corners[chart][layer];
            for (int way = 0; way < 2; way++) {
                double share =
                    vertex->light_uv[0][way] / (packer->level->charts.items[chart].size[way] - 1.0);
                double texel = clamp(share, 0, 1) * (packer->rects[chart].size[way] - 1);
                vertex->light_uv[layer][way] =
                    (float)(((way ? corner.y : corner.x) + 0.5 + texel) / packer->side);
            }
        }
    }
}

static void light_skybox(Level *drawn)
{
    Drawings *drawings = &drawn->drawings;
    uint32_t copy = drawings_first_copy(drawings, drawn->models.items[0].faces);
    for (size_t i = 0; i < drawings->skybox_originals.count; i++, copy++) {
        uint32_t original = drawings->skybox_originals.items[i];
        const Drawing *from = &drawings->of_face[original];
        Drawing *to = &drawings->of_face[copy];
        memcpy(drawn->faces.items[copy].styles, drawn->faces.items[original].styles, MOST_STYLES);
        memcpy(to->vertex_styles, from->vertex_styles, sizeof to->vertex_styles);
        memcpy(to->pages, from->pages, sizeof to->pages);
        for (uint32_t k = 0; k < to->vertices.count; k++) {
            DrawVertex *vertex = &drawings->vertices.items[to->vertices.first + k],
                       lit = drawing_vertices(drawings, from)[k];
            lit.position = vertex->position;
            lit.normal = vertex->normal;
            *vertex = lit;
        }
    }
}

static bool check_combinations(Arena *arena, const Level *drawn, Error *err)
{
    IndexTable seen = {arena};
    for (size_t i = 0; i < drawn->faces.count; i++) {
        const Drawing *drawing = &drawn->drawings.of_face[i];
        uint64_t key =
            index_key(bytes_hash((Bytes){drawing->vertex_styles, MOST_STYLES}),
                      bytes_hash((Bytes){(const uint8_t *)drawing->pages, sizeof drawing->pages}));
        if (!index_table_get(&seen, key, &(uint32_t){0}))
            index_table_add(&seen, key, 0);
    }
    return seen.count <= MOST_STYLE_COMBINATIONS
           || error_set(
               err, ERROR_LIMIT, "format_limit",
               "the surfaces have %zu combinations of light styles and lightmap pages, and "
               "Warfork loads at most %d; use fewer styles, or let fewer of them overlap",
               seen.count, MOST_STYLE_COMBINATIONS);
}

/* Any surface that gains a layer moves the others, so the pages are packed anew each time, into a
 * copy of the drawings. */
bool quake3_pages_store(Arena *arena, const Quake3Level *level, const Rect *rects,
                        bool has_directions, LevelFile *file, Error *err)
{
    Packer packer = {arena,
                     level,
                     level->drawn,
                     arena_copy(arena, rects, level->charts.count, sizeof *rects),
                     ibsp_page_side(file->format),
                     1 + has_directions,
                     .corners = arena_zeroed(arena, level->charts.count, sizeof *packer.corners)};
    Drawings *drawings = &packer.drawn.drawings;
    size_t surfaces = packer.drawn.faces.count;
    drawings->of_face = arena_copy(arena, drawings->of_face, surfaces, sizeof(Drawing));
    drawings->vertices.items =
        arena_copy(arena, drawings->vertices.items, drawings->vertices.count, sizeof(DrawVertex));
    place_surfaces(&packer);
    size_t page_count = (packer.skylines.count + !packer.skylines.count) * packer.pages_per_layer;
    /* Given a single page, Quake 3's renderer reads a second. */
    page_count += page_count == 1 && file->format == FORMAT_IBSP;
    size_t size = page_count * ibsp_record_size(file->format, IBSP_LIGHTMAPS);
    uint8_t *pages = NEW(arena, uint8_t, size);
    for (uint32_t i = 0; i < surfaces; i++) {
        Range charts = level->of_surface[i].charts;
        for (uint32_t k = charts.first; k < charts.first + charts.count; k++)
            copy_texels(&packer, &drawings->of_face[i], k, pages);
        point_vertices(&packer, i);
    }
    light_skybox(&packer.drawn);
    drawings->pages = (Bytes){pages, size};
    ibsp_store_drawings(arena, file, &packer.drawn);
    return ibsp_layer_count(file->format) == 1 || check_combinations(arena, &packer.drawn, err);
}
