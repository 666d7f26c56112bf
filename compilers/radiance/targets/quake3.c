/* Quake 3's and Qfusion's formats: the luxels of each chart are a block in a page, and each vertex
 * has a colour. FBSP has four layers of both. */
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/bake/filters.h"
#include "compilers/radiance/targets/quake3_faces.h"
#include "compilers/radiance/targets/quake3_grid.h"
#include "compilers/radiance/targets/quake3_pages.h"

typedef struct {
    Quake3Level *level; /* its vertices hold their colours, and their places in luxels */
    Rect *rects;        /* one a chart */
    bool *is_crowded;   /* one a surface */
    GridSamples *grid;
    Tone tone;
    double vertex_scale;

    /* Of the running encode. */
    const Selection *selection;
    int most_layers;
} PageWork;

/* One surface's light on its way into the file. */
typedef struct {
    Tracer *tracer;
    const PageWork *work;
    const Tessellation *tessellation;
    const Drawing *drawing;
    const ShaderLight *shader;
    DrawVertex *vertices;
    uint8_t *styles;
    int style_count;
    LayerList *layers;        /* of each of its faces */
    const Vec3f **directions; /* likewise; NULL unless they are kept */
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

static void store_light(const SurfaceEncoder *encoder, SurfacePoint at, int layer, double scale,
                        uint8_t out[3])
{
    const Bake *bake = encoder->tracer->bake;
    LayerList layers = encoder->layers[at.face - encoder->tessellation->faces.first];
    Vec3 light = {0};
    for (size_t i = 0; i < layers.count; i++)
        if (layers.items[i].style == encoder->styles[layer])
            light = filtered(&bake->lightmaps[at.face].grid, layers.items[i].colours, at.point);
    quake3_bytes(&encoder->work->tone, light, clamp(scale, 0, 1000), out);
}

static void store_direction(const SurfaceEncoder *encoder, SurfacePoint at, uint8_t out[3])
{
    Vec3 way = vec3_unit(filtered(&encoder->tracer->bake->lightmaps[at.face].grid,
                                  encoder->directions[at.face - encoder->tessellation->faces.first],
                                  at.point));
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (uint8_t)clamp(127.5 * (way.at[axis] + 1), 0, 255);
}

/* The way toward its light, for each luxel. Light without a direction comes along the normal. */
static const Vec3f *directions_of(Arena *scratch, const Bake *bake, uint32_t face)
{
    const Lightmap *lightmap = &bake->lightmaps[face];
    Vec3f *ways = arena_take(scratch, lightmap_size(lightmap), sizeof *ways);
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        ways[i] = to_vec3f(bake->occluders.surfaces.items[face].plane.normal);
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            BatchLane where = lane_of_luxel(bake, tile, lightmap->first + luxel);
            Vec3 of_role[ROLE_COUNT];
            lane_light(where, 0, of_role);
            double even = larger(colour_brightest(bake->lighting.ambient), 1)
                          + colour_brightest(bake->lighting.flood)
                          + colour_brightest(of_role[ROLE_INDIRECT]) / 4;
            ways[luxel] = to_vec3f(vec3_unit(vec3_along(
                of_role[ROLE_DIRECTION], lanes_get(&where.batch->normals, where.lane), even)));
        }
    }
    fill_gaps(scratch, bake, lightmap, NULL, ways);
    return ways;
}

/* Style 0, and then those that show, each face's brightest first. Returns whether some are left
 * out. They end in rising order, so that the level has few combinations of them. */
static bool gather_layers(SurfaceEncoder *encoder, int most)
{
    Arena *scratch = encoder->tracer->scratch;
    Range faces = encoder->tessellation->faces;
    bool is_crowded = false;
    encoder->layers = NEW(scratch, LayerList, faces.count);
    encoder->style_count = 1;
    for (uint32_t i = 0; i < faces.count; i++) {
        LayerList *layers = &encoder->layers[i];
        *layers = face_light(scratch, encoder->tracer->bake, faces.first + i);
        if (layers->count > 1)
            layers_keep_brightest(encoder->tracer->bake, faces.first + i, layers, NO_STYLE);
        for (size_t k = 0; k < layers->count; k++) {
            uint8_t style = layers->items[k].style;
            if (memchr(encoder->styles, style, (size_t)encoder->style_count))
                continue;
            is_crowded |= encoder->style_count == most;
            if (encoder->style_count == most)
                continue;
            int at = encoder->style_count++;
            for (; encoder->styles[at - 1] > style; at--)
                encoder->styles[at] = encoder->styles[at - 1];
            encoder->styles[at] = style;
        }
    }
    return is_crowded;
}

