/* Quake 3's and Qfusion's formats: each surface's luxels are a block in a page, and each vertex has
 * a colour. FBSP has four layers of both. */
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/targets/quake3_faces.h"
#include "compilers/radiance/targets/quake3_grid.h"

enum { MOST_PIECES = PATCH_MOST_SIDE / 2 };

typedef struct {
    uint32_t size[2]; /* 0 without a lightmap */
    int layer_count;
    bool is_crowded;
    KeptBytes texels; /* RGB, layer after layer */
} Rect;

typedef struct {
    Quake3Level *level; /* its vertices hold their colours, and their places in luxels */
    Rect *rects;        /* one a surface */
    GridSamples *grid;

    /* Of the running encode. */
    const Selection *selection;
    int most_layers;
} PageWork;

/* One surface's light on its way into the file. */
typedef struct {
    Tracer *tracer;
    const Tessellation *tessellation;
    const Drawing *drawing;
    DrawVertex *vertices;
    uint8_t *styles;
    Rect *rect;
    LayerList *layers;                         /* of each of its faces */
    uint32_t piece_starts[2][MOST_PIECES + 1]; /* of a patch, in luxels */
} SurfaceEncoder;

static Vec3 filtered(const LuxelGrid *grid, const Vec3f *colours, Vec3 point)
{
    double column = clamp(projection_at(grid->to_grid[0], point), 0, grid->width - 1);
    double row = clamp(projection_at(grid->to_grid[1], point), 0, grid->height - 1);
    uint32_t x = (uint32_t)smaller(column, grid->width - 2),
             y = (uint32_t)smaller(row, grid->height - 2);
    const Vec3f *upper = colours + (size_t)y * grid->width + x, *lower = upper + grid->width;
    return vec3_mix(vec3_mix(to_vec3(upper[0]), to_vec3(upper[1]), column - x),
                    vec3_mix(to_vec3(lower[0]), to_vec3(lower[1]), column - x), row - y);
}

static void store_light(const SurfaceEncoder *encoder, SurfacePoint at, int layer, uint8_t out[3])
{
    const Bake *bake = encoder->tracer->bake;
    LayerList layers = encoder->layers[at.face - encoder->tessellation->faces.first];
    Vec3 light = {0};
    for (size_t i = 0; i < layers.count; i++)
        if (layers.items[i].style == encoder->styles[layer])
            light = filtered(&bake->lightmaps[at.face].grid, layers.items[i].colours, at.point);
    quake3_bytes(&bake->settings, light, out);
}

/* Style 0, and then those that show, each face's brightest first. */
static void gather_layers(SurfaceEncoder *encoder, int most)
{
    Arena *scratch = encoder->tracer->scratch;
    Range faces = encoder->tessellation->faces;
    Rect *rect = encoder->rect;
    encoder->layers = NEW(scratch, LayerList, faces.count);
    rect->layer_count = 1;
    rect->is_crowded = false;
    for (uint32_t i = 0; i < faces.count; i++) {
        LayerList *layers = &encoder->layers[i];
        *layers = face_light(scratch, encoder->tracer->bake, faces.first + i);
        if (layers->count > 1)
            layers_keep_brightest(encoder->tracer->bake, faces.first + i, layers, NO_STYLE);
        for (size_t k = 0; k < layers->count; k++) {
            if (memchr(encoder->styles, layers->items[k].style, (size_t)rect->layer_count))
                continue;
            rect->is_crowded |= rect->layer_count == most;
            if (rect->layer_count < most)
                encoder->styles[rect->layer_count++] = layers->items[k].style;
        }
    }
}

