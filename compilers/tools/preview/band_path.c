#include "compilers/tools/preview/band.h"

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

void band_draw_path(Band *band, Arena *scratch)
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