/* How far outside the face the point lies, which is in its plane. */
static double distance_outside(const Surface *face, Vec3 point)
{
    Winding winding = face->winding;
    double most = 0;
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 along = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        Vec3 outward = vec3_unit(vec3_cross(face->plane.normal, along));
        most = larger(most, vec3_dot(outward, vec3_sub(point, winding.points[i])));
    }
    return most;
}

/* Each luxel belongs to the nearest face that has one there. Those of no face are never seen. */
static void find_planar_luxels(const SurfaceEncoder *encoder, uint32_t index, SurfacePoint *points)
{
    const Bake *bake = encoder->tracer->bake;
    const Chart *chart = &encoder->work->level->charts.items[index];
    Range faces = encoder->tessellation->faces;
    size_t count = (size_t)chart->size[0] * chart->size[1];
    bool *is_taken = NEW(encoder->tracer->scratch, bool, count);
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++) {
        if (encoder->work->level->chart_of_face.items[face] != index)
            continue;
        const LuxelGrid *grid = &bake->lightmaps[face].grid;
        const int32_t *mins = bake->level->faces.items[face].lightmap_mins;
        const Surface *surfaces = bake->occluders.surfaces.items;
        for (uint32_t i = 0; i < grid->width * grid->height; i++) {
            uint32_t column = i % grid->width, row = i / grid->width;
            size_t x = column + (uint32_t)(mins[0] - chart->mins[0]),
                   y = row + (uint32_t)(mins[1] - chart->mins[1]), at = y * chart->size[0] + x;
            Vec3 point = luxel_grid_point(grid, column, row);
            if (x >= chart->size[0] || y >= chart->size[1]
                || (is_taken[at]
                    && distance_outside(&surfaces[points[at].face], points[at].point)
                           <= distance_outside(&surfaces[face], point)))
                continue;
            points[at] = (SurfacePoint){face, point};
            is_taken[at] = true;
        }
    }
    for (size_t i = 0; i < count; i++)
        points[i] = is_taken[i] ? points[i] : i ? points[i - 1] : (SurfacePoint){faces.first};
}

static void encode_chart(const SurfaceEncoder *encoder, uint32_t index)
{
    const Chart *chart = &encoder->work->level->charts.items[index];
    Rect *rect = &encoder->work->rects[index];
    size_t count = (size_t)chart->size[0] * chart->size[1];
    SurfacePoint *points = arena_take(encoder->tracer->scratch, count, sizeof *points);
    if (encoder->tessellation->is_projected)
        find_planar_luxels(encoder, index, points);
    const double *per_piece = encoder->tessellation->luxels_per_piece;
    for (uint32_t i = 0; i < count && !encoder->tessellation->is_projected; i++) {
        uint32_t column = i % chart->size[0], row = i / chart->size[0];
        points[i] =
            quake3_patch_point(encoder->tessellation, column / per_piece[0], row / per_piece[1]);
    }
    memcpy(rect->size, chart->size, sizeof rect->size);
    rect->layer_count = encoder->style_count * (encoder->directions ? 2 : 1);
    uint8_t *texel = kept_bytes_resize(encoder->tracer->kept, &rect->texels,
                                       count * (size_t)rect->layer_count * 3);
    for (int layer = 0; layer < encoder->style_count; layer++) {
        for (size_t i = 0; i < count; i++, texel += 3)
            store_light(encoder, points[i], layer, encoder->shader->lightmap_scale, texel);
        for (size_t i = 0; i < count && encoder->directions; i++, texel += 3)
            store_direction(encoder, points[i], texel);
    }
    rect_shrink(encoder->tracer->scratch, rect);
}

/* Also leaves in the vertex's first `light_uv` where it lies among its chart's luxels. */
static SurfacePoint point_of_vertex(const SurfaceEncoder *encoder, uint32_t index)
{
    const Bake *bake = encoder->tracer->bake;
    const Tessellation *tessellation = encoder->tessellation;
    DrawVertex *vertex = &encoder->vertices[index];
    const Quake3Level *level = encoder->work->level;
    bool is_patch = encoder->drawing->kind == DRAWING_PATCH;
    SurfacePoint at = {is_patch ? tessellation->faces.first : tessellation->face_of_vertex[index],
                       vec3_add(vertex->position, tessellation->shift)};
    for (int row = 0; row < 2 && tessellation->charts.count && tessellation->is_projected; row++)
        vertex->light_uv[0][row] =
            (float)(projection_at(bake->lightmaps[at.face].grid.to_grid[row], at.point)
                    + bake->level->faces.items[at.face].lightmap_mins[row]
                    - level->charts.items[level->chart_of_face.items[at.face]].mins[row]);
    if (!is_patch)
        return at;
    uint32_t width = encoder->drawing->patch_size[0], control[2] = {index % width, index / width};
    for (int way = 0; way < 2 && tessellation->charts.count && !tessellation->is_projected; way++)
        vertex->light_uv[0][way] = (float)(control[way] * tessellation->luxels_per_piece[way] / 2);
    return quake3_patch_point(tessellation, control[0] / 2.0, control[1] / 2.0);
}