/* Each piece gets whole luxels, by the longest line of control points through it. */
static uint32_t measure_patch(SurfaceEncoder *encoder, int way, uint32_t page_side)
{
    const uint32_t *size = encoder->drawing->patch_size;
    size_t along = way ? size[0] : 1, across = way ? 1 : size[0];
    uint32_t pieces = size[way] / 2, *starts = encoder->piece_starts[way];
    double lengths[MOST_PIECES] = {0}, total = 0;
    for (size_t piece = 0; piece < pieces; total += lengths[piece++]) {
        for (size_t line = 0; line < size[!way]; line++) {
            const DrawVertex *first = encoder->vertices + 2 * piece * along + line * across;
            lengths[piece] =
                larger(lengths[piece],
                       vec3_distance(first->position, first[along].position)
                           + vec3_distance(first[along].position, first[2 * along].position));
        }
    }
    double step = larger(encoder->tessellation->luxel_size, total / (page_side - 1 - 2 * pieces));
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

static const LuxelGrid *planar_grid(const SurfaceEncoder *encoder)
{
    return &encoder->tracer->bake->lightmaps[encoder->tessellation->faces.first].grid;
}

static SurfacePoint point_of_luxel(const SurfaceEncoder *encoder, uint32_t column, uint32_t row)
{
    if (encoder->drawing->kind == DRAWING_PATCH)
        return quake3_patch_point(encoder->tessellation,
                                  place_of_luxel(encoder->piece_starts[0], column),
                                  place_of_luxel(encoder->piece_starts[1], row));
    return (SurfacePoint){encoder->tessellation->faces.first,
                          luxel_grid_point(planar_grid(encoder), column, row)};
}

/* Also leaves in the vertex's first `light_uv` where it lies among the rectangle's luxels. */
static SurfacePoint point_of_vertex(const SurfaceEncoder *encoder, uint32_t index)
{
    DrawVertex *vertex = &encoder->vertices[index];
    if (encoder->drawing->kind != DRAWING_PATCH) {
        Vec3 point = vec3_add(vertex->position, encoder->tessellation->shift);
        for (int row = 0; row < 2; row++)
            vertex->light_uv[0][row] =
                (float)projection_at(planar_grid(encoder)->to_grid[row], point);
        return (SurfacePoint){encoder->tessellation->faces.first, point};
    }
    uint32_t width = encoder->drawing->patch_size[0], control[2] = {index % width, index / width};
    for (int way = 0; way < 2; way++) {
        const uint32_t *starts = encoder->piece_starts[way];
        uint32_t ends = starts[control[way] / 2] + starts[(control[way] + 1) / 2];
        vertex->light_uv[0][way] = (float)ends / 2;
    }
    return quake3_patch_point(encoder->tessellation, control[0] / 2.0, control[1] / 2.0);
}

static void encode_rect(const SurfaceEncoder *encoder)
{
    Rect *rect = encoder->rect;
    size_t count = (size_t)rect->size[0] * rect->size[1];
    uint8_t *texels = kept_bytes_resize(encoder->tracer->kept, &rect->texels,
                                        count * (size_t)rect->layer_count * 3);
    for (uint32_t i = 0; i < count; i++) {
        SurfacePoint at = point_of_luxel(encoder, i % rect->size[0], i / rect->size[0]);
        for (int layer = 0; layer < rect->layer_count; layer++)
            store_light(encoder, at, layer, texels + 3 * ((size_t)layer * count + i));
    }
}

static void encode_vertices(const SurfaceEncoder *encoder)
{
    const Drawing *drawing = encoder->drawing;
    uint32_t count = drawing->kind == DRAWING_PATCH
                         ? drawing->patch_size[0] * drawing->patch_size[1]
                         : drawing->vertices.count;
    for (uint32_t i = 0; i < count; i++) {
        SurfacePoint at = point_of_vertex(encoder, i);
        memset(encoder->vertices[i].colours, 0, sizeof encoder->vertices[i].colours);
        for (int layer = 0; layer < encoder->rect->layer_count; layer++) {
            store_light(encoder, at, layer, encoder->vertices[i].colours[layer]);
            encoder->vertices[i].colours[layer][3] = 255;
        }
    }
}

static void encode_surface(void *context, size_t index, Tracer *tracer)
{
    const PageWork *work = context;
    Level *drawn = &work->level->drawn;
    Face *face = &drawn->faces.items[index];
    Drawing *drawing = &drawn->drawings.of_face[index];
    SurfaceEncoder encoder = {
        tracer,       &work->level->of_surface[index],
        drawing,      drawn->drawings.vertices.items + drawing->vertices.first,
        face->styles, &work->rects[index]};
    if (!selection_has_any(work->selection, encoder.tessellation->faces)
        || !tracer->bake->lightmaps[encoder.tessellation->faces.first].tiles.count)
        return;
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        face->styles[layer] = layer ? NO_STYLE : 0;
        drawing->pages[layer] = PAGE_BY_VERTEX;
    }
    gather_layers(&encoder, work->most_layers);
    memcpy(drawing->vertex_styles, face->styles, MOST_STYLES);
    uint32_t size[2] = {planar_grid(&encoder)->width, planar_grid(&encoder)->height};
    for (int way = 0; way < 2 && drawing->kind == DRAWING_PATCH; way++)
        size[way] = measure_patch(&encoder, way, drawn->drawings.page_side);
    encode_vertices(&encoder);
    if (drawn->materials.items[face->mapping].shader_flags
        & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT))
        return;
    memcpy(encoder.rect->size, size, sizeof size);
    encode_rect(&encoder);
}

/* Where the next rectangle goes. Rectangles come tallest first, and stand on shelves. */
typedef struct {
    uint32_t page, x, y, height;
} Shelf;

static void place_rect(Shelf *shelf, uint32_t side, const Rect *rect, Drawing *drawing)
{
    memcpy(drawing->page_size, rect->size, sizeof rect->size);
    for (int layer = 0; layer < rect->layer_count; layer++) {
        if (shelf->x + rect->size[0] > side || !shelf->height)
            *shelf = (Shelf){shelf->page, 0, shelf->y + shelf->height, rect->size[1]};
        if (shelf->y + shelf->height > side)
            *shelf = (Shelf){shelf->page + 1, 0, 0, rect->size[1]};
        drawing->pages[layer] = (int32_t)shelf->page;
        drawing->page_corners[layer][0] = shelf->x;
        drawing->page_corners[layer][1] = shelf->y;
        shelf->x += rect->size[0];
    }
}

