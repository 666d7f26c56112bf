#include "compilers/tools/preview/view.h"

#include "compilers/tools/preview/band.h"

#include <stdlib.h>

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