/* Their alpha is Cleave's. */
static void encode_vertices(const SurfaceEncoder *encoder)
{
    const Drawing *drawing = encoder->drawing;
    uint32_t count = drawing->kind == DRAWING_PATCH
                         ? drawing->patch_size[0] * drawing->patch_size[1]
                         : drawing->vertices.count;
    double scale = encoder->shader->vertex_scale * encoder->work->vertex_scale;
    for (uint32_t i = 0; i < count; i++) {
        SurfacePoint at = point_of_vertex(encoder, i);
        uint8_t(*colours)[4] = encoder->vertices[i].colours;
        memset(colours + 1, 0, (MOST_STYLES - 1) * sizeof *colours);
        for (int layer = encoder->shader->keeps_colours; layer < encoder->style_count; layer++) {
            store_light(encoder, at, layer, scale, colours[layer]);
            colours[layer][3] = colours[0][3];
        }
    }
}

static bool is_lit(const Bake *bake, Range faces)
{
    for (uint32_t i = faces.first; i < faces.first + faces.count; i++)
        if (!bake->lightmaps[i].tiles.count)
            return false;
    return true;
}

static void encode_surface(void *context, size_t index, Tracer *tracer)
{
    const PageWork *work = context;
    Level *drawn = &work->level->drawn;
    Face *face = &drawn->faces.items[index];
    Drawing *drawing = &drawn->drawings.of_face[index];
    const Tessellation *tessellation = &work->level->of_surface[index];
    Range faces = tessellation->faces, charts = tessellation->charts;
    SurfaceEncoder encoder = {tracer,
                              work,
                              tessellation,
                              drawing,
                              &drawn->materials.items[face->mapping].light,
                              drawn->drawings.vertices.items + drawing->vertices.first,
                              face->styles};
    if (!selection_has_any(work->selection, faces) || !is_lit(tracer->bake, faces))
        return;
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        face->styles[layer] = layer ? NO_STYLE : 0;
        drawing->pages[layer] = PAGE_BY_VERTEX;
    }
    work->is_crowded[index] = gather_layers(&encoder, work->most_layers);
    memcpy(drawing->vertex_styles, face->styles, MOST_STYLES);
    if (charts.count && tracer->bake->settings.keeps_directions) {
        encoder.directions = NEW(tracer->scratch, const Vec3f *, faces.count);
        for (uint32_t i = 0; i < faces.count; i++)
            encoder.directions[i] = directions_of(tracer->scratch, tracer->bake, faces.first + i);
    }
    encode_vertices(&encoder);
    for (uint32_t i = charts.first; i < charts.first + charts.count; i++)
        encode_chart(&encoder, i);
}

static void warn_of_crowded_surfaces(const Bake *bake, const Level *drawn, const bool *is_crowded)
{
    size_t count = 0;
    Vec3 first = {0};
    for (size_t i = 0; i < drawn->faces.count; i++)
        if (is_crowded[i] && !count++)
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
    work->rects = NEW(arena, Rect, work->level->charts.count);
    work->is_crowded = NEW(arena, bool, drawn->faces.count);
    work->tone = quake3_tone(&bake->settings);
    work->vertex_scale = key_number_or(bake->settings.world, KEY_VERTEX_SCALE, 1);
    work->grid = quake3_grid_open(bake, drawn->models.items[0].bounds);
    return work;
}

static bool encode(Bake *bake, void *state, Encoding *encoding, Error *err)
{
    PageWork *work = state;
    const Level *drawn = &work->level->drawn;
    work->selection = encoding->selection;
    work->most_layers = ibsp_layer_count(encoding->file.format);
    if (!bake_each(bake, drawn->faces.count, encode_surface, work))
        return false;
    warn_of_crowded_surfaces(bake, drawn, work->is_crowded);
    return quake3_pages_store(encoding->arena, work->level, work->rects,
                              bake->settings.keeps_directions, &encoding->file, err)
           && quake3_grid_encode(bake, work->grid, encoding);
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
