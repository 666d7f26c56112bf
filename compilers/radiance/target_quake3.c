/* Quake 3's and Qfusion's formats: each surface's luxels are a block in a page, and each vertex has
 * a colour. FBSP has four layers of both. */
#include "compilers/formats/ibsp.h"
#include "compilers/model/shader_flags.h"
#include "compilers/radiance/face_light.h"
#include "compilers/radiance/quake3_faces.h"
#include "compilers/radiance/quake3_grid.h"

enum { MOST_PIECES = PATCH_MOST_SIDE / 2 };

typedef struct {
    uint32_t size[2]; /* 0 without a lightmap */
    int layer_count;
    bool is_crowded;
    uint8_t *texels; /* RGB, layer after layer */
} Sheet;

typedef struct {
    Quake3Level *level;
    int most_layers;
    Sheet *sheets; /* one a surface */
} PageWork;

/* One surface's light on its way into the file. */
typedef struct {
    Tracer *tracer;
    const Unfolding *unfolding;
    const Drawing *drawing;
    DrawVertex *vertices;
    uint8_t *styles;
    Sheet *sheet;
    LayerList *layers;                         /* of each of its faces */
    uint32_t piece_starts[2][MOST_PIECES + 1]; /* of a patch, in luxels */
} Painter;

static Vec3 filtered(const LuxelGrid *grid, const Packed *colours, Vec3 point)
{
    double column = clamp(projection_at(grid->to_grid[0], point), 0, grid->width - 1);
    double row = clamp(projection_at(grid->to_grid[1], point), 0, grid->height - 1);
    uint32_t x = (uint32_t)smaller(column, grid->width - 2),
             y = (uint32_t)smaller(row, grid->height - 2);
    const Packed *upper = colours + (size_t)y * grid->width + x, *lower = upper + grid->width;
    return vec3_mix(vec3_mix(unpacked(upper[0]), unpacked(upper[1]), column - x),
                    vec3_mix(unpacked(lower[0]), unpacked(lower[1]), column - x), row - y);
}

static void store_light(const Painter *painter, Spot spot, int layer, uint8_t out[3])
{
    const Bake *bake = painter->tracer->bake;
    LayerList layers = painter->layers[spot.face - painter->unfolding->faces.first];
    Vec3 light = {0};
    for (size_t i = 0; i < layers.count; i++)
        if (layers.items[i].style == painter->styles[layer])
            light = filtered(&bake->lightmaps[spot.face].grid, layers.items[i].colours, spot.point);
    quake3_bytes(&bake->settings, light, out);
}

/* Style 0, and then those that show, each face's brightest first. */
static void gather_layers(Painter *painter, int most)
{
    Arena *scratch = painter->tracer->scratch;
    Range faces = painter->unfolding->faces;
    Sheet *sheet = painter->sheet;
    painter->layers = NEW(scratch, LayerList, faces.count);
    sheet->layer_count = 1;
    for (uint32_t i = 0; i < faces.count; i++) {
        LayerList *layers = &painter->layers[i];
        *layers = face_light(scratch, painter->tracer->bake, faces.first + i);
        if (layers->count > 1)
            layers_keep_brightest(painter->tracer->bake, faces.first + i, layers, NO_STYLE);
        for (size_t k = 0; k < layers->count; k++) {
            if (memchr(painter->styles, layers->items[k].style, (size_t)sheet->layer_count))
                continue;
            sheet->is_crowded |= sheet->layer_count == most;
            if (sheet->layer_count < most)
                painter->styles[sheet->layer_count++] = layers->items[k].style;
        }
    }
}

/* Each piece gets whole luxels, by the longest line of control points through it. */
static uint32_t measure_patch(Painter *painter, int way, uint32_t page_side)
{
    const uint32_t *size = painter->drawing->patch_size;
    size_t along = way ? size[0] : 1, across = way ? 1 : size[0];
    uint32_t pieces = size[way] / 2, *starts = painter->piece_starts[way];
    double lengths[MOST_PIECES] = {0}, total = 0;
    for (size_t piece = 0; piece < pieces; total += lengths[piece++]) {
        for (size_t line = 0; line < size[!way]; line++) {
            const DrawVertex *first = painter->vertices + 2 * piece * along + line * across;
            lengths[piece] =
                larger(lengths[piece],
                       vec3_distance(first->position, first[along].position)
                           + vec3_distance(first[along].position, first[2 * along].position));
        }
    }
    double step = larger(painter->unfolding->luxel_size, total / (page_side - 1 - 2 * pieces));
    for (uint32_t piece = 0; piece < pieces; piece++)
        starts[piece + 1] = starts[piece] + (uint32_t)larger(ceil(lengths[piece] / step), 2);
    return starts[pieces] + 1;
}