static uint32_t place_rects(Arena *arena, Level *drawn, const Rect *rects)
{
    uint32_t side = drawn->drawings.page_side;
    IndexList *of_height = NEW(arena, IndexList, side + 1);
    for (uint32_t i = 0; i < drawn->faces.count; i++)
        LIST_PUSH(arena, &of_height[rects[i].size[1]], i);
    Shelf shelf = {0};
    for (uint32_t height = side; height; height--) {
        for (size_t i = 0; i < of_height[height].count; i++) {
            uint32_t surface = of_height[height].items[i];
            place_rect(&shelf, side, &rects[surface], &drawn->drawings.of_face[surface]);
        }
    }
    return shelf.page + 1;
}

static void copy_rect(Drawings *drawings, const Drawing *drawing, const Rect *rect, uint8_t *pages)
{
    size_t side = drawings->page_side, row_bytes = 3 * (size_t)rect->size[0];
    const uint8_t *from = rect->texels.data;
    /* The first layer's coordinates are still in luxels, and all others come from them. */
    for (int layer = rect->layer_count; layer--;) {
        const uint32_t *corner = drawing->page_corners[layer];
        for (size_t row = 0; row < rect->size[1]; row++)
            memcpy(pages
                       + 3
                             * (((size_t)drawing->pages[layer] * side + corner[1] + row) * side
                                + corner[0]),
                   from + ((size_t)layer * rect->size[1] + row) * row_bytes, row_bytes);
        DrawVertex *vertices = drawings->vertices.items + drawing->vertices.first;
        for (uint32_t i = 0; i < drawing->vertices.count; i++)
            for (int way = 0; way < 2; way++)
                vertices[i].light_uv[layer][way] =
                    (float)((corner[way] + 0.5
                             + clamp(vertices[i].light_uv[0][way], 0, rect->size[way] - 1))
                            / (double)side);
    }
}

static void warn_of_crowded_surfaces(const Bake *bake, const Level *drawn, const Rect *rects)
{
    size_t count = 0;
    Vec3 first = {0};
    for (size_t i = 0; i < drawn->faces.count; i++)
        if (rects[i].is_crowded && !count++)
            first = drawing_vertices(&drawn->drawings, &drawn->drawings.of_face[i])->position;
    if (count)
        job_warn(bake->job, "crowded_styles", first.at,
                 "Give the lights there fewer styles, or a shorter reach.",
                 "more than %d light styles reach %zu surface%s, and the faintest are left out",
                 MOST_STYLES, count, count == 1 ? "" : "s");
}

static void *open_pages(const Bake *bake, void *source)
{
    Arena *arena = bake->job->arena;
    PageWork *work = NEW(arena, PageWork, 1);
    work->level = source;
    const Level *drawn = &work->level->drawn;
    work->rects = NEW(arena, Rect, drawn->faces.count);
    work->grid = quake3_grid_open(bake, drawn->models.items[0].bounds);
    return work;
}

/* Any surface that gains a layer moves the others, so the pages are packed anew each time, into a
 * copy of the drawings. */
static void store_pages(Arena *arena, Level drawn, const Rect *rects, LevelFile *file)
{
    Drawings *drawings = &drawn.drawings;
    drawings->of_face = arena_copy(arena, drawings->of_face, drawn.faces.count, sizeof(Drawing));
    drawings->vertices.items =
        arena_copy(arena, drawings->vertices.items, drawings->vertices.count, sizeof(DrawVertex));
    size_t page_count = place_rects(arena, &drawn, rects);
    /* Given a single page, Quake 3's renderer reads a second. */
    page_count += page_count == 1 && file->format == FORMAT_IBSP;
    size_t size = page_count * ibsp_record_size(file->format, IBSP_LIGHTMAPS);
    uint8_t *pages = NEW(arena, uint8_t, size);
    for (size_t i = 0; i < drawn.faces.count; i++)
        if (rects[i].texels.size)
            copy_rect(drawings, &drawings->of_face[i], &rects[i], pages);
    drawings->pages = (Bytes){pages, size};
    ibsp_store_drawings(arena, file, &drawn);
}

static bool encode(Bake *bake, void *state, Encoding *encoding, Error *err)
{
    (void)err;
    PageWork *work = state;
    const Level *drawn = &work->level->drawn;
    work->selection = encoding->selection;
    work->most_layers = ibsp_layer_count(encoding->file.format);
    if (!bake_each(bake, drawn->faces.count, encode_surface, work))
        return false;
    warn_of_crowded_surfaces(bake, drawn, work->rects);
    store_pages(encoding->arena, *drawn, work->rects, &encoding->file);
    return quake3_grid_encode(bake, work->grid, encoding);
}

const LightTarget QUAKE3_LIGHT_TARGET = {
    .luxels = {luxel_grid_on_lattice},
    .read = quake3_faces_read,
    .open = open_pages,
    .encode = encode,
};

const LightTarget QFUSION_LIGHT_TARGET = {
    .storage = {.has_layers = true},
    .luxels = {luxel_grid_on_lattice},
    .read = quake3_faces_read,
    .open = open_pages,
    .encode = encode,
};
