#include "compilers/core/model/drawing.h"

/* The default of the engine's r_subdivisions: how far a cut patch may stray from its curve. */
static const double ENGINE_CURVE_ERROR = 4;

enum { ENGINE_MOST_STEPS = 64 };

static uint32_t steps_along(const DrawVertex *points, uint32_t count, size_t along, uint32_t lines,
                            size_t across)
{
    uint32_t total = 0;
    for (uint32_t control = 0; control + 2 < count; control += 2) {
        double error = 0;
        for (uint32_t line = 0; line < lines; line++) {
            const DrawVertex *first = points + control * along + line * across;
            Vec3 middle = vec3_mix(first[0].position, first[2 * along].position, 0.5);
            error = larger(error, vec3_distance(middle, first[along].position) / 2);
        }
        /* A straight piece loses its middle row; any other keeps it. */
        uint32_t steps = error < 0.1 ? 1 : 2;
        for (; steps < ENGINE_MOST_STEPS && error > ENGINE_CURVE_ERROR; steps *= 2)
            error /= 4;
        total += steps;
    }
    return total < ENGINE_MOST_STEPS ? total : ENGINE_MOST_STEPS;
}

uint32_t drawing_triangle_count(const Drawings *drawings, const Drawing *drawing)
{
    if (drawing->kind != DRAWING_PATCH)
        return drawing->indices.count / 3;
    const DrawVertex *points = drawing_vertices(drawings, drawing);
    uint32_t width = drawing->patch_size[0], height = drawing->patch_size[1];
    return 2 * steps_along(points, width, 1, height, width)
           * steps_along(points, height, width, width, 1);
}

Box drawing_bounds(const Drawings *drawings, const Drawing *drawing)
{
    Box bounds =
        drawing->kind == DRAWING_FLARE ? (Box){drawing->origin, drawing->origin} : box_empty();
    for (uint32_t i = 0; i < drawing->vertices.count; i++)
        bounds = box_with_point(bounds, drawing_vertices(drawings, drawing)[i].position);
    return bounds;
}