static double place_of_luxel(const uint32_t *starts, uint32_t luxel)
{
    uint32_t piece = 0;
    while (starts[piece + 1] < luxel)
        piece++;
    return piece + (double)(luxel - starts[piece]) / (starts[piece + 1] - starts[piece]);
}

static const LuxelGrid *planar_grid(const Painter *painter)
{
    return &painter->tracer->bake->lightmaps[painter->unfolding->faces.first].grid;
}

static Spot spot_of_luxel(const Painter *painter, uint32_t column, uint32_t row)
{
    if (painter->drawing->kind == DRAWING_PATCH)
        return quake3_patch_spot(painter->unfolding,
                                 place_of_luxel(painter->piece_starts[0], column),
                                 place_of_luxel(painter->piece_starts[1], row));
    return (Spot){painter->unfolding->faces.first,
                  luxel_grid_point(planar_grid(painter), column, row)};
}

/* Also leaves in the vertex's first `light_uv` where it lies among the sheet's luxels. */
static Spot spot_of_vertex(const Painter *painter, uint32_t index)
{
    DrawVertex *vertex = &painter->vertices[index];
    if (painter->drawing->kind != DRAWING_PATCH) {
        Vec3 point = vec3_add(vertex->position, painter->unfolding->shift);
        for (int row = 0; row < 2; row++)
            vertex->light_uv[0][row] =
                (float)projection_at(planar_grid(painter)->to_grid[row], point);
        return (Spot){painter->unfolding->faces.first, point};
    }
    uint32_t width = painter->drawing->patch_size[0], control[2] = {index % width, index / width};
    for (int way = 0; way < 2; way++) {
        const uint32_t *starts = painter->piece_starts[way];
        uint32_t ends = starts[control[way] / 2] + starts[(control[way] + 1) / 2];
        vertex->light_uv[0][way] = (float)ends / 2;
    }
    return quake3_patch_spot(painter->unfolding, control[0] / 2.0, control[1] / 2.0);
}

static void paint_sheet(const Painter *painter)
{
    Sheet *sheet = painter->sheet;
    size_t count = (size_t)sheet->size[0] * sheet->size[1];
    sheet->texels = arena_take(painter->tracer->results, count * (size_t)sheet->layer_count, 3);
    for (uint32_t i = 0; i < count; i++) {
        Spot spot = spot_of_luxel(painter, i % sheet->size[0], i / sheet->size[0]);
        for (int layer = 0; layer < sheet->layer_count; layer++)
            store_light(painter, spot, layer, sheet->texels + 3 * ((size_t)layer * count + i));
    }
}

static void paint_vertices(const Painter *painter)
{
    const Drawing *drawing = painter->drawing;
    uint32_t count = drawing->kind == DRAWING_PATCH
                         ? drawing->patch_size[0] * drawing->patch_size[1]
                         : drawing->vertices.count;
    for (uint32_t i = 0; i < count; i++) {
        Spot spot = spot_of_vertex(painter, i);
        memset(painter->vertices[i].colours, 0, sizeof painter->vertices[i].colours);
        for (int layer = 0; layer < painter->sheet->layer_count; layer++) {
            store_light(painter, spot, layer, painter->vertices[i].colours[layer]);
            painter->vertices[i].colours[layer][3] = 255;
        }
    }
}

static void paint_surface(void *context, size_t index, Tracer *tracer)
{
    const PageWork *work = context;
    Level *drawn = &work->level->drawn;
    Face *face = &drawn->faces.items[index];
    Drawing *drawing = &drawn->drawings.of_face[index];
    Painter painter = {tracer,       &work->level->of_surface[index],
                       drawing,      drawn->drawings.vertices.items + drawing->vertices.first,
                       face->styles, &work->sheets[index]};
    if (!painter.unfolding->faces.count
        || !tracer->bake->lightmaps[painter.unfolding->faces.first].tiles.count)
        return;
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        face->styles[layer] = layer ? NO_STYLE : 0;
        drawing->pages[layer] = PAGE_BY_VERTEX;
    }
    gather_layers(&painter, work->most_layers);
    memcpy(drawing->vertex_styles, face->styles, MOST_STYLES);
    uint32_t size[2] = {planar_grid(&painter)->width, planar_grid(&painter)->height};
    for (int way = 0; way < 2 && drawing->kind == DRAWING_PATCH; way++)
        size[way] = measure_patch(&painter, way, drawn->drawings.page_side);
    paint_vertices(&painter);
    if (drawn->materials.items[face->mapping].shader_flags
        & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT))
        return;
    memcpy(painter.sheet->size, size, sizeof size);
    paint_sheet(&painter);
}

/* Where the next sheet goes. Sheets come tallest first, and stand on shelves. */
typedef struct {
    uint32_t page, x, y, height;
} Shelf;

