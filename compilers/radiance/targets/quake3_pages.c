#include "compilers/radiance/targets/quake3_pages.h"

#include "base/index_table.h"
#include "compilers/core/geometry/sort.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/radiance/targets/page_space.h"

enum { MOST_STYLE_COMBINATIONS = 128 };

/* In texels. The engine's filter gives less than this much no weight that shows. */
static const double FILTER_SLACK = 1e-3;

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

typedef struct {
    PageSpace space;
    /* Searches fail slowly. For each height of a surface's tallest chart: the area below which
     * another is worth it; 0 if none has failed. */
    uint32_t *hopeful_area;
} Page;

/* How a chart lies in the pages. */
typedef struct {
    Silhouette shape;
    bool is_transposed; /* so that it is no taller than wide */
    PageCorner corners[MOST_STYLES];
} Placement;

typedef struct {
    Arena *arena;
    const Quake3Level *level;
    Level drawn; /* with surfaces and vertices of its own */
    Rect *rects;
    uint32_t side, pages_per_layer;
    LIST(Page) pages;
    Placement *placements; /* of each chart */
} Packer;

/* Where the vertex lies from the centre of its chart's first texel, along the page's axes. */
static void find_texel(const Packer *packer, uint32_t chart, const DrawVertex *vertex,
                       double out[2])
{
    for (int way = 0; way < 2; way++) {
        double share =
            vertex->light_uv[0][way] / (packer->level->charts.items[chart].size[way] - 1.0);
        out[way ^ packer->placements[chart].is_transposed] =
            clamp(share, 0, 1) * (packer->rects[chart].size[way] - 1);
    }
}

/* Widens the rows to hold each texel that is filtered into a point of the line. */
static void cover_line(Silhouette *shape, const double from[2], const double to[2])
{
    double low = smaller(from[1], to[1]), high = larger(from[1], to[1]);
    double slope = high - low > FILTER_SLACK ? (to[0] - from[0]) / (to[1] - from[1]) : 0;
    for (uint32_t y = (uint32_t)(low + FILTER_SLACK); y < high + 1 - FILTER_SLACK; y++) {
        double a = from[0] + slope * (larger(low, y - 1.0) - from[1]),
               b = slope != 0 ? from[0] + slope * (smaller(high, y + 1.0) - from[1]) : to[0];
        TexelRun *run = &shape->rows[y];
        double first = floor(larger(smaller(a, b), 0) + FILTER_SLACK),
               end = smaller(ceil(larger(a, b) - FILTER_SLACK) + 1, shape->size[0]);
        *run = (TexelRun){(uint16_t)(run->end ? smaller(run->first, first) : first),
                          (uint16_t)larger(run->end, end)};
    }
}

static void find_silhouettes(Packer *packer, uint32_t surface)
{
    const Tessellation *tessellation = &packer->level->of_surface[surface];
    const Drawings *drawings = &packer->drawn.drawings;
    const Drawing *drawing = &drawings->of_face[surface];
    Placement *placements = packer->placements + tessellation->charts.first;
    for (uint32_t i = 0; i < tessellation->charts.count; i++) {
        const uint32_t *size = packer->rects[tessellation->charts.first + i].size;
        bool turns = size[1] > size[0];
        placements[i] = (Placement){
            {{size[turns], size[!turns]}, .rows = NEW(packer->arena, TexelRun, size[!turns])},
            turns};
        for (uint32_t y = 0; y < size[!turns] && drawing->kind == DRAWING_PATCH; y++)
            placements[i].shape.rows[y].end = (uint16_t)size[turns];
    }
    const uint32_t *indices = drawings->indices.items + drawing->indices.first;
    for (uint32_t i = 0; i < drawing->indices.count / 3 * 3 && drawing->kind != DRAWING_PATCH;
         i++) {
        const DrawVertex *vertices = drawing_vertices(drawings, drawing);
        uint32_t chart = quake3_chart_of_vertex(packer->level, tessellation, indices[i]);
        double from[2], to[2];
        find_texel(packer, chart, &vertices[indices[i]], from);
        find_texel(packer, chart, &vertices[indices[i - i % 3 + (i + 1) % 3]], to);
        cover_line(&packer->placements[chart].shape, from, to);
    }
    for (Placement *own = placements; own < placements + tessellation->charts.count; own++)
        for (uint32_t y = 0; y < own->shape.size[1]; y++)
            own->shape.area += (uint32_t)(own->shape.rows[y].end - own->shape.rows[y].first);
}

/* Of a surface's charts: their area, and the height of the tallest. */
typedef struct {
    uint32_t area, height;
} Bulk;

static Bulk bulk_of(const Packer *packer, Range charts)
{
    Bulk bulk = {0};
    for (uint32_t i = charts.first; i < charts.first + charts.count; i++) {
        const Silhouette *shape = &packer->placements[i].shape;
        bulk = (Bulk){bulk.area + shape->area, (uint32_t)larger(bulk.height, shape->size[1])};
    }
    return bulk;
}

