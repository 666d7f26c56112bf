#include "compilers/tools/preview/view.h"

#include <stdlib.h>

/* Some rows of a picture, while they are drawn. */

enum { SAMPLES = 4, BAND_ROWS = 8 };

/* Within a pixel: a turned grid, so that no two share a row or a column. */
static const double SAMPLE_X[SAMPLES] = {0.375, 0.875, 0.125, 0.625},
                    SAMPLE_Y[SAMPLES] = {0.125, 0.375, 0.625, 0.875};

/* Each array holds a run of `width` for each sample of each row. */
typedef struct {
    const View *view;
    int32_t top, bottom, width;
    float *nearness;
    const Triangle **nearest; /* or NULL */
    Colour *colours;
} Band;

static inline size_t band_index(const Band *band, int32_t row, int sample, int32_t column)
{
    return ((size_t)(row - band->top) * SAMPLES + (size_t)sample) * (size_t)band->width
           + (size_t)column;
}

static const Colour PATH_COLOUR = {1, 0.02F, 0.01F, 1};
static const float HIDDEN_STRENGTH = 0.45F;

/* Half its width as a share of the picture's, and how close to the eye it is cut off. */
static const double HALF_WIDTH = 1 / 560.0, NEAREST = 1, DOT_WIDTHS = 3.5;

/* In pixels from the picture's corner, with the nearness as z. */
static Vec3 on_picture(const Lens *lens, Vec3 point)
{
    double nearness;
    Vec3 at = lens_project(lens, point, &nearness);
    return vec3(at.x / at.z + lens->width / 2, at.y / at.z + lens->height / 2, nearness / at.z);
}

static bool keep_part_ahead(const Lens *lens, Vec3 *from, Vec3 *to)
{
    double start = vec3_dot(vec3_sub(*from, lens->eye), lens->frame.z) - NEAREST,
           end = vec3_dot(vec3_sub(*to, lens->eye), lens->frame.z) - NEAREST;
    if (lens->depth || (start >= 0 && end >= 0))
        return true;
    if (start < 0 && end < 0)
        return false;
    *(start < 0 ? from : to) = vec3_mix(*from, *to, start / (start - end));
    return true;
}

/* Keeps the greatest strength of each sample, so that joints are no darker. */
static void mark_segment(const Band *band, Vec3 from, Vec3 to, double widths, float *strengths)
{
    double radius = widths * larger(band->width * HALF_WIDTH, 1);
    Box box = box_grown(box_with_point((Box){from, from}, to), radius + 1);
    Vec3 way = vec3_sub(to, from);
    double square = larger(way.x * way.x + way.y * way.y, 1e-12);
    int32_t left = (int32_t)clamp(box.mins.x, 0, band->width),
            right = (int32_t)clamp(box.maxs.x, 0, band->width),
            top = (int32_t)clamp(box.mins.y, band->top, band->bottom),
            bottom = (int32_t)clamp(box.maxs.y, band->top, band->bottom);
    for (int32_t line = top * SAMPLES; line < bottom * SAMPLES; line++) {
        int32_t row = line / SAMPLES, sample = line % SAMPLES;
        for (int32_t column = left; column < right; column++) {
            double x = column + SAMPLE_X[sample] - from.x, y = row + SAMPLE_Y[sample] - from.y;
            double share = clamp((x * way.x + y * way.y) / square, 0, 1);
            x -= share * way.x;
            y -= share * way.y;
            size_t at = band_index(band, row, sample, column);
            if (x * x + y * y < radius * radius && strengths[at] < 1)
                strengths[at] = from.z + share * way.z >= band->nearness[at] ? 1 : HIDDEN_STRENGTH;
        }
    }
}

/* Draws the view's path over the band's colours. */
static void band_draw_path(Band *band, Arena *scratch)
{
    const Lens *lens = &band->view->lens;
    Winding path = band->view->path;
    size_t count = band_index(band, band->bottom, 0, 0);
    float *strengths = NEW(scratch, float, count);
    for (uint32_t i = 1; i < path.count; i++) {
        Vec3 from = path.points[i - 1], to = path.points[i];
        if (keep_part_ahead(lens, &from, &to))
            mark_segment(band, on_picture(lens, from), on_picture(lens, to), 1, strengths);
    }
    Vec3 gap = band->view->gap ? *band->view->gap : (Vec3){0};
    if (band->view->gap && keep_part_ahead(lens, &gap, &gap))
        mark_segment(band, on_picture(lens, gap), on_picture(lens, gap), DOT_WIDTHS, strengths);
    for (size_t i = 0; i < count; i++)
        band->colours[i] += (PATH_COLOUR - band->colours[i]) * strengths[i];
}