static void place_sheet(Shelf *shelf, uint32_t side, const Sheet *sheet, Drawing *drawing)
{
    memcpy(drawing->page_size, sheet->size, sizeof sheet->size);
    for (int layer = 0; layer < sheet->layer_count; layer++) {
        if (shelf->x + sheet->size[0] > side || !shelf->height)
            *shelf = (Shelf){shelf->page, 0, shelf->y + shelf->height, sheet->size[1]};
        if (shelf->y + shelf->height > side)
            *shelf = (Shelf){shelf->page + 1, 0, 0, sheet->size[1]};
        drawing->pages[layer] = (int32_t)shelf->page;
        drawing->page_corners[layer][0] = shelf->x;
        drawing->page_corners[layer][1] = shelf->y;
        shelf->x += sheet->size[0];
    }
}

static uint32_t place_sheets(Arena *arena, Level *drawn, const Sheet *sheets)
{
    uint32_t side = drawn->drawings.page_side;
    IndexList *of_height = NEW(arena, IndexList, side + 1);
    for (uint32_t i = 0; i < drawn->faces.count; i++)
        LIST_PUSH(arena, &of_height[sheets[i].size[1]], i);
    Shelf shelf = {0};
    for (uint32_t height = side; height; height--) {
        for (size_t i = 0; i < of_height[height].count; i++) {
            uint32_t surface = of_height[height].items[i];
            place_sheet(&shelf, side, &sheets[surface], &drawn->drawings.of_face[surface]);
        }
    }
    return shelf.page + 1;
}

static void copy_sheet(Drawings *drawings, const Drawing *drawing, const Sheet *sheet,
                       uint8_t *pages)
{
    size_t side = drawings->page_side, row_bytes = 3 * (size_t)sheet->size[0];
    const uint8_t *from = sheet->texels;
    /* The first layer's coordinates are still in luxels, and all others come from them. */
    for (int layer = sheet->layer_count; layer--;) {
        const uint32_t *corner = drawing->page_corners[layer];
        for (size_t row = 0; row < sheet->size[1]; row++)
            memcpy(pages
                       + 3
                             * (((size_t)drawing->pages[layer] * side + corner[1] + row) * side
                                + corner[0]),
                   from + ((size_t)layer * sheet->size[1] + row) * row_bytes, row_bytes);
        DrawVertex *vertices = drawings->vertices.items + drawing->vertices.first;
        for (uint32_t i = 0; i < drawing->vertices.count; i++)
            for (int way = 0; way < 2; way++)
                vertices[i].light_uv[layer][way] =
                    (float)((corner[way] + 0.5
                             + clamp(vertices[i].light_uv[0][way], 0, sheet->size[way] - 1))
                            / (double)side);
    }
}

static void warn_of_crowded_surfaces(const Bake *bake, const Level *drawn, const Sheet *sheets)
{
    size_t count = 0;
    Vec3 first = {0};
    for (size_t i = 0; i < drawn->faces.count; i++)
        if (sheets[i].is_crowded && !count++)
            first = drawing_vertices(&drawn->drawings, &drawn->drawings.of_face[i])->position;
    if (count)
        job_warn(bake->job, "crowded_styles", first.at,
                 "Give the lights there fewer styles, or a shorter reach.",
                 "more than %d light styles reach %zu surface%s, and the faintest are left out",
                 MOST_STYLES, count, count == 1 ? "" : "s");
}

static bool encode(Bake *bake, Encoding *encoding, Error *err)
{
    (void)err;
    Arena *arena = bake->job->arena;
    LevelFile *file = &encoding->file;
    Level *drawn = &encoding->quake3->drawn;
    PageWork work = {encoding->quake3, ibsp_layer_count(file->format),
                     NEW(arena, Sheet, drawn->faces.count)};
    bake_each(bake, drawn->faces.count, paint_surface, &work);
    warn_of_crowded_surfaces(bake, drawn, work.sheets);

    size_t page_count = place_sheets(arena, drawn, work.sheets);
    /* Given a single page, Quake 3's renderer reads a second. */
    page_count += page_count == 1 && file->format == FORMAT_IBSP;
    size_t size = page_count * ibsp_record_size(file->format, IBSP_LIGHTMAPS);
    uint8_t *pages = NEW(arena, uint8_t, size);
    for (size_t i = 0; i < drawn->faces.count; i++)
        if (work.sheets[i].texels)
            copy_sheet(&drawn->drawings, &drawn->drawings.of_face[i], &work.sheets[i], pages);
    drawn->drawings.pages = (Bytes){pages, size};
    ibsp_store_drawings(arena, file, drawn);
    quake3_grid_encode(bake, drawn->models.items[0].bounds, file);
    return true;
}

const LightTarget QUAKE3_LIGHT_TARGET = {
    .read = quake3_faces_read, .grid_of = luxel_grid_on_lattice, .encode = encode};
const LightTarget QFUSION_LIGHT_TARGET = {.has_layers = true,
                                          .read = quake3_faces_read,
                                          .grid_of = luxel_grid_on_lattice,
                                          .encode = encode};