/* All of them or none. `order` lists the charts, largest first. */
static bool place_on_page(Packer *packer, PageSpace *page, const uint64_t *order, uint32_t count,
                          int layer)
{
    uint32_t placed = 0;
    for (; placed < count; placed++) {
        Placement *own = &packer->placements[(uint32_t)order[placed]];
        if (!page_space_find(page, &own->shape, &own->corners[layer]))
            break;
        page_space_mark(page, &own->shape, own->corners[layer], false);
    }
    for (uint32_t i = 0; i < placed && placed < count; i++) {
        const Placement *own = &packer->placements[(uint32_t)order[i]];
        page_space_mark(page, &own->shape, own->corners[layer], true);
    }
    return placed == count;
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
        order[i] =
            (uint64_t)~packer->placements[charts.first + i].shape.area << 32 | (charts.first + i);
    sort_keys(packer->arena, order, charts.count);
    Bulk bulk = bulk_of(packer, charts);
    size_t used = packer->pages.count;
    for (size_t i = 0; i <= used; i++) {
        if (i == used)
            LIST_PUSH(packer->arena, &packer->pages,
                      (Page){page_space_create(packer->arena, packer->side),
                             NEW(packer->arena, uint32_t, packer->side + 1)});
        Page *page = &packer->pages.items[i];
        uint32_t *hopeful = &page->hopeful_area[bulk.height];
        if (bulk.area > page->space.free_area || (*hopeful && bulk.area >= *hopeful))
            continue;
        *out = (int32_t)(i * packer->pages_per_layer);
        if (place_on_page(packer, &page->space, order, charts.count, layer))
            return true;
        *hopeful = bulk.area - bulk.area / 8;
    }
    packer->pages.count = used;
    return false;
}

static void place_surface(Packer *packer, uint32_t surface)
{
    Range charts = packer->level->of_surface[surface].charts;
    Drawing *drawing = &packer->drawn.drawings.of_face[surface];
    const Placement *first = &packer->placements[charts.first];
    for (int layer = 0; layer < style_count(packer, charts); layer++) {
        /* Cleave leaves room, unless keys have made the luxels smaller since. What fits an empty
         * page once does so again, so this happens only to the first layer. */
        while (!place_layer(packer, charts, layer, &drawing->pages[layer])) {
            for (Rect *rect = packer->rects + charts.first;
                 rect < packer->rects + charts.first + charts.count; rect++)
                *rect = resampled(packer->arena, rect,
                                  (uint32_t[]){(rect->size[0] + 1) / 2, (rect->size[1] + 1) / 2});
            find_silhouettes(packer, surface);
        }
        drawing->page_corners[layer][0] = first->corners[layer].x;
        drawing->page_corners[layer][1] = first->corners[layer].y;
    }
    memcpy(drawing->page_size, first->shape.size, sizeof drawing->page_size);
}

/* The large ones go first, and the small ones fill the gaps. */
static void place_surfaces(Packer *packer)
{
    size_t count = 0;
    uint64_t *order = NEW(packer->arena, uint64_t, packer->drawn.faces.count);
    for (uint32_t i = 0; i < packer->drawn.faces.count; i++) {
        Range charts = packer->level->of_surface[i].charts;
        if (!style_count(packer, charts))
            continue;
        find_silhouettes(packer, i);
        order[count++] = (uint64_t)~bulk_of(packer, charts).area << 32 | i;
    }
    sort_keys(packer->arena, order, count);
    for (size_t i = 0; i < count; i++)
        place_surface(packer, (uint32_t)order[i]);
}

static void copy_texels(const Packer *packer, const Drawing *drawing, uint32_t chart,
                        uint8_t *pages)
{
    const Rect *rect = &packer->rects[chart];
    const Placement *own = &packer->placements[chart];
    size_t side = packer->side, steps[] = {1, rect->size[0]};
    for (uint32_t layer = 0; layer < (uint32_t)rect->layer_count; layer++) {
        uint32_t style = layer / packer->pages_per_layer;
        size_t page = (size_t)drawing->pages[style] + layer % packer->pages_per_layer;
        PageCorner corner = own->corners[style];
        const uint8_t *from = rect->texels.data + 3 * area_of(rect) * layer;
        for (size_t y = 0; y < own->shape.size[1]; y++)
            for (size_t x = own->shape.rows[y].first; x < own->shape.rows[y].end; x++)
                memcpy(pages + 3 * ((page * side + corner.y + y) * side + corner.x + x),
                       from + 3 * (x * steps[own->is_transposed] + y * steps[!own->is_transposed]),
                       3);
    }
}

static void point_vertices(const Packer *packer, uint32_t surface)
{
    const Tessellation *tessellation = &packer->level->of_surface[surface];
    const Drawings *drawings = &packer->drawn.drawings;
    Range vertices = drawings->of_face[surface].vertices;
    int styles = style_count(packer, tessellation->charts);
    for (uint32_t i = 0; i < vertices.count && styles; i++) {
        DrawVertex *vertex = &drawings->vertices.items[vertices.first + i];
        uint32_t chart = quake3_chart_of_vertex(packer->level, tessellation, i);
        double texel[2];
        find_texel(packer, chart, vertex, texel);
        for (int layer = 0; layer < styles; layer++) {
            PageCorner corner = packer->placements[chart].corners[layer];
            vertex->light_uv[layer][0] = (float)((corner.x + 0.5 + texel[0]) / packer->side);
            vertex->light_uv[layer][1] = (float)((corner.y + 0.5 + texel[1]) / packer->side);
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
                     .placements = NEW(arena, Placement, level->charts.count)};
    Drawings *drawings = &packer.drawn.drawings;
    size_t surfaces = packer.drawn.faces.count;
    drawings->of_face = arena_copy(arena, drawings->of_face, surfaces, sizeof(Drawing));
    drawings->vertices.items =
        arena_copy(arena, drawings->vertices.items, drawings->vertices.count, sizeof(DrawVertex));
    place_surfaces(&packer);
    size_t page_count = (packer.pages.count + !packer.pages.count) * packer.pages_per_layer;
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