/* A decal lies in the plane of its wall, and must win. */
static const float SHEET_BIAS = 1.0001F;

typedef struct {
    const View *view;
    Image image;
    /* Opaque ones first, so that they spare masked ones their tests; then the see-through ones,
     * from far to near. */
    LIST(const Triangle *) solid, masked, sheets;
} Drawer;

static const Look *look_of(const View *view, const Triangle *triangle)
{
    return &view->scenery->looks.looks.items[triangle->batch->look];
}

/* One line of samples of a triangle: its columns, and its nearness along them. */
typedef struct {
    int32_t first, end;
    double x, y; /* of column 0, from the picture's middle */
    float nearness, step;
} Run;

static Run run_of(const Band *band, const Triangle *triangle, int32_t row, int sample)
{
    const Lens *lens = &band->view->lens;
    Run run = {.x = SAMPLE_X[sample] - lens->width / 2,
               .y = row + SAMPLE_Y[sample] - lens->height / 2};
    if (!triangle_span(triangle, lens, run.y, SAMPLE_X[sample], &run.first, &run.end))
        return (Run){0};
    run.nearness = (float)at_pixel(triangle->nearness, run.x + run.first, run.y);
    run.step = (float)triangle->nearness.x;
    return run;
}

static float nearness_in(const Run *run, int32_t column)
{
    return run->nearness + run->step * (float)(column - run->first);
}

static void cover_row(Band *band, const Triangle *triangle, int32_t row, bool is_masked)
{
    for (int sample = 0; sample < SAMPLES; sample++) {
        Run run = run_of(band, triangle, row, sample);
        float *nearness = band->nearness + band_index(band, row, sample, 0);
        const Triangle **nearest = band->nearest + band_index(band, row, sample, 0);
        for (int32_t column = run.first; column < run.end; column++) {
            float own = nearness_in(&run, column);
            if (own <= nearness[column]
                || (is_masked
                    && painter_has_hole(band->view->painter, triangle, run.x + column, run.y)))
                continue;
            nearness[column] = own;
            nearest[column] = triangle;
        }
    }
}

/* At the middle of the samples in `set`, which lies inside the triangle as the pixel's may not. */
static Colour paint(const Band *band, const Triangle *triangle, int32_t row, int32_t column,
                    unsigned set)
{
    const View *view = band->view;
    double x = 0, y = 0, count = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double counts = set >> sample & 1;
        x += SAMPLE_X[sample] * counts;
        y += SAMPLE_Y[sample] * counts;
        count += counts;
    }
    return painter_colour(view->painter, &view->lens, view->mode, triangle,
                          column + x / count - view->lens.width / 2,
                          row + y / count - view->lens.height / 2);
}

static void paint_nearest(Band *band, int32_t row, int32_t column)
{
    size_t first = band_index(band, row, 0, column), step = (size_t)band->width;
    for (unsigned left = (1U << SAMPLES) - 1, set; left; left &= ~set) {
        const Triangle *triangle = band->nearest[first + step * (size_t)__builtin_ctz(left)];
        set = 0;
        for (size_t sample = 0; sample < SAMPLES; sample++)
            set |= (unsigned)(band->nearest[first + step * sample] == triangle) << sample;
        Colour colour =
            triangle ? paint(band, triangle, row, column, set)
                     : (Colour){(float)VOID_COLOUR.x, (float)VOID_COLOUR.y, (float)VOID_COLOUR.z};
        for (size_t sample = 0; sample < SAMPLES; sample++)
            if (set >> sample & 1)
                band->colours[first + step * sample] = colour;
    }
}

static void blend_row(Band *band, const Triangle *triangle, int32_t row)
{
    Run runs[SAMPLES];
    int32_t first = band->width, end = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        runs[sample] = run_of(band, triangle, row, sample);
        first = runs[sample].end && runs[sample].first < first ? runs[sample].first : first;
        end = runs[sample].end > end ? runs[sample].end : end;
    }
    bool adds = look_of(band->view, triangle)->cover == COVER_ADDED;
    for (int32_t column = first; column < end; column++) {
        unsigned set = 0;
        for (int sample = 0; sample < SAMPLES; sample++)
            set |= (unsigned)(column >= runs[sample].first && column < runs[sample].end
                              && nearness_in(&runs[sample], column) * SHEET_BIAS
                                     > band->nearness[band_index(band, row, sample, column)])
                   << sample;
        Colour colour = set ? paint(band, triangle, row, column, set) : (Colour){0};
        for (int sample = 0; sample < SAMPLES; sample++) {
            Colour *behind = &band->colours[band_index(band, row, sample, column)];
            if (set >> sample & 1)
                *behind += (adds ? colour : colour - *behind) * colour[3];
        }
    }
}

