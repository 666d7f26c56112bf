#include "compilers/radiance/lights/projector.h"

#include "compilers/core/geometry/transform.h"
#include "compilers/core/rays/sampling.h"

/* Nothing is lit that lies less far ahead. */
static const double NEAREST = 16;

/* From 0 to 1. The place is in texels, and the edges repeat outward. */
static double filtered(const Slide *slide, int channel, double x, double y)
{
    double sum = 0;
    for (int tap = 0; tap < 4; tap++) {
        double column = floor(x) + (tap & 1), row = floor(y) + (tap >> 1);
        size_t texel = (size_t)clamp(row, 0, slide->height - 1) * slide->width
                       + (size_t)clamp(column, 0, slide->width - 1);
        sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) * slide->texels[4 * texel + channel];
    }
    return sum / 255;
}

void projector_apply(const Projector *projector, const Vec3Lanes *toward, const float *distances,
                     float *shares)
{
    const Slide *slide = projector->slide;
    Vec3 mangle = projector->mangle;
    /* Its columns point ahead, to the left and up. */
    Transform view = transform_of(vec3(1, 1, 1), vec3(-mangle.y, mangle.x, mangle.z), (Vec3){0});
    double focus = larger(slide->width, slide->height) / 2 / tan(radians(projector->spread / 2));
    EACH_SLOT (lane, lanes_above_zero(shares)) {
        Vec3 way = vec3_scale(lanes_get(toward, lane), -distances[lane]);
        double ahead = vec3_dot(way, view.columns[0]);
        double x = slide->width / 2.0 - focus * vec3_dot(way, view.columns[1]) / ahead;
        double y = slide->height / 2.0 - focus * vec3_dot(way, view.columns[2]) / ahead;
        bool is_inside =
            ahead >= NEAREST && x >= 0 && x <= slide->width && y >= 0 && y <= slide->height;
        shares[lane] *=
            is_inside ? 2 * (float)filtered(slide, projector->channel, x - 0.5, y - 0.5) : 0;
    }
}
