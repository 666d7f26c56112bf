#include "compilers/core/geometry/triangulate.h"

/* For the part of the polygon from corner i to corner k: the width of its thinnest triangle, and
 * the third corner of the triangle on the diagonal. */
typedef struct {
    float width[TRIANGULATE_MOST_CORNERS][TRIANGULATE_MOST_CORNERS];
    uint8_t apex[TRIANGULATE_MOST_CORNERS][TRIANGULATE_MOST_CORNERS];
} Plan;

double triangle_width(Vec3 a, Vec3 b, Vec3 c, Vec3 normal)
{
    Vec3 first = vec3_sub(a, b), second = vec3_sub(c, b), third = vec3_sub(a, c);
    double longest =
        larger(larger(vec3_dot(first, first), vec3_dot(second, second)), vec3_dot(third, third));
    return longest > 0 ? vec3_dot(vec3_cross(first, second), normal) / sqrt(longest) : 0;
}

static void emit(Arena *arena, const Plan *plan, uint32_t first, uint32_t last, IndexList *out)
{
    if (last - first < 2)
        return;
    uint32_t apex = plan->apex[first][last];
    LIST_PUSH(arena, out, first);
    LIST_PUSH(arena, out, apex);
    LIST_PUSH(arena, out, last);
    emit(arena, plan, first, apex, out);
    emit(arena, plan, apex, last, out);
}

double triangulate(Arena *arena, Winding polygon, Vec3 normal, IndexList *out)
{
    Plan plan;
    const Vec3 *points = polygon.points;
    for (uint32_t span = 1; span < polygon.count; span++) {
        for (uint32_t first = 0, last = span; last < polygon.count; first++, last++) {
            double best = span == 1 ? INFINITY : -INFINITY;
            plan.apex[first][last] = (uint8_t)(first + 1);
            for (uint32_t apex = first + 1; apex < last; apex++) {
                double width = smaller(plan.width[first][apex], plan.width[apex][last]);
                if (width > best)
                    width = smaller(
                        width, triangle_width(points[first], points[apex], points[last], normal));
                if (width > best) {
                    best = width;
                    plan.apex[first][last] = (uint8_t)apex;
                }
            }
            plan.width[first][last] = (float)best;
        }
    }
    if (polygon.count < 3)
        return 0;
    emit(arena, &plan, 0, polygon.count - 1, out);
    return plan.width[0][polygon.count - 1];
}

void triangulate_halve(Arena *arena, Winding polygon, Winding halves[2])
{
    uint32_t count = polygon.count, half = count / 2;
    Vec3 *twice = arena_take(arena, 2 * (size_t)count, sizeof *twice);
    for (uint32_t i = 0; i < 2 * count; i++)
        twice[i] = polygon.points[i % count];
    double best = -1;
    for (uint32_t start = 0; start < count; start++) {
        Winding one = {twice + start, half + 1}, other = {twice + start + half, count - half + 1};
        double width = smaller(winding_width(one), winding_width(other));
        if (width > best) {
            best = width;
            halves[0] = one;
            halves[1] = other;
        }
    }
}