static void draw_triangles(Band *band, const Triangle *const *triangles, size_t count, Cover cover)
{
    for (size_t i = 0; i < count; i++) {
        const Triangle *triangle = triangles[i];
        int32_t top = triangle->top > band->top ? triangle->top : band->top;
        for (int32_t row = top; row < triangle->bottom && row < band->bottom; row++) {
            if (cover == COVER_BLENDED)
                blend_row(band, triangle, row);
            else
                cover_row(band, triangle, row, cover == COVER_MASKED);
        }
    }
}

/* Each sample is clamped first, or an edge of something very bright would have steps. */
static Texel pixel_of(const Band *band, int32_t row, int32_t column)
{
    float sums[3] = {0};
    for (int sample = 0; sample < SAMPLES; sample++) {
        Colour colour = band->colours[band_index(band, row, sample, column)];
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += colour[channel] < 1 ? colour[channel] / SAMPLES : 1.0F / SAMPLES;
    }
    const Painter *painter = band->view->painter;
    return (Texel){painter_byte(painter, sums[0]), painter_byte(painter, sums[1]),
                   painter_byte(painter, sums[2]), UINT8_MAX};
}

static void draw_band(void *context, size_t index, Worker *worker)
{
    const Drawer *drawer = context;
    Image image = drawer->image;
    size_t count = (size_t)BAND_ROWS * SAMPLES * image.width, top = index * BAND_ROWS;
    Band band = {drawer->view,
                 (int32_t)top,
                 (int32_t)(top + BAND_ROWS < image.height ? top + BAND_ROWS : image.height),
                 (int32_t)image.width,
                 NEW(worker->scratch, float, count),
                 NEW(worker->scratch, const Triangle *, count),
                 arena_take(worker->scratch, count, sizeof(Colour))};
    draw_triangles(&band, drawer->solid.items, drawer->solid.count, COVER_OPAQUE);
    draw_triangles(&band, drawer->masked.items, drawer->masked.count, COVER_MASKED);
    for (int32_t row = band.top; row < band.bottom; row++)
        for (int32_t column = 0; column < band.width; column++)
            paint_nearest(&band, row, column);
    draw_triangles(&band, drawer->sheets.items, drawer->sheets.count, COVER_BLENDED);
    if (drawer->view->path.count)
        band_draw_path(&band, worker->scratch);
    for (int32_t row = band.top; row < band.bottom; row++)
        for (int32_t column = 0; column < band.width; column++)
            image.texels[(size_t)row * image.width + (size_t)column] = pixel_of(&band, row, column);
}

static int farther_first(const void *first, const void *second)
{
    const Triangle *a = *(const Triangle *const *)first, *b = *(const Triangle *const *)second;
    if (a->distance != b->distance)
        return a->distance > b->distance ? -1 : 1;
    return (a > b) - (a < b);
}

void view_draw(Job *job, const View *view, Image image)
{
    Arena arena = arena_like(job->arena);
    TriangleList triangles = lens_triangles(&arena, &view->lens, view->scenery);
    Drawer drawer = {view, image};
    for (size_t i = 0; i < triangles.count; i++) {
        const Triangle *triangle = &triangles.items[i];
        Cover cover = view->mode == MODE_WIREFRAME ? COVER_OPAQUE : look_of(view, triangle)->cover;
        if (cover == COVER_OPAQUE)
            LIST_PUSH(&arena, &drawer.solid, triangle);
        else if (cover == COVER_MASKED)
            LIST_PUSH(&arena, &drawer.masked, triangle);
        else
            LIST_PUSH(&arena, &drawer.sheets, triangle);
    }
    if (drawer.sheets.count)
        qsort((void *)drawer.sheets.items, drawer.sheets.count, sizeof(const Triangle *),
              farther_first);
    parallel_for(job->pool, (image.height + BAND_ROWS - 1) / BAND_ROWS, draw_band, &drawer);
    arena_destroy(&arena);
}
